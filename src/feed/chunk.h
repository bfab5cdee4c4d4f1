// What a source hands over at a time: JSON texts, as lines or as a list of messages.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "feed/declared.h"

namespace drumlin::feed {

/// A decoder may read, though not use, this many bytes past the end of its text.
constexpr size_t text_padding = 64;

/// One message of a broker. Its texts are padded, and live as long as its chunk.
struct Message {
  /// JSON. None for a tombstone.
  std::optional<std::string_view> value;
  /// JSON if the key was that or had a schema, else its bytes. Empty if there is none.
  std::string_view key;
  /// The value as it arrived, for a dead letter.
  std::string_view raw;
  /// The schemas that the value and the key were written with, or null. The source keeps them.
  const DeclaredPtr* schema = nullptr;
  const DeclaredPtr* key_schema = nullptr;
  std::string_view topic;
  int32_t partition = 0;
  int64_t offset = 0;
  std::optional<Instant> time;
};

/// Reuse one, to reuse its memory.
struct Chunk {
  /// Whole lines. Only the source's last may lack its line break.
  std::string_view text;
  /// What the source declares of all the lines, or null.
  DeclaredPtr schema;
  /// In place of lines. A record's `line` is then the index of its message.
  std::vector<Message> messages;
  int64_t offset = 0;
  /// Counted from 1.
  int64_t first_line = 1;
  int64_t line_breaks = 0;
  /// The text is only a piece of a line too long for any chunk.
  bool fragment = false;
  std::unique_ptr<char[]> buffer;
};

}  // namespace drumlin::feed

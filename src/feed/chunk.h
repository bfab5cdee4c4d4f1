// What a source hands over at a time: JSON texts, as lines or as a list of messages.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "feed/declared.h"

namespace drumlin::feed {

/// A decoder may read, though not use, this many bytes past the end of its text.
constexpr size_t text_padding = 64;

/// A longer line is a dead letter.
constexpr size_t max_line_bytes = size_t{16} << 20;
constexpr size_t first_chunk_bytes = size_t{32} << 20;
constexpr size_t max_chunk_bytes = size_t{96} << 20;
/// One row group of DuckDB, which compresses a smaller batch again with the next.
constexpr size_t max_chunk_lines = 122'880;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
/// Among untyped lines, one that stands for a bad row is this, the reason, this again, and the row.
constexpr char bad_row_mark = '\x1E';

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
  /// The lines were rows of CSV: each value is a cell's text, whatever it spells.
  bool untyped = false;
  /// What the source has to say of these lines. Decoding passes it on to the records.
  std::vector<Diagnostic> warnings;
  std::unique_ptr<char[]> buffer;
};

}  // namespace drumlin::feed

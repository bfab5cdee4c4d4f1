// Filling Records: what every format does, whatever it reads.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "batch/batch.h"
#include "feed/chunk.h"
#include "feed/records.h"

namespace drumlin::feed {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

/// One line or message of a chunk.
struct Text {
  /// Followed by padding. Empty for a tombstone.
  std::string_view json;
  /// Null for a line.
  const Message* message = nullptr;
  /// What the source declares of it. Never null, though what it points to may be.
  const DeclaredPtr* schema = nullptr;

  bool is_tombstone() const { return message != nullptr && !message->value; }
};

/// For one chunk. Add a record's fields, then finish it.
class RecordBuilder {
 public:
  /// Empties `out`, keeping its memory.
  explicit RecordBuilder(Records& out);

  /// Calls `read` with each message, or each line that is not blank. If that throws an Error, the
  /// text is a reject with the error's code and message, and gives no record.
  template <class Read>
  void read_each(const Chunk& chunk, const Read& read);

  /// What follows comes from this text. read_each calls it.
  void begin(std::string_view raw, uint32_t line);

  /// The value's text must outlive the records: it lies in the chunk, is a constant, or is kept.
  void add(std::string_view name, Value value) { append(field_named(name), value); }
  /// The same, and quicker, for a name that is followed by padding.
  void add_padded(std::string_view name, Value value) {
    if (!known_.empty() && known_[known_[previous_].successor].is(name)) {
      previous_ = known_[previous_].successor;
    } else {
      const uint32_t field = field_named(name);
      previous_ = known_[previous_].successor = field;
    }
    append(previous_, value);
  }
  /// Holds the text for as long as the records.
  std::string_view keep(std::string text) { return out_.unescaped.emplace_back(std::move(text)); }

  /// The fields added since the last record, which may still be changed.
  std::span<Entry> pending() { return std::span(out_.entries).subspan(first_entry_); }
  /// The last of them with this name, or null.
  Entry* pending(std::string_view name);
  std::string_view name_of(const Entry& entry) const { return out_.fields[entry.field]; }
  void discard_pending();

  /// Makes a record of the pending fields. The schema may be null.
  void finish(const DeclaredPtr& schema) {
    const auto end = static_cast<uint32_t>(out_.entries.size());
    out_.records.push_back({raw_, line_, first_entry_, end, no_index, index_of(schema)});
    first_entry_ = end;
    ++serial_;
  }
  void finish(const DeclaredPtr& schema, const Event& event);

  /// Takes back all that the text has given, and makes it a dead letter.
  void reject(std::string code, std::string reason);
  /// Makes the text a dead letter as well, for the part of it that gives no record. The first
  /// reason counts.
  void set_aside(std::string code, std::string reason);
  /// Of several with one code and message, only the first is kept.
  void warn(std::string code, std::string message, std::string next_step = {});

  Records& records() { return out_; }

 private:
  struct Known {
    std::string_view name;
    /// The field that last came after it. Records mostly repeat their order, which saves a hash.
    uint32_t successor = 0;
    uint32_t last_serial = 0;
    uint32_t last_entry = 0;
    /// The name's first bytes, and ones in their places.
    Int128 head = 0;
    Int128 head_mask = 0;

    explicit Known(std::string_view text) : name(text) {
      std::memset(&head_mask, 0xFF, text.copy(reinterpret_cast<char*>(&head), sizeof head));
    }

    /// `other` is followed by padding. Most names are told apart without a call.
    bool is(std::string_view other) const {
      Int128 start = 0;
      std::memcpy(&start, other.data(), sizeof start);
      return other.size() == name.size() && (start & head_mask) == head &&
             (other.size() <= sizeof head || other == name);
    }
  };

  uint32_t field_named(std::string_view name);
  uint32_t index_of(const DeclaredPtr& schema) { return schema ? find_or_add(schema) : no_index; }
  uint32_t find_or_add(const DeclaredPtr& schema);
  /// Begins the next line that has something to read, and takes it off `rest`. Empty at the end.
  std::string_view begin_line(std::string_view& rest, uint32_t& number, const Chunk& chunk);

  void append(uint32_t field, Value value) {
    Known& known = known_[field];
    if (known.last_serial == serial_) out_.entries[known.last_entry].repeated = true;
    known.last_serial = serial_;
    known.last_entry = static_cast<uint32_t>(out_.entries.size());
    out_.entries.push_back(Entry{.data = value.text.data(),
                                 .size = static_cast<uint32_t>(value.text.size()),
                                 .field = field,
                                 .kind = value.kind,
                                 .repeated = false,
                                 .held = false,
                                 .untyped = value.untyped});
  }

  Records& out_;
  std::vector<Known> known_;
  std::unordered_map<std::string_view, uint32_t> index_;
  uint32_t previous_ = 0;
  /// Counts the records begun, so that a field is known to come twice in one.
  uint32_t serial_ = 1;
  uint32_t first_entry_ = 0;
  std::string_view raw_;
  uint32_t line_ = 0;
  /// The first record of the current text.
  size_t first_record_ = 0;
  bool set_aside_ = false;
};

template <class Read>
void RecordBuilder::read_each(const Chunk& chunk, const Read& read) {
  const auto attempt = [&](const Text& text) {
    try {
      read(text);
    } catch (const Error& error) {
      reject(error.code(), error.what());
    }
  };
  out_.warnings = chunk.warnings;
  uint32_t number = 0;
  for (const Message& message : chunk.messages) {
    begin(message.raw, number++);
    attempt(
        {message.value.value_or(""), &message, message.schema ? message.schema : &chunk.schema});
  }
  std::string_view rest = chunk.messages.empty() ? chunk.text : "";
  while (!rest.empty()) {
    const std::string_view line = begin_line(rest, number, chunk);
    if (!line.empty()) attempt({line, nullptr, &chunk.schema});
  }
}

}  // namespace drumlin::feed

// Decoded records, in no particular format: what every decoder gives and routing takes.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "batch/value.h"
#include "feed/declared.h"

namespace drumlin::feed {

/// One field of one record. A field that was not sent has no entry.
struct Entry {
  const char* data;
  uint32_t size;
  /// An index into Records::fields.
  uint32_t field : 24;
  ValueKind kind : 5;
  /// The record has the same field again further on, and that one counts.
  bool repeated : 1;
  /// It was parked before, and stays so whatever it fits.
  bool held : 1;
  /// See Value.
  bool untyped : 1 = false;

  void set(Value value) {
    data = value.text.data();
    size = static_cast<uint32_t>(value.text.size());
    kind = value.kind;
    untyped = value.untyped;
  }
  Value value() const { return {kind, {data, size}, untyped}; }
};

enum class Operation : uint8_t {
  put,       ///< Adds the key's row, or updates the fields that are sent.
  remove,    ///< Its entries hold at least the key.
  truncate,  ///< Removes every row. It has no entries.
};

/// What a source of changes tells of a record, beside its fields.
struct Event {
  Operation operation = Operation::put;
  /// The source's own word, for a log: "c", "r", "UNDELETE". May be empty.
  std::string_view label;
  /// Printable ASCII that sorts as the source's positions do. Empty: the order of arrival decides.
  std::string_view order;
  /// When it happened at the source.
  std::optional<Instant> at;
  /// The record has every field that its entity has, so no earlier change can add to it.
  bool whole = false;
  /// It came after any snapshot of its key, though its order may sort before that one's.
  bool follows_snapshot = false;
  /// It gives a row a new key, and lacks values that the row had under the key that is deleted at
  /// the same position.
  bool inherits = false;
};

/// Ends the order of a row that a snapshot read.
constexpr char snapshot_mark = '!';

constexpr uint32_t no_index = UINT32_MAX;

struct Record {
  /// Where it lies in its chunk, whose first line is 0.
  std::string_view raw;
  uint32_t line = 0;
  uint32_t first_entry = 0;
  uint32_t end_entry = 0;
  /// Indexes into Records::events and Records::schemas. A plain record has neither.
  uint32_t event = no_index;
  uint32_t schema = no_index;
};

/// A record that cannot be stored, and becomes a dead letter.
struct Reject {
  std::string_view raw;
  uint32_t line = 0;
  std::string code;
  std::string reason;
};

/// Entries point into the decoded text, which must outlive them, or into `unescaped`.
struct Records {
  std::deque<std::string> fields;
  std::vector<Entry> entries;
  std::vector<Record> records;
  std::vector<Reject> rejects;
  std::deque<std::string> unescaped;
  std::vector<Event> events;
  /// In the order in which they first came.
  std::vector<DeclaredPtr> schemas;
  /// What the user should hear of. Other chunks may say the same again.
  std::vector<Diagnostic> warnings;
  /// Lines to print for the producer, once these records and all before them are durable.
  std::vector<std::string> checkpoints;

  /// A plain record's is a put with no position.
  const Event& event_of(const Record& record) const {
    static const Event plain;
    return record.event == no_index ? plain : events[record.event];
  }
  std::span<const Entry> entries_of(const Record& record) const {
    return std::span(entries).subspan(record.first_entry, record.end_entry - record.first_entry);
  }
};

}  // namespace drumlin::feed

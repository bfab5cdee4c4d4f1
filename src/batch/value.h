// One value of a record, as a decoder found it and before it has a column.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace drumlin {

enum class ValueKind : uint8_t { null, boolean, number, text, nested };

struct Value {
  ValueKind kind = ValueKind::null;
  /// The characters of text, in UTF-8. For every other kind, valid JSON as it was written.
  std::string_view text = "null";
  /// Its source has only text, as CSV does, and `kind` is what that text spells. It is still text
  /// to a column of text.
  bool untyped = false;
};

/// Of a boolean. An untyped one may be in capitals.
constexpr bool is_true(const Value& value) { return value.text.size() == 4; }

/// Appends the value as JSON.
void append_json(std::string& out, Value value);

}  // namespace drumlin

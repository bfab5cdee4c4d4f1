// Changing decoded records.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "feed/records.h"

namespace drumlin::feed {

inline Entry entry_of(uint32_t field, Value value, bool held = false) {
  return Entry{.data = value.text.data(),
               .size = static_cast<uint32_t>(value.text.size()),
               .field = field,
               .kind = value.kind,
               .repeated = false,
               .held = held,
               .untyped = value.untyped};
}

inline void set_value(Entry& entry, Value value) {
  entry.data = value.text.data();
  entry.size = static_cast<uint32_t>(value.text.size());
  entry.kind = value.kind;
  entry.untyped = value.untyped;
}

/// The field's index, or no_index.
inline uint32_t find_field(const Records& records, std::string_view name) {
  const auto found = std::ranges::find(records.fields, name);
  return found == records.fields.end() ? no_index
                                       : static_cast<uint32_t>(found - records.fields.begin());
}

/// The field's index, once it has one.
inline uint32_t add_field(Records& records, std::string_view name) {
  if (const uint32_t found = find_field(records, name); found != no_index) return found;
  records.fields.emplace_back(name);
  return static_cast<uint32_t>(records.fields.size() - 1);
}

}  // namespace drumlin::feed

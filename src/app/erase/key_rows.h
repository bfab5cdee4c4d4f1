// Finding one key's rows, in a table or in a copy of it whose columns may differ.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/value.h"
#include "warehouse/warehouse.h"

namespace drumlin::app {

struct KeyPart {
  struct Name {
    std::string column;
    std::string field;
  };

  /// A stored name, and the name in a feed's records.
  std::string column;
  std::string field;
  /// As the user typed it.
  std::string text;
  /// The table's column holds numbers, and this is one.
  bool is_number = false;
  /// The same under the names that it had before renames.
  std::vector<Name> former;

  Value value() const { return {is_number ? ValueKind::number : ValueKind::text, text}; }
};

using Key = std::vector<KeyPart>;

/// True of the rows that have the key, in its columns or parked. None if the table has no place for
/// some part of it.
std::optional<std::string> rows_with(Warehouse& warehouse, const Table& table, const Key& key);

/// As a feed's table of positions has it. None if no row of the table can have it in its columns.
std::optional<std::string> record_key_of(const Dialect& dialect, const Table& table,
                                         const Key& key);

}  // namespace drumlin::app

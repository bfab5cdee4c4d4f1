// Where each field's values go, for one shape of the table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "batch/value_fit.h"
#include "schema/table.h"

namespace drumlin::feed {

struct Destination {
  /// None for a column that no field has yet.
  std::optional<std::string> field;
  Column column;
  ValueRules rules;
  /// No row can be added without a value for it.
  bool required = false;
  /// The feed gives it a default, which `column` shows and the warehouse does not know. A batch
  /// must have the column even if no record sends it.
  bool defaulted = false;
};

/// It never changes once made, so threads may share it.
struct Target {
  /// None before it is created.
  std::optional<Table> table;
  /// The columns that can be written, in the table's order, without Drumlin's own.
  std::vector<Destination> destinations;
  /// Indexes into `destinations`.
  std::unordered_map<std::string, size_t> by_field;
  /// The fields that identify a record. Empty: records are appended.
  std::vector<std::string> key;
  /// None if the table has no `_extra` that can hold parked values.
  std::optional<Destination> extra;
  /// The old and the new column of each rename that waits for review.
  std::vector<std::pair<std::string, std::string>> twins;
  /// By field: the field whose column takes its values, since one is a new name for the other.
  std::map<std::string, std::string> renamed;
  /// The fields whose columns a rollback took away, and whose earlier values may yet return.
  std::vector<std::string> withdrawn;
};

}  // namespace drumlin::feed

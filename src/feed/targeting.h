// From a table and what a feed knows of its fields to the place of each. No I/O.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dialect/dialect.h"
#include "feed/target.h"
#include "schema/feed_shape.h"
#include "schema/need.h"

namespace drumlin::feed {

/// What must be remembered of a field between runs.
struct FieldColumn {
  std::string column;
  TextUse text_use = TextUse::text;
  /// The type asked for, while the table lacks the column.
  std::optional<Type> awaited;

  bool operator==(const FieldColumn&) const = default;
};

using FieldColumns = std::map<std::string, FieldColumn>;

/// What a feed knows that its records do not show.
struct Guidance {
  FeedShape shape;
  /// The columns of the renames that have been applied, oldest first, and of those that wait.
  std::vector<Rename> joined;
  std::vector<std::pair<std::string, std::string>> twins;
  /// The new columns that a rollback took away.
  std::set<std::string> withdrawn;
  /// The fields that their source declares to be binary.
  std::set<std::string> binary;
};

/// Also notes in `fields` which of their columns have come, and what those can hold.
/// Throws feed.bad-default.
Target make_target(const Dialect& dialect, std::optional<Table> live, std::vector<std::string> key,
                   FieldColumns& fields, const Guidance& guidance);

/// The field whose column takes this one's values: mostly itself.
const std::string& holder_of(const Target& target, const std::string& field);

}  // namespace drumlin::feed

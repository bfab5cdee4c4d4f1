// A plan's table as it is and as it would be, column by column.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

struct ShownColumn {
  std::string name;
  /// As the dialect spells it. Empty if neither the plan nor the warehouse says.
  std::string type;
  bool required = false;
};

struct ColumnPair {
  std::optional<ShownColumn> before;
  std::optional<ShownColumn> after;
  /// The riskiest change to it. None if the plan leaves it alone.
  std::optional<plan::ChangeClass> change_class;
  std::vector<std::string> reasons;
  /// The name under which the plan keeps the old column beside the new one.
  std::string kept_as;
};

struct ColumnDiff {
  /// In the table's order, then new ones.
  std::vector<ColumnPair> columns;
  /// The engine's estimates for the live table.
  std::optional<int64_t> rows;
  std::optional<int64_t> bytes;
  /// Why the warehouse could not be asked. The diff then has only the columns that change.
  std::optional<Diagnostic> problem;
};

/// A plan that has started or ended has only the columns that it changes, since the live table no
/// longer shows what the others were.
ColumnDiff column_diff(Session& session, std::string_view plan_id);

}  // namespace drumlin::app

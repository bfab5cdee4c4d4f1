// What lies downstream of the columns that a plan changes, as a graph to draw.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "app/session.h"
#include "sql/impact.h"

namespace drumlin::app {

/// A table, or a reader that fills none.
struct AffectedNode {
  std::string name;
  /// The models and views that bring the change to it.
  std::set<std::string> readers;
  std::set<std::string> columns;
  /// The fewest steps from the plan's table.
  int depth = 0;
};

struct Affected {
  /// The plan's table, then the others, nearest first.
  std::vector<AffectedNode> nodes;
  /// Positions in `nodes`: the second reads the first.
  std::set<std::pair<size_t, size_t>> edges;
  /// Each way in which a reader uses an affected column, nearest first.
  std::vector<sql::Impact> uses;
  /// Of models and views that could not be read, and may also be affected.
  std::vector<Diagnostic> warnings;
};

/// By the models and views as they are now. Nothing is downstream of a new column or table.
Affected affected_by(Session& session, std::string_view plan_id);

}  // namespace drumlin::app

#include "load/scd/apply.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "dialect/types.h"

namespace drumlin::load {

using namespace clauses;

int64_t Tally::count(const std::vector<RowAction>& actions) const {
  int64_t total = 0;
  for (const RowAction action : actions) {
    if (const auto it = by_action.find(literal_of(action)); it != by_action.end()) {
      total += it->second;
    }
  }
  return total;
}

Tally tally(Warehouse& warehouse, const TableName& changes) {
  const Items groups{std::string(Dml::action_column), "_drumlin_outcome", "_drumlin_adopted"};
  const Select select{.items = joined({groups, {"COUNT(*)"}}),
                      .from = warehouse.dialect().quote(changes),
                      .group_by = groups};
  Tally result;
  for (const Row& row : warehouse.query(select.text())) {
    const int64_t rows = std::stoll(*row[3]);
    result.by_action["'" + *row[0] + "'"] += rows;
    result.by_outcome[row[1].value_or("")] += rows;
    if (row[2] == "1") result.adopted += rows;
  }
  return result;
}

void run_steps(Warehouse& warehouse, const std::vector<WriteStep>& steps, const Tally& changes) {
  for (const WriteStep& step : steps) {
    for (int64_t left = changes.count(step.actions); left > 0;) {
      warehouse.execute(step.statement);
      left = step.rows_per_run > 0 ? left - step.rows_per_run : 0;
    }
  }
}

// A cast into a column that does not hold the values would round or cut them.
void require_needs_met(const Layout& layout, const std::optional<Table>& live) {
  const Dialect& dialect = *layout.dialect;
  for (const NeededColumn& needed : layout.needed) {
    const Column* column = live ? dialect.find_column(*live, needed.name) : nullptr;
    if (column && dialect.types().holds(column->type, needed.type)) continue;
    throw Error("scd.needs-unmet",
                fmt::format("{} has no column {} that holds every value of the model's",
                            to_string(layout.table.name), needed.name),
                "apply the model's plan first");
  }
  if (live && live->storage.engine != layout.table.storage.engine) {
    throw Error("scd.needs-unmet",
                fmt::format("{} is a {}, which would merge rows that must stay apart",
                            to_string(layout.table.name), live->storage.engine),
                "apply the model's plan first");
  }
}

// The model may have changed since, or be another that shares the table. The changes themselves say
// which columns they write.
void finish_changes(Warehouse& warehouse, const Layout& layout, const ChangeTables& tables) {
  const Dialect& dialect = warehouse.dialect();
  const Table changes = warehouse.describe_table(tables.changes).value_or(Table{});
  RowTarget target = row_target(layout);
  target.written.clear();
  target.carried.clear();
  for (const Column& column : layout.table.columns) {
    if (std::ranges::contains(layout.key, column)) continue;
    if (dialect.find_column(changes, column.name)) target.written.push_back(column.name);
    if (dialect.find_column(changes, dialect.dml().carried_name(column.name))) {
      target.carried.push_back(column.name);
    }
  }
  const Tally counts = tally(warehouse, tables.changes);
  target.amends = target.amends || counts.count({RowAction::amend}) > 0;
  target.removes = counts.count({RowAction::remove}) > 0;
  run_steps(warehouse, dialect.dml().apply(target, tables), counts);
  warehouse.execute(dialect.dml().drop_work_table(tables.changes));
  warehouse.execute(dialect.dml().drop_work_table(tables.scratch));
}

}  // namespace drumlin::load

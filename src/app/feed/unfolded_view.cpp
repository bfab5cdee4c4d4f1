#include "app/feed/unfolded_view.h"

#include <vector>

#include "app/feed/feed_table.h"
#include "dialect/views.h"
#include "migrate/runner.h"

namespace drumlin::app {
namespace {

// Gives the statements that grant again what was granted on it.
std::vector<Row> drop_view(Warehouse& warehouse, const TableName& view) {
  std::vector<Row> grants = warehouse.query(grants_of_view(warehouse.dialect(), view));
  warehouse.execute("DROP VIEW IF EXISTS " + warehouse.dialect().quote(view));
  return grants;
}

void grant(Warehouse& warehouse, const std::vector<Row>& grants) {
  for (const Row& row : grants) warehouse.execute(row.at(0).value());
}

bool is_bound_to_columns(const Dialect& dialect, const TableName& view) {
  return !grants_of_view(dialect, view).empty();
}

}  // namespace

void make_view(Warehouse& warehouse, const TableName& view, const std::string& query) {
  const std::string statement = replace_view(warehouse.dialect(), view, query);
  try {
    warehouse.execute(statement);
  } catch (const Error& error) {
    if (migrate::is_passing(error) || !is_bound_to_columns(warehouse.dialect(), view)) throw;
    warehouse.transact([&] {
      const std::vector<Row> grants = drop_view(warehouse, view);
      warehouse.execute(statement);
      grant(warehouse, grants);
    });
  }
}

void without_unfolded_view(Session& session, const TableName& table,
                           const std::function<void()>& change) {
  if (!DriftKeeper(session, table, {}).unfolds()) return change();
  Warehouse& warehouse = session.warehouse();
  const TableName view = unfolded_view(table, session.dialect());
  const std::vector<Row> grants = is_bound_to_columns(session.dialect(), view)
                                      ? drop_view(warehouse, view)
                                      : std::vector<Row>();
  const auto restore = [&] {
    FeedTable(session, table, {}).refresh_view();
    if (warehouse.describe_table(view)) grant(warehouse, grants);
  };
  try {
    change();
  } catch (const Error& error) {
    if (!migrate::is_passing(error)) restore();
    throw;
  }
  restore();
}

}  // namespace drumlin::app

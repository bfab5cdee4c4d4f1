#include "state/watched.h"

#include <array>
#include <nlohmann/json.hpp>

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto watched_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_watched (
      environment TEXT NOT NULL, database_name TEXT NOT NULL, schema_name TEXT NOT NULL,
      table_name TEXT NOT NULL, columns TEXT NOT NULL, ledger BIGINT NOT NULL,
      PRIMARY KEY (environment, database_name, schema_name, table_name)))",
});

SeenTable seen_in(const Values& row) {
  return {nlohmann::json::parse(*row[0]), std::stoll(*row[1])};
}

}  // namespace

WatchedTables::WatchedTables(Store& store) : store_(store) {
  store.upgrade("watch", watched_upgrades);
}

std::map<TableName, SeenTable> WatchedTables::all() {
  std::map<TableName, SeenTable> tables;
  for (const Values& row :
       store_.connection().run("SELECT columns, ledger, database_name, schema_name, table_name "
                               "FROM drumlin_watched WHERE environment = $1",
                               {store_.environment()})) {
    tables[{*row[2], *row[3], *row[4]}] = seen_in(row);
  }
  return tables;
}

std::optional<SeenTable> WatchedTables::find(const TableName& table) {
  const auto rows = store_.connection().run(
      "SELECT columns, ledger FROM drumlin_watched WHERE environment = $1 "
      "AND database_name = $2 AND schema_name = $3 AND table_name = $4",
      {store_.environment(), table.database, table.schema, table.name});
  return rows.empty() ? std::nullopt : std::optional(seen_in(rows.front()));
}

void WatchedTables::save(const TableName& table, const SeenTable& seen) {
  store_.connection().run(
      "INSERT INTO drumlin_watched VALUES ($1, $2, $3, $4, $5, $6) "
      "ON CONFLICT (environment, database_name, schema_name, table_name) "
      "DO UPDATE SET columns = excluded.columns, ledger = excluded.ledger",
      {store_.environment(), table.database, table.schema, table.name,
       nlohmann::json(seen.columns).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
       std::to_string(seen.ledger)});
}

}  // namespace drumlin::state

// A position is a page on Postgres, and a row's number on DuckDB.
#include "dialect/positions.h"

#include <fmt/format.h>

namespace drumlin {

std::string count_positions(const Dialect& dialect, const Table& table) {
  const std::string name = dialect.quote(table.name);
  // Each partition numbers its own pages.
  if (dialect.engine() == Engine::postgres) {
    return fmt::format(
        "SELECT GREATEST(pg_relation_size({0}), max(pg_relation_size(relid)))\n"
        "  / CAST(current_setting('block_size') AS bigint)\n"
        "FROM pg_partition_tree({0})",
        dialect.literal(name));
  }
  // A column of that name hides the engine's.
  if (dialect.engine() == Engine::duckdb && dialect.find_column(table, "rowid") == nullptr) {
    return "SELECT max(rowid) + 1 FROM " + name;
  }
  return {};
}

std::string lies_between(const Dialect& dialect, int64_t from, int64_t to) {
  if (dialect.engine() == Engine::postgres) {
    return fmt::format("ctid >= '({},0)' AND ctid < '({},0)'", from, to);
  }
  return fmt::format("rowid >= {} AND rowid < {}", from, to);
}

}  // namespace drumlin

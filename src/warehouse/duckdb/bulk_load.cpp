// The driver's append matches columns by position, and reports success when a constraint has
// refused the rows. So it writes only to a table that can refuse nothing: the target if that is
// one, and otherwise a temporary table, which costs a second copy.
#include "warehouse/duckdb/bulk_load.h"

#include <arrow-adbc/adbc.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "batch/arrow.h"
#include "batch/batch.h"

namespace drumlin {
namespace {

// The driver overruns a buffer if it has to cast more rows than this at once.
constexpr size_t vector_rows = 2048;
// With fewer cells, the second copy is quicker than asking the catalogue.
constexpr size_t many_cells = 100'000;

void append(driver::Adbc& connection, const driver::Adbc::Target& target,
            const std::vector<const BatchColumn*>& columns) {
  ArrowArrayStream stream{};
  export_arrow(columns, vector_rows, stream);
  connection.ingest(target, &stream);
}

int64_t insert_through_copy(driver::Adbc& connection, const Dialect& dialect,
                            const TableName& table, const Batch& batch) {
  const std::string arrivals = "_drumlin_arrivals";
  std::vector<const BatchColumn*> columns;
  for (const BatchColumn& column : batch.columns()) columns.push_back(&column);
  append(connection, {.table = arrivals, .replace = true, .temporary = true}, columns);
  const std::optional<int64_t> stored =
      connection.execute(fmt::format("INSERT INTO {} ({}) FROM temp.main.{}", dialect.quote(table),
                                     dialect.quote_list(batch.column_names()), arrivals));
  connection.execute("DROP TABLE temp.main." + arrivals);
  return stored.value_or(0);
}

// None, with nothing written, if the table has a constraint or a default.
std::optional<int64_t> insert_directly(driver::Adbc& connection, const Dialect& dialect,
                                       const TableName& table, const Batch& batch) {
  const std::string named =
      fmt::format("database_name = {} AND schema_name = {} AND table_name = {}",
                  table.database.empty() ? "current_database()" : dialect.literal(table.database),
                  dialect.literal(table.schema), dialect.literal(table.name));
  const auto described = connection.query(fmt::format(
      "SELECT column_name, column_default, database_name FROM duckdb_columns() WHERE {0} "
      "AND NOT EXISTS (FROM duckdb_constraints() WHERE {0}) "
      "AND NOT EXISTS (FROM duckdb_indexes() WHERE {0} AND is_unique) ORDER BY column_index",
      named));

  Batch nulls(batch.rows());
  nulls.put({"unsent", Type::text(), true, batch.rows()});
  std::vector<const BatchColumn*> columns;
  size_t matched = 0;
  for (const driver::Row& row : described.rows) {
    if (row[1]) return std::nullopt;
    const auto sent = std::ranges::find(batch.columns(), *row[0], &BatchColumn::name);
    matched += sent == batch.columns().end() ? 0 : 1;
    columns.push_back(sent == batch.columns().end() ? nulls.columns().data() : &*sent);
  }
  if (matched != batch.columns().size()) return std::nullopt;

  // A load this large has two writers. Each spins while a background thread runs its COMMIT, so on
  // a machine with no core to spare there should be no such thread.
  connection.execute("SET external_threads = least(2, current_setting('threads'))");
  const auto count = [&] {
    return std::stoll(*connection.query("SELECT count(*) FROM " + dialect.quote(table)).rows[0][0]);
  };
  const int64_t before = count();
  append(connection, {*described.rows[0][2], table.schema, table.name}, columns);
  return count() - before;
}

}  // namespace

void bulk_load(driver::Adbc& connection, const Dialect& dialect, const TableName& table,
               const Batch& batch) {
  std::optional<int64_t> stored;
  if (batch.rows() * batch.columns().size() >= many_cells)
    stored = insert_directly(connection, dialect, table, batch);
  if (!stored) stored = insert_through_copy(connection, dialect, table, batch);
  if (*stored < static_cast<int64_t>(batch.rows())) {
    throw driver::failure(driver::Failure::statement, "DuckDB",
                          fmt::format("it took {} of {} rows", *stored, batch.rows()));
  }
}

}  // namespace drumlin

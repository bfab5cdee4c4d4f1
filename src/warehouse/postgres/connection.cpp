#include "warehouse/postgres/connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "warehouse/engine.h"
#include "warehouse/postgres/bulk_load.h"
#include "warehouse/postgres/catalogue.h"

namespace drumlin {
namespace {

// A statement that waits for a lock makes every later one wait behind it, readers included. So it
// soon gives way, and its transaction is tried again.
constexpr std::chrono::milliseconds lock_timeout = std::chrono::seconds(2);

class PostgresWarehouse final : public EngineWarehouse {
 public:
  PostgresWarehouse(driver::Url url, const Patience& patience)
      : EngineWarehouse(Engine::postgres, patience), url_(std::move(url)) {}

  TableName qualify(const TableName& table) override { return qualify_all({&table, 1}).front(); }

  std::vector<TableName> qualify_all(std::span<const TableName> tables) override {
    std::vector<TableName> names(std::from_range, tables);
    std::vector<std::string> bare;
    for (TableName& name : names) {
      if (name.database.empty() && !name.schema.empty()) continue;
      if (database_.empty()) read_search_path();
      if (name.database == database_) name.database.clear();
      if (name.schema.empty()) bare.push_back(dialect().literal(name.name));
    }
    // Where the search path finds the table, or else would create it.
    const std::map<std::string, std::string> found = search_for(bare);
    for (TableName& name : names) {
      if (!name.schema.empty()) continue;
      name.schema = found.contains(name.name) ? found.at(name.name) : first_schema_;
    }
    return names;
  }

  std::unique_ptr<Warehouse> connect_again() override {
    return std::make_unique<PostgresWarehouse>(url_, patience());
  }

 private:
  std::optional<int64_t> run(std::string_view statement) override {
    return connection().run(statement).changed;
  }

  std::vector<Row> fetch(std::string_view select) override { return connection().run(select).rows; }

  std::vector<Column> result_columns(std::string_view select) override {
    return result_types_.columns(fetcher(), connection().describe(select));
  }

  void load(const TableName& table, const Batch& batch) override {
    bulk_load(connection(), dialect(), table, batch);
  }

  void read_catalogue(const Selection& selection, Catalogue& catalogue) override {
    // A connection sees only its own database.
    if (selection.database.empty()) read_postgres_catalogue(fetcher(), selection, catalogue);
  }

  void read_search_path() {
    const Row row = query(
                        "SELECT current_database(), coalesce(current_schema(), 'public'), "
                        "cardinality(current_schemas(false)) > 1")
                        .at(0);
    database_ = *row[0];
    first_schema_ = *row[1];
    several_schemas_ = row[2] == "true";
  }

  // For each table, given as a literal, the first schema of the path that has it.
  std::map<std::string, std::string> search_for(const std::vector<std::string>& tables) {
    std::map<std::string, std::string> schemas;
    if (!several_schemas_ || tables.empty()) return schemas;
    for (const Row& row : query(fmt::format(
             "SELECT asked, nspname "
             "FROM unnest(current_schemas(false)) WITH ORDINALITY path (nspname, n) "
             "JOIN pg_namespace s USING (nspname) JOIN pg_class ON relnamespace = s.oid "
             "JOIN unnest(ARRAY[{}]) asked ON relname = asked::name ORDER BY n",
             fmt::join(tables, ", ")))) {
      schemas.try_emplace(*row[0], *row[1]);
    }
    return schemas;
  }

  driver::Postgres& connection() {
    if (!connection_ || (!in_transaction() && !connection_->alive())) {
      connection_.reset();
      driver::Postgres fresh(url_);
      fresh.set_limits(limits());
      const auto wait =
          std::clamp(patience().lock_wait, std::chrono::milliseconds(1), lock_timeout);
      fresh.run(fmt::format("SET lock_timeout = {}", wait.count()));
      connection_ = std::move(fresh);
    }
    connection_->set_limits(limits());
    return *connection_;
  }

  driver::Url url_;
  std::optional<driver::Postgres> connection_;
  std::string database_;
  std::string first_schema_;
  bool several_schemas_ = false;
  PostgresResultTypes result_types_;
};

}  // namespace

std::unique_ptr<Warehouse> open_postgres(const driver::Url& url) {
  driver::Url rest = url;
  const Patience patience = Patience::take_from(rest);
  driver::postgres_parameters(rest);
  return std::make_unique<PostgresWarehouse>(std::move(rest), patience);
}

}  // namespace drumlin

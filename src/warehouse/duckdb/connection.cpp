#include "warehouse/duckdb/connection.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/text.h"
#include "warehouse/duckdb/bulk_load.h"
#include "warehouse/duckdb/catalogue.h"
#include "warehouse/duckdb/file.h"
#include "warehouse/engine.h"
#include "warehouse/sql_text.h"

namespace drumlin {
namespace {

// DuckDB cannot replay an ALTER from its log if that, or a default of the table, calls a function:
// after a kill, the file would never open again. So such a commit goes straight to the file.
constexpr std::string_view bypass_log =
    "SET checkpoint_threshold = '0B'; SET auto_checkpoint_skip_wal_threshold = 0";

class DuckDbWarehouse final : public EngineWarehouse {
 public:
  DuckDbWarehouse(const std::string& path, const Patience& patience)
      : EngineWarehouse(Engine::duckdb, patience), path_(path), file_(path) {}

  TableName qualify(const TableName& table) override { return qualify_all({&table, 1}).front(); }

  // A file is also a database, named for its stem. In analytics.duckdb, "analytics.t" is main.t;
  // but once a schema has that name too, DuckDB takes only analytics.analytics.t.
  std::vector<TableName> qualify_all(std::span<const TableName> tables) override {
    std::vector<TableName> names(std::from_range, tables);
    std::optional<bool> has_own_schema;
    for (TableName& name : names) {
      const std::string& own = database();
      const bool has_database = !name.database.empty();
      if (has_database && !dialect().same_name(name.database, own)) continue;
      name = duckdb_name(own, name.schema.empty() ? "main" : name.schema, name.name);
      if (has_database || !dialect().same_name(name.schema, own)) continue;
      if (!has_own_schema) has_own_schema = has_schema(own);
      if (!*has_own_schema) name = {"", "main", name.name};
    }
    return names;
  }

  std::unique_ptr<Warehouse> connect_again() override {
    return std::make_unique<DuckDbWarehouse>(path_, patience());
  }

 private:
  std::optional<int64_t> run(std::string_view statement) override {
    std::optional<int64_t> changed;
    if (upper(trim(statement).substr(0, 5)) == "ALTER") {
      use([&](driver::Adbc& connection) { connection.execute(bypass_log); });
      bypasses_log_ = true;
    } else if (!begun_) {
      use_log_again();
    }
    use([&](driver::Adbc& connection) { changed = connection.execute(statement); });
    if (statement == "BEGIN") {
      begun_ = true;
      file_.set_pinned(true);
    }
    return changed;
  }

  void transaction_ended() override {
    begun_ = false;
    file_.set_pinned(false);
  }

  void use_log_again() {
    if (!bypasses_log_) return;
    use([&](driver::Adbc& connection) {
      connection.execute(
          fmt::format("SET checkpoint_threshold = '{}'; RESET auto_checkpoint_skip_wal_threshold",
                      DuckDbFile::checkpoint_threshold));
    });
    bypasses_log_ = false;
  }

  // DuckDB prints the values itself, so every type has its usual text.
  std::vector<Row> fetch(std::string_view select) override {
    const std::string as_text = fmt::format("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (\n{}\n)",
                                            single_statement(dialect(), select));
    std::vector<Row> rows;
    use([&](driver::Adbc& connection) { rows = connection.query(as_text).rows; });
    return rows;
  }

  std::vector<Column> result_columns(std::string_view select) override {
    std::vector<Column> columns;
    use([&](driver::Adbc& connection) {
      for (const Row& row : connection.query(fmt::format("DESCRIBE ({}\n)", select)).rows) {
        columns.push_back(catalogue_column(dialect(), *row[0], *row[1]));
      }
    });
    return columns;
  }

  void load(const TableName& table, const Batch& batch) override {
    if (!begun_) use_log_again();
    use([&](driver::Adbc& connection) { bulk_load(connection, dialect(), table, batch); });
  }

  void read_catalogue(const Selection& selection, Catalogue& catalogue) override {
    read_duckdb_catalogue(fetcher(), database(), selection, catalogue);
  }

  void use(const std::function<void(driver::Adbc&)>& work) {
    file_.use([&](driver::Adbc& connection) {
      connection.set_limits(limits());
      work(connection);
    });
  }

  const std::string& database() {
    if (database_.empty()) database_ = *query("SELECT current_database()").at(0).at(0);
    return database_;
  }

  bool has_schema(const std::string& name) {
    return !query(fmt::format("SELECT 1 FROM duckdb_schemas() WHERE lower(schema_name) = lower({}) "
                              "AND database_name = current_database()",
                              dialect().literal(name)))
                .empty();
  }

  std::string path_;
  DuckDbFile file_;
  bool begun_ = false;
  bool bypasses_log_ = false;
  std::string database_;
};

}  // namespace

std::string_view before_options(std::string_view url) {
  const size_t equals = url.find('=', url.find('?'));
  return equals == std::string_view::npos ? url : url.substr(0, url.rfind('?', equals));
}

std::string duckdb_path(std::string_view url) {
  std::string_view path = before_options(trim(url));
  path.remove_prefix(path.find(':') + 1);
  if (path.starts_with("//")) path.remove_prefix(2);
  if (path.empty()) throw driver::bad_url("it names no file", "write duckdb:PATH");

  std::filesystem::path file(path);
  if (const char* home = std::getenv("HOME"); home && path.starts_with("~/")) {
    file = std::filesystem::path(home) / path.substr(2);
  }
  // An absolute path is never taken for a remote database, as "md:x" or "s3://x" would be.
  if (path != DuckDbFile::memory) file = std::filesystem::absolute(file);
  return file.string();
}

std::unique_ptr<Warehouse> open_duckdb(std::string_view url) {
  url = trim(url);
  auto options =
      driver::Url::parse(fmt::format("duckdb://{}", url.substr(before_options(url).size())));
  options.allow_only(std::array<std::string, 2>{"timeout", "lock_wait"});
  return std::make_unique<DuckDbWarehouse>(duckdb_path(url), Patience::take_from(options));
}

}  // namespace drumlin

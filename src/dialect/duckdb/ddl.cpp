#include "dialect/ddl.h"

#include <fmt/format.h>

namespace drumlin {
namespace {

class DuckDbDdl final : public Ddl {
 public:
  DuckDbDdl() : Ddl(Engine::duckdb, {.rebuilds_for_keys = true, .indexes_block_changes = true}) {}

  Widening widening(const Type& /*from*/, const Type& /*to*/) const override {
    return Widening::rewrite;
  }

  std::string count_schema(const TableName& table) const override {
    return "SELECT count(*) FROM duckdb_schemas() WHERE " + in_schema(table);
  }

  std::string neighbours(const TableName& table) const override {
    return "SELECT table_name FROM duckdb_tables() WHERE " + in_schema(table);
  }

  std::vector<std::string> copy_sample(const Table& table, const TableName& copy,
                                       std::string_view filter) const override {
    Table like{.name = copy, .columns = table.columns, .unique_keys = table.unique_keys};
    std::erase_if(like.unique_keys, [](const UniqueKey& key) { return !key.primary; });
    if (like.unique_keys.empty()) return Ddl::copy_sample(table, copy, filter);
    return {create_table(like),
            fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2} {3}", dialect().quote(copy),
                        stored_columns(table), dialect().quote(table.name), filter)};
  }

  std::string attachments(const Table& table, std::string_view column) const override {
    return fmt::format(
        R"(SELECT 'index', index_name,
  format('DROP INDEX "{{}}"."{{}}"', replace(schema_name, '"', '""'), replace(index_name, '"', '""')),
  rtrim(sql, ';')
FROM duckdb_indexes() WHERE {0} AND lower(table_name) = lower({1})
UNION ALL
SELECT 'constraint', constraint_name, '', constraint_text
FROM duckdb_constraints() WHERE {0} AND lower(table_name) = lower({1})
  AND constraint_type IN ('CHECK', 'FOREIGN KEY')
  AND ({2} = '' OR list_contains(constraint_column_names, {2}))
UNION ALL
SELECT 'referrer', constraint_name || ' of ' || table_name, '', ''
FROM duckdb_constraints() WHERE {0} AND lower(referenced_table) = lower({1}) AND {2} = ''
ORDER BY 1, 2)",
        in_schema(table.name), dialect().literal(table.name.name), dialect().literal(column));
  }

  std::string hash(std::string_view values) const override {
    return fmt::format("hash({})", values);
  }

  std::string fingerprint(std::string_view values) const override {
    return fmt::format("md5(CAST(row({}) AS VARCHAR))", values);
  }

 private:
  std::string in_schema(const TableName& table) const {
    return fmt::format(
        "database_name = {} AND lower(schema_name) = lower({})",
        table.database.empty() ? "current_database()" : dialect().literal(table.database),
        dialect().literal(table.schema));
  }
};

}  // namespace

const Ddl& duckdb_ddl() {
  static const DuckDbDdl ddl;
  return ddl;
}

}  // namespace drumlin

#include "dialect/ddl.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace drumlin {
namespace {

class SnowflakeDdl final : public Ddl {
 public:
  SnowflakeDdl() : Ddl(Engine::snowflake, {.changes_defaults = false}) {}

  // Only a longer VARCHAR, or more precision at the same scale.
  Widening widening(const Type& from, const Type& to) const override {
    const bool longer = from.kind == TypeKind::text && to.kind == TypeKind::text;
    const bool more_digits = is_exact(from) && is_exact(to) && from.scale == to.scale;
    return longer || more_digits ? Widening::metadata : Widening::refused;
  }

  std::string rename_table(const TableName& table, const TableName& to) const override {
    // A bare new name would move the table to the session's schema.
    return fmt::format("ALTER TABLE {} RENAME TO {}", dialect().quote(table), dialect().quote(to));
  }

  // A transient table cannot be cloned to a permanent one, but either can be to a transient one.
  std::string clone(const Table& table, const TableName& copy) const override {
    return fmt::format("CREATE TRANSIENT TABLE {} CLONE {}", dialect().quote(copy),
                       dialect().quote(table.name));
  }

  // ADD COLUMN is written once, and IF NOT EXISTS for each column, unless it has a default.
  std::vector<std::string> add_columns(std::span<const Column> columns,
                                       std::string_view /*after*/) const override {
    std::vector<std::string> definitions;
    for (const Column& column : columns) {
      definitions.push_back((column.expression.empty() ? "IF NOT EXISTS " : "") + define(column));
    }
    return {fmt::format("ADD COLUMN {}", fmt::join(definitions, ",\n    "))};
  }

  std::string retype(const Column& to, std::string_view /*value*/) const override {
    return Ddl::retype(to, {});
  }

  std::string current_compute() const override { return "SELECT CURRENT_WAREHOUSE()"; }

  std::string use_compute(std::string_view name) const override {
    return "USE WAREHOUSE " + dialect().quote(name);
  }

  std::string suspend_compute(std::string_view name) const override {
    return fmt::format("ALTER WAREHOUSE {} SUSPEND", dialect().quote(name));
  }

  std::string hash(std::string_view values) const override {
    return fmt::format("HASH({})", values);
  }

 private:
  static bool is_exact(const Type& type) {
    return type.kind == TypeKind::integer || type.kind == TypeKind::decimal;
  }

  std::string storage_clause(const Table& table) const override {
    if (table.storage.sort_key.empty()) return {};
    return fmt::format("\nCLUSTER BY ({})", dialect().quote_list(table.storage.sort_key));
  }

  std::string as_json(std::string_view value) const override {
    return fmt::format("TO_VARIANT({})", value);
  }
};

}  // namespace

const Ddl& snowflake_ddl() {
  static const SnowflakeDdl ddl;
  return ddl;
}

}  // namespace drumlin

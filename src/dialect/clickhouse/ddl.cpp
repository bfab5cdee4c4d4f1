#include "dialect/ddl.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "dialect/types.h"
#include "schema/fit.h"

namespace drumlin {
namespace {

// A table whose parts are all on this server, with no path in Keeper that a copy would share.
bool is_local_merge_tree(const Storage& storage) {
  return storage.engine.ends_with("MergeTree") && !storage.engine.starts_with("Replicated") &&
         !storage.engine.starts_with("Shared") && !storage.local_table;
}

class ClickHouseDdl final : public Ddl {
 public:
  ClickHouseDdl()
      : Ddl(Engine::clickhouse, {.following = Following::expression,
                                 .mutations = true,
                                 .swaps = true,
                                 .rebuilds_for_keys = true,
                                 .masks = true}) {}

  Widening widening(const Type& /*from*/, const Type& /*to*/) const override {
    return Widening::rewrite;
  }

  bool can_be_null(const Type& type) const override {
    return dialect().types().name(type, true) != dialect().types().name(type, false);
  }

  std::string create_schema(const TableName& table) const override {
    return "CREATE DATABASE IF NOT EXISTS " + dialect().quote(table.schema);
  }

  std::string drop_schema(std::string_view schema) const override {
    return fmt::format("DROP DATABASE IF EXISTS {} SYNC", dialect().quote(schema));
  }

  std::string count_schema(const TableName& table) const override {
    return "SELECT count() FROM system.databases WHERE name = " + dialect().literal(table.schema);
  }

  // Edits the server's own CREATE TABLE, so that codecs, TTL rules, indexes and settings carry
  // over.
  std::string create_rebuilt(const Table& before, const Table& after,
                             std::span<const Attachment> attachments) const override {
    if (attachments.empty()) return create_table(after);
    const std::string& whole = attachments.front().restore;
    std::string body = whole.substr(whole.find(" (`"));
    for (const auto& [was, now] : std::views::zip(before.columns, after.columns)) {
      const std::string name = replace_all(replace_all(was.name, "\\", "\\\\"), "`", "\\`");
      body = replace_all(body, fmt::format("`{}` {}", name, type_of(was)),
                         fmt::format("`{}` {}", name, type_of(now)));
      if (was.name != now.name) body = with_column_renamed(body, was.name, now.name);
    }
    if (before.storage.engine != after.storage.engine) {
      const std::string clause = ") ENGINE = " + before.storage.engine;
      const size_t start = body.rfind(clause);
      size_t end = start + clause.size();
      if (body.at(end) == '(') end = body.find(')', end) + 1;
      body.replace(start, end - start, ") ENGINE = " + after.storage.engine);
    }
    return fmt::format("CREATE TABLE {}{}", dialect().quote(after.name), body);
  }

  std::string rename_table(const TableName& table, const TableName& to) const override {
    return fmt::format("RENAME TABLE {} TO {}", dialect().quote(table), dialect().quote(to));
  }

  std::string clone(const Table& table, const TableName& copy) const override {
    if (!is_local_merge_tree(table.storage)) return {};
    return fmt::format("CREATE TABLE {} CLONE AS {}", dialect().quote(copy),
                       dialect().quote(table.name));
  }

  // OR REPLACE fills the copy under another name first, so a copy that exists is whole.
  std::string create_as(const TableName& table, std::string_view select) const override {
    return fmt::format("CREATE OR REPLACE TABLE {} ENGINE = MergeTree ORDER BY tuple() AS\n{}",
                       dialect().quote(table), select);
  }

  // A clone would go on merging rows and applying TTL rules.
  std::string copy_rows(const Table& table, const TableName& copy,
                        std::string_view predicate) const override {
    const bool computes =
        std::ranges::contains(table.columns, Generation::computed, &Column::generation);
    return create_as(
        copy, fmt::format("SELECT * FROM {}\nWHERE {}{}", rows_of(table), predicate,
                          computes ? "\nSETTINGS asterisk_include_materialized_columns = 1" : ""));
  }

  std::vector<std::string> copy_sample(const Table& table, const TableName& copy,
                                       std::string_view filter) const override {
    const std::string from = dialect().quote(table.name);
    const std::string to = dialect().quote(copy);
    const Table plain{.storage = {.sort_key = table.storage.sort_key}};
    return {fmt::format("CREATE TABLE {} AS {}{}", to, from,
                        is_local_merge_tree(table.storage)
                            ? ""
                            : storage_clause(plain) + " SETTINGS allow_nullable_key = 1"),
            fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2} {3}", to, stored_columns(table),
                        from, filter)};
  }

  std::vector<TableName> layers(const Table& table) const override {
    if (!table.storage.local_table) return {table.name};
    return {*table.storage.local_table, table.name};
  }

  std::string alter(const Table& table, const TableName& layer,
                    std::string_view clause) const override {
    const std::string& cluster = table.storage.cluster;
    if (cluster.empty()) return Ddl::alter(table, layer, clause);
    return Ddl::alter(table, layer,
                      fmt::format("ON CLUSTER {} {}", dialect().quote(cluster), clause));
  }

  std::vector<std::string> add_columns(std::span<const Column> columns,
                                       std::string_view after) const override {
    return {fmt::format("{}{}", fmt::join(Ddl::add_columns(columns, after), ",\n  "),
                        after.empty() ? "" : " AFTER " + dialect().quote(after))};
  }

  std::string retype(const Column& to, std::string_view /*value*/) const override {
    return fmt::format("MODIFY COLUMN {} {}", dialect().quote(to.name), type_of(to));
  }

  // Taking Nullable off is refused unless the statement gives a default.
  std::vector<std::string> set_nullable(const Column& to) const override {
    if (to.nullable) return {retype(to, {})};
    if (!to.expression.empty()) return {"MODIFY COLUMN " + define(to)};
    return {fmt::format("{} DEFAULT {}", retype(to, {}), blank(to)), remove_default(to)};
  }

  // REMOVE DEFAULT fails unless there is one, so one is set first.
  std::vector<std::string> set_expression(const Column& to) const override {
    const std::string column = "MODIFY COLUMN " + dialect().quote(to.name);
    if (!to.expression.empty()) return {column + expression_of(to)};
    return {fmt::format("{} DEFAULT {}", column, blank(to)), remove_default(to)};
  }

  std::string update(const Table& table, std::string_view column, std::string_view value,
                     std::string_view predicate) const override {
    return alter(
        table, layers(table).front(),
        fmt::format("UPDATE {} = {}\n  WHERE {}", dialect().quote(column), value, predicate));
  }

  std::string delete_rows(const Table& table, std::string_view predicate) const override {
    return alter(table, layers(table).front(), fmt::format("DELETE WHERE {}", predicate));
  }

  std::string insert(const TableName& table, std::span<const std::string> columns,
                     std::string_view select) const override {
    return Ddl::insert(table, columns,
                       fmt::format("SETTINGS insert_allow_materialized_columns = 1\n{}", select));
  }

  // Other nodes and replicas run a mutation too, and do not have the table that it would read.
  bool can_look_up(const Table& table) const override { return is_local_merge_tree(table.storage); }

  // A mutation cannot join, but it can look values up in a Join table. joinGet takes quotes for
  // part of that table's name.
  std::vector<std::string> update_from(const Table& table, const Lookup& lookup) const override {
    const auto get = [&](std::string_view column) {
      return fmt::format("joinGet({}, '{}', {})",
                         dialect().literal(lookup.scratch.schema + "." + lookup.scratch.name),
                         column, lookup.row);
    };
    std::vector<std::string> assignments;
    assignments.reserve(lookup.columns.size());
    for (const std::string& column : lookup.columns) {
      assignments.push_back(fmt::format("{} = {}", dialect().quote(column),
                                        get(fmt::format("_drumlin_{}", assignments.size() + 1))));
    }
    return {fmt::format("CREATE OR REPLACE TABLE {} ENGINE = Join(ANY, LEFT, _drumlin_row)\n"
                        "SETTINGS join_use_nulls = 0 AS\n"
                        "SELECT *, 1 AS _drumlin_found FROM (\n{}\n)",
                        dialect().quote(lookup.scratch), lookup.select),
            alter(table, table.name,
                  fmt::format("UPDATE {}\n  WHERE {} = 1 AND {}\n"
                              "SETTINGS allow_nondeterministic_mutations = 1",
                              fmt::join(assignments, ",\n  "), get("_drumlin_found"),
                              lookup.predicate)),
            drop_table(lookup.scratch)};
  }

  std::string attachments(const Table& table, std::string_view column) const override {
    if (!column.empty()) return {};
    return fmt::format(
        "SELECT * FROM (\n"
        "  SELECT 'definition', name, '', create_table_query FROM system.tables\n"
        "  WHERE database = {0} AND name = {1}\n"
        "  UNION ALL SELECT 'materialized', name, '', '' FROM system.columns\n"
        "  WHERE database = {0} AND table = {1} AND default_kind = 'MATERIALIZED'\n"
        ") ORDER BY 1, 2",
        dialect().literal(table.name.schema), dialect().literal(table.name.name));
  }

  std::string count_mutations(const Table& table) const override {
    return fmt::format("SELECT count() FROM {} AND NOT is_done", system_rows(table, "mutations"));
  }

  std::string count_disagreements(const Table& table, std::span<const Column> columns,
                                  bool required) const override {
    if (table.storage.cluster.empty()) return {};
    std::vector<std::string> tests;
    for (const Column& column : columns) {
      tests.push_back(fmt::format("(name = {} AND type {} {})", dialect().literal(column.name),
                                  required ? "=" : "!=", dialect().literal(type_of(column))));
    }
    const std::string nodes =
        fmt::format("{} * (SELECT count() FROM clusterAllReplicas({}, system.one)) - ",
                    columns.size(), dialect().literal(table.storage.cluster));
    return fmt::format("SELECT {}count() FROM {}\n  AND ({})", required ? nodes : "",
                       system_rows(table, "columns"), fmt::join(tests, " OR "));
  }

  std::string limited(std::string sql, int threads, int64_t bytes) const override {
    std::vector<std::string> settings;
    if (threads > 0) settings.push_back(fmt::format("max_threads = {}", threads));
    if (bytes > 0) settings.push_back(fmt::format("max_memory_usage = {}", bytes));
    if (settings.empty()) return sql;
    return fmt::format("{}\nSETTINGS {}", sql, fmt::join(settings, ", "));
  }

  std::string rows_of(const Table& table) const override {
    const std::string& engine = table.storage.engine;
    return dialect().quote(table.name) + (engine.ends_with("ingMergeTree") ? " FINAL" : "");
  }

  // The hash of a NULL is NULL, but the text of a tuple never is.
  std::string hash(std::string_view values) const override {
    return fmt::format("cityHash64(toString(tuple({})))", values);
  }

  std::string blank(const Column& column) const override {
    if (column.nullable && can_be_null(column.type)) return "NULL";
    return fmt::format("defaultValueOfTypeName({})", dialect().literal(type_of(column)));
  }

 private:
  std::string system_rows(const Table& table, std::string_view system_table) const {
    const TableName local = layers(table).front();
    const std::string& cluster = table.storage.cluster;
    return fmt::format("{} WHERE database = {} AND table = {}",
                       cluster.empty() ? fmt::format("system.{}", system_table)
                                       : fmt::format("clusterAllReplicas({}, system.{})",
                                                     dialect().literal(cluster), system_table),
                       dialect().literal(local.schema), dialect().literal(local.name));
  }

  std::string remove_default(const Column& column) const {
    return fmt::format("MODIFY COLUMN {} REMOVE DEFAULT", dialect().quote(column.name));
  }

  static std::string expression_of(const Column& column) {
    if (column.expression.empty()) return {};
    const bool computed = column.generation == Generation::computed;
    return (computed ? " MATERIALIZED " : " DEFAULT ") + column.expression;
  }

  std::string define(const Column& column) const override {
    return fmt::format("{} {}{}", dialect().quote(column.name), type_of(column),
                       expression_of(column));
  }

  std::string storage_clause(const Table& table) const override {
    const Storage& storage = table.storage;
    std::string text = "\nENGINE = " + (storage.engine.empty() ? "MergeTree" : storage.engine);
    if (!storage.engine_arguments.empty()) {
      text += fmt::format("({})", fmt::join(storage.engine_arguments, ", "));
    }
    if (!storage.partition_key.empty()) {
      text += fmt::format("\nPARTITION BY ({})", dialect().quote_list(storage.partition_key));
    }
    if (storage.sort_key.empty()) return text + "\nORDER BY tuple()";
    text += fmt::format("\nORDER BY ({})", dialect().quote_list(storage.sort_key));
    const bool nullable_key = std::ranges::any_of(table.columns, [&](const Column& column) {
      return column.nullable && std::ranges::contains(storage.sort_key, column.name);
    });
    return nullable_key ? text + "\nSETTINGS allow_nullable_key = 1" : text;
  }

  std::string as_text(std::string_view value) const override {
    return fmt::format("toString({})", value);
  }

  std::string parse(std::string_view text, const Type& to) const override {
    // What cannot be NULL cannot be tried. A value that does not parse fails the first check.
    if (!can_be_null(to)) return cast(fmt::format("ifNull({}, '[]')", text), to);
    Type plain = to;
    plain.low_cardinality = false;
    std::string value = fmt::format("accurateCastOrNull({}, {})", text,
                                    dialect().literal(dialect().types().name(plain)));
    if (to.kind != TypeKind::decimal) return value;
    // The cast checks the width of the storage, not the declared precision.
    return fmt::format("if(match({}, '^[-+]?0*[1-9][0-9]{{{}}}'), NULL, {})", text,
                       whole_digits(to), value);
  }
};

}  // namespace

const Ddl& clickhouse_ddl() {
  static const ClickHouseDdl ddl;
  return ddl;
}

}  // namespace drumlin

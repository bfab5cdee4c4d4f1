#include "dialect/ddl.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "dialect/types.h"
#include "schema/fit.h"

namespace drumlin {
namespace {

// The length of the word, quoted text or single character that `sql` starts with.
size_t token_length(std::string_view sql, bool backslash_escapes) {
  const char first = sql.front();
  size_t end = 1;
  if (is_word_character(first)) {
    while (end < sql.size() && is_word_character(sql[end])) ++end;
  } else if (first == '\'' || first == '"' || first == '`') {
    while (end < sql.size() && sql[end] != first) {
      end += backslash_escapes && sql[end] == '\\' ? 2 : 1;
    }
    ++end;
  }
  return std::min(end, sql.size());
}

}  // namespace

const Ddl& Dialect::ddl() const {
  switch (engine()) {
    case Engine::duckdb: return duckdb_ddl();
    case Engine::postgres: return postgres_ddl();
    case Engine::clickhouse: return clickhouse_ddl();
    case Engine::snowflake: return snowflake_ddl();
  }
  std::unreachable();
}

std::string Ddl::type_of(const Column& column) const {
  return dialect_.types().name(column.type, column.nullable);
}

std::string Ddl::define(const Column& column) const {
  std::string text = fmt::format("{} {}", dialect_.quote(column.name), type_of(column));
  if (column.generation == Generation::computed) {
    return fmt::format("{} GENERATED ALWAYS AS ({})", text, column.expression);
  }
  if (!column.expression.empty()) text += " DEFAULT " + column.expression;
  return column.nullable ? text : text + " NOT NULL";
}

std::string Ddl::stored_columns(const Table& table) const {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (column.generation != Generation::computed) names.push_back(column.name);
  }
  return dialect_.quote_list(names);
}

std::string Ddl::create_schema(const TableName& table) const {
  return "CREATE SCHEMA IF NOT EXISTS " +
         dialect_.quote(TableName{.schema = table.database, .name = table.schema});
}

std::string Ddl::drop_schema(std::string_view schema) const {
  return fmt::format("DROP SCHEMA IF EXISTS {} CASCADE", dialect_.quote(schema));
}

std::string Ddl::count_schema(const TableName& table) const {
  return fmt::format("SELECT count(*) FROM {}information_schema.schemata WHERE schema_name = {}",
                     table.database.empty() ? "" : dialect_.quote(table.database) + ".",
                     dialect_.literal(table.schema));
}

std::string Ddl::neighbours(const TableName& table) const {
  return fmt::format("SELECT table_name FROM {}information_schema.tables WHERE table_schema = {}",
                     table.database.empty() ? "" : dialect_.quote(table.database) + ".",
                     dialect_.literal(table.schema));
}

std::string Ddl::create_table(const Table& table, std::span<const std::string> constraints) const {
  std::vector<std::string> lines;
  lines.reserve(table.columns.size());
  for (const Column& column : table.columns) lines.push_back(define(column));
  for (const UniqueKey& key : table.unique_keys) {
    lines.push_back(fmt::format("{} ({})", key.primary ? "PRIMARY KEY" : "UNIQUE",
                                dialect_.quote_list(key.columns)));
  }
  lines.append_range(constraints);
  return fmt::format("CREATE TABLE {} (\n  {}\n){}", dialect_.quote(table.name),
                     fmt::join(lines, ",\n  "), storage_clause(table));
}

std::string Ddl::create_rebuilt(const Table& /*before*/, const Table& after,
                                std::span<const Attachment> attachments) const {
  std::vector<std::string> constraints;
  for (const Attachment& attachment : attachments) {
    if (attachment.kind == "constraint") constraints.push_back(attachment.restore);
  }
  return create_table(after, constraints);
}

std::string Ddl::drop_table(const TableName& table) const {
  return "DROP TABLE IF EXISTS " + dialect_.quote(table);
}

std::string Ddl::rename_table(const TableName& table, const TableName& to) const {
  return fmt::format("ALTER TABLE {} RENAME TO {}", dialect_.quote(table), dialect_.quote(to.name));
}

std::string Ddl::exchange_tables(const TableName& a, const TableName& b) const {
  return fmt::format("EXCHANGE TABLES {} AND {}", dialect_.quote(a), dialect_.quote(b));
}

std::string Ddl::create_as(const TableName& table, std::string_view select) const {
  return fmt::format("CREATE TABLE {} AS\n{}", dialect_.quote(table), select);
}

std::string Ddl::copy_rows(const Table& table, const TableName& copy,
                           std::string_view predicate) const {
  if (std::string cloned = clone(table, copy); !cloned.empty()) return cloned;
  return create_as(copy, fmt::format("SELECT * FROM {}\nWHERE {}", rows_of(table), predicate));
}

std::vector<std::string> Ddl::copy_sample(const Table& table, const TableName& copy,
                                          std::string_view filter) const {
  return {fmt::format("CREATE TABLE {} AS SELECT * FROM {} {}", dialect_.quote(copy),
                      dialect_.quote(table.name), filter)};
}

std::string Ddl::alter(const Table& /*table*/, const TableName& layer,
                       std::string_view clause) const {
  return fmt::format("ALTER TABLE {}{}{}", dialect_.quote(layer),
                     clause.contains('\n') ? "\n  " : " ", clause);
}

std::vector<std::string> Ddl::add_columns(std::span<const Column> columns,
                                          std::string_view /*after*/) const {
  std::vector<std::string> clauses;
  for (const Column& column : columns) {
    clauses.push_back("ADD COLUMN IF NOT EXISTS " + define(column));
  }
  return clauses;
}

std::string Ddl::drop_column(std::string_view column) const {
  return "DROP COLUMN " + dialect_.quote(column);
}

std::string Ddl::rename_column(std::string_view column, std::string_view to) const {
  return fmt::format("RENAME COLUMN {} TO {}", dialect_.quote(column), dialect_.quote(to));
}

std::string Ddl::retype(const Column& to, std::string_view value) const {
  return fmt::format("ALTER COLUMN {} SET DATA TYPE {}{}{}", dialect_.quote(to.name), type_of(to),
                     value.empty() ? "" : " USING ", value);
}

std::vector<std::string> Ddl::set_nullable(const Column& to) const {
  return {fmt::format("ALTER COLUMN {} {} NOT NULL", dialect_.quote(to.name),
                      to.nullable ? "DROP" : "SET")};
}

std::vector<std::string> Ddl::set_expression(const Column& to) const {
  return {fmt::format("ALTER COLUMN {} {}", dialect_.quote(to.name),
                      to.expression.empty() ? "DROP DEFAULT" : "SET DEFAULT " + to.expression)};
}

std::string Ddl::update(const Table& table, std::string_view column, std::string_view value,
                        std::string_view predicate) const {
  return fmt::format("UPDATE {}\nSET {} = {}\nWHERE {}", dialect_.quote(table.name),
                     dialect_.quote(column), value, predicate);
}

std::string Ddl::delete_rows(const Table& table, std::string_view predicate) const {
  return fmt::format("DELETE FROM {}\nWHERE {}", dialect_.quote(table.name), predicate);
}

std::string Ddl::insert(const TableName& table, std::span<const std::string> columns,
                        std::string_view select) const {
  return fmt::format("INSERT INTO {} ({})\n{}", dialect_.quote(table), dialect_.quote_list(columns),
                     select);
}

std::vector<std::string> Ddl::update_from(const Table& table, const Lookup& lookup) const {
  std::vector<std::string> assignments;
  assignments.reserve(lookup.columns.size());
  for (const std::string& column : lookup.columns) {
    assignments.push_back(
        fmt::format("{} = _drumlin_{}", dialect_.quote(column), assignments.size() + 1));
  }
  return {
      fmt::format("UPDATE {}\nSET {}\nFROM (\n{}\n) AS _drumlin_found\n"
                  "WHERE _drumlin_row = {}\n  AND {}",
                  dialect_.quote(table.name), fmt::join(assignments, ", "), lookup.select,
                  lookup.row, lookup.predicate)};
}

std::string Ddl::with_column_renamed(std::string_view sql, std::string_view from,
                                     std::string_view to) const {
  std::string renamed;
  char before = ' ';
  while (!sql.empty()) {
    const std::string_view token =
        sql.substr(0, token_length(sql, dialect_.traits().backslash_escapes));
    sql.remove_prefix(token.size());
    const bool quoted = token.size() > 2 && (token.front() == '"' || token.front() == '`');
    const std::string_view name = quoted ? token.substr(1, token.size() - 2) : token;
    // A function, a table or a schema may have the same name.
    const bool is_column = before != '.' && !sql.starts_with('(') && !sql.starts_with('.');
    renamed += is_column && dialect_.same_name(name, from) ? dialect_.quote(to) : token;
    before = token.back();
  }
  return renamed;
}

std::string Ddl::cast(std::string_view value, const Type& to) const {
  return fmt::format("CAST({} AS {})", value, dialect_.types().name(to, can_be_null(to)));
}

std::string Ddl::as_text(std::string_view value) const {
  return fmt::format("CAST({} AS VARCHAR)", value);
}

std::string Ddl::parse(std::string_view text, const Type& to) const {
  return fmt::format("TRY_CAST({} AS {})", text, dialect_.types().name(to));
}

std::string Ddl::as_json(std::string_view value) const { return fmt::format("to_json({})", value); }

std::string Ddl::trim_zeros(std::string_view text) const {
  return fmt::format("regexp_replace({}, '[.]0*$|([.][0-9]*[1-9])0+$', {})", text,
                     dialect_.literal("\\1"));
}

// Conversions go through text, which is the only thing that every engine can try to cast.
std::string Ddl::convert(std::string_view value, const Type& from, const Type& to) const {
  if (from == to) return std::string(value);
  if (fits(from, to)) return cast(value, to);
  if (to.kind == TypeKind::json) return cast(as_json(value), to);
  std::string text = from.kind == TypeKind::text ? std::string(value) : as_text(value);
  if (from.kind == TypeKind::decimal && (from.scale > 0 || !from.precision)) {
    text = trim_zeros(text);
  }
  if (to.kind != TypeKind::text) return parse(text, to);
  if (!to.length || fits(Type::text(), to)) return text;
  return fmt::format("CASE WHEN length({0}) <= {1} THEN {0} END", text, *to.length);
}

std::string Ddl::is_lost(std::string_view value, const Type& from, const Type& to) const {
  using enum TypeKind;
  const std::string converted = convert(value, from, to);
  std::string lost = fmt::format("({}) IS NULL", converted);
  if (from.kind != text) {
    if (to.kind != text && to.kind != json)
      lost = differ(convert(converted, to, from), value, from);
  } else if (to.is_number()) {
    // '1.50' is the number 1.5, but '007' is not the number 7.
    lost = differ(trim_zeros(as_text(converted)), trim_zeros(value), from);
  } else if (to.kind == date || to.kind == binary || to.is_nested()) {
    lost = differ(as_text(converted), value, from);
  } else if (to.kind == timestamp) {
    // Casts drop an offset or a fraction in silence.
    const Type exact = Type::timestamp(std::max(to.scale, 6), true);
    lost += " OR " + differ(cast(converted, exact), parse(value, exact), exact);
  }
  return fmt::format("({} IS NOT NULL AND ({}))", value, lost);
}

std::string Ddl::convert_exactly(std::string_view value, const Type& from, const Type& to) const {
  if (fits(from, to) || to.kind == TypeKind::text || !can_be_null(to)) {
    return convert(value, from, to);
  }
  return fmt::format("CASE WHEN NOT {} THEN {} END", is_lost(value, from, to),
                     convert(value, from, to));
}

std::string Ddl::differ(std::string_view a, std::string_view b, const Type& type) const {
  // Not every engine can compare these.
  if (type.kind == TypeKind::json || type.kind == TypeKind::other || type.is_nested()) {
    return fmt::format("({} IS DISTINCT FROM {})", as_text(a), as_text(b));
  }
  return fmt::format("({} IS DISTINCT FROM {})", a, b);
}

std::string Ddl::or_blank(std::string_view value, const Column& column) const {
  const std::string otherwise = blank(column);
  return otherwise == "NULL" ? std::string(value)
                             : fmt::format("coalesce({}, {})", value, otherwise);
}

}  // namespace drumlin

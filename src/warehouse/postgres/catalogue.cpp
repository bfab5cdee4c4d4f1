#include "warehouse/postgres/catalogue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "warehouse/sql_text.h"

namespace drumlin {
namespace {

const Dialect& dialect() { return Dialect::of(Engine::postgres); }

// Three cells for the type `t` of the attribute `a`: its name, a domain's base, an enum's labels.
constexpr std::string_view type_cells = R"(
  format_type(a.atttypid, a.atttypmod),
  CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) END,
  CASE t.typtype WHEN 'e' THEN (
    SELECT coalesce(string_agg(quote_ident(enumlabel), ' ' ORDER BY enumsortorder), '')
    FROM pg_enum WHERE enumtypid = t.oid) END)";

// A table that has never been analysed has no estimate of its rows.
constexpr std::string_view tables_query = R"(
SELECT n.nspname, c.relname, c.relkind,
  CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END,
  CASE WHEN c.reltuples >= 0 THEN c.reltuples::bigint END,
  CASE WHEN c.relkind IN ('r', 'm') THEN pg_total_relation_size(c.oid)
       WHEN c.relkind = 'p' THEN (
         SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree(c.oid)) END,
  CASE WHEN c.relkind = 'p' THEN pg_get_partkeydef(c.oid) END
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND {})";

constexpr std::string_view columns_query = R"(
SELECT n.nspname, c.relname, a.attname, {}, a.attnotnull OR t.typnotnull,
  coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault), a.attidentity, a.attgenerated
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
WHERE {}
ORDER BY a.attnum)";

// Each index, then each other constraint, with the text of its key.
constexpr std::string_view keys_query = R"(
SELECT n.nspname, c.relname, x.relname, i.indisunique AND i.indisready, i.indisprimary,
  (SELECT string_agg(pg_get_indexdef(i.indexrelid, k, true), ', ' ORDER BY k)
   FROM generate_series(1, i.indnkeyatts) k),
  pg_get_expr(i.indpred, i.indrelid)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_index i ON i.indrelid = c.oid
JOIN pg_class x ON x.oid = i.indexrelid
WHERE {0}
UNION ALL
SELECT n.nspname, c.relname, k.conname, false, false,
  (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum)
   FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (k.conkey)),
  NULL
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype IN ('c', 'f')
WHERE {0}
ORDER BY 5 DESC, 3)";

constexpr std::string_view dependents_query = R"(
SELECT DISTINCT n.nspname, c.relname, w.nspname, v.relname, v.relkind, pg_get_viewdef(v.oid)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid
JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
JOIN pg_class v ON v.oid = r.ev_class AND v.oid <> c.oid AND v.relkind IN ('v', 'm')
JOIN pg_namespace w ON w.oid = v.relnamespace
WHERE {}
ORDER BY 3, 4)";

TableKind kind_in(const Cell& relkind) {
  if (relkind == "v") return TableKind::view;
  return relkind == "m" ? TableKind::materialized_view : TableKind::table;
}

std::string select_in(const Cell& definition) {
  return std::string(trim(single_statement(dialect(), definition.value_or(""))));
}

// `cells` starts with those of type_cells.
Column typed_column(const std::string& name, std::span<const Cell> cells) {
  Column column = catalogue_column(dialect(), name, cells[1].value_or(*cells[0]));
  if (cells[2]) {
    column.type = Type::of(TypeKind::enumeration);
    for (std::string& label : words_in(dialect(), *cells[2])) {
      column.type.fields.push_back({.name = std::move(label)});
    }
  }
  if (cells[1] || cells[2]) column.type.spelling = *cells[0];
  return column;
}

void add_column(Table& table, const Row& row) {
  Column column = typed_column(*row[2], std::span(row).subspan(3));
  column.nullable = row[6] == "false";
  column.expression = row[7].value_or("");
  if (row[8] == "d" || column.expression.starts_with("nextval(")) {
    column.generation = Generation::identity;
  }
  if (row[8] == "a") column.generation = Generation::identity_always;
  if (!row[9]->empty()) column.generation = Generation::computed;
  table.columns.push_back(std::move(column));
}

void add_key(Table& table, const Row& row) {
  const UniqueKey key{.name = *row[2],
                      .columns = columns_in(dialect(), table, row[5].value_or("")),
                      .primary = row[4] == "true",
                      .predicate = row[6].value_or("")};
  add_distinct(table.indexed_columns, key.columns);
  add_distinct(table.indexed_columns, columns_in(dialect(), table, key.predicate));
  if (row[3] == "true") table.unique_keys.push_back(key);
}

}  // namespace

void read_postgres_catalogue(const Fetch& fetch, const Selection& selection, Catalogue& catalogue) {
  std::string selected =
      selection.condition(dialect(), "n.nspname", "c.relname", "'information_schema'");
  if (selection.schemas.empty()) selected += " AND n.nspname !~ '^pg_'";

  const std::vector<Row> tables = fetch(fmt::format(tables_query, selected));
  for (const Row& row : tables) {
    Table& table = catalogue.add({.schema = *row[0], .name = *row[1]});
    table.kind = kind_in(row[2]);
    table.query = select_in(row[3]);
    table.rows = number_in(row[4]);
    table.bytes = number_in(row[5]);
  }
  if (catalogue.empty()) return;
  for (const Row& row : fetch(fmt::format(columns_query, type_cells, selected))) {
    if (Table* table = catalogue.find(row)) add_column(*table, row);
  }
  for (const Row& row : tables) {
    Table& table = *catalogue.find(row);
    table.storage.partition_key = columns_in(dialect(), table, row[6].value_or(""));
  }
  for (const Row& row : fetch(fmt::format(keys_query, selected))) {
    if (Table* table = catalogue.find(row)) add_key(*table, row);
  }
  for (const Row& row : fetch(fmt::format(dependents_query, selected))) {
    if (Table* table = catalogue.find(row)) {
      table->dependents.push_back({{"", *row[2], *row[3]}, kind_in(row[4]), select_in(row[5])});
    }
  }
}

std::vector<Column> PostgresResultTypes::columns(
    const Fetch& fetch, std::span<const driver::Postgres::ResultColumn> result) {
  using Result = driver::Postgres::ResultColumn;
  constexpr uint32_t first_user_oid = 16384;
  const auto key = [](const Result& it) { return std::pair(it.type_oid, it.type_modifier); };
  const auto is_settled = [&](const Result& it) {
    return it.type_oid < first_user_oid && known_.contains(key(it));
  };
  if (!std::ranges::all_of(result, is_settled)) {
    const std::vector<Row> types = fetch(
        fmt::format("SELECT {} FROM unnest('{{{}}}'::oid[], '{{{}}}'::int[]) WITH ORDINALITY "
                    "a (atttypid, atttypmod, n) JOIN pg_type t ON t.oid = a.atttypid ORDER BY a.n",
                    type_cells, fmt::join(result | std::views::transform(&Result::type_oid), ","),
                    fmt::join(result | std::views::transform(&Result::type_modifier), ",")));
    for (const auto& [column, type] : std::views::zip(result, types)) known_[key(column)] = type;
  }
  std::vector<Column> columns;
  columns.reserve(result.size());
  for (const Result& column : result) {
    columns.push_back(typed_column(column.name, known_.at(key(column))));
  }
  return columns;
}

}  // namespace drumlin

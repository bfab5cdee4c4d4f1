// What the engines with MERGE have in common.
#include "dialect/dml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "dialect/types.h"

namespace drumlin {
namespace {

using namespace clauses;

constexpr std::string_view stored_start = "_drumlin_stored_start";

std::vector<std::string> inserted_columns(const RowTarget& target) {
  std::vector<std::string> names;
  names.reserve(target.key.size());
  for (const Column& column : target.key) names.push_back(column.name);
  return joined({names, target.written});
}

Items quoted(const Dialect& dialect, const std::vector<std::string>& names,
             std::string_view prefix = {}) {
  Items items;
  for (const auto& name : names) items.push_back(fmt::format("{}{}", prefix, dialect.quote(name)));
  return items;
}

std::string update(const Dialect& dialect, const std::vector<std::string>& names) {
  Items assignments;
  for (const auto& name : quoted(dialect, names)) {
    assignments.push_back(fmt::format("{0} = c.{0}", name));
  }
  return list("UPDATE SET", assignments);
}

}  // namespace

const Dml& Dialect::dml() const {
  switch (engine()) {
    case Engine::duckdb: return duckdb_dml();
    case Engine::postgres: return postgres_dml();
    case Engine::clickhouse: return clickhouse_dml();
    case Engine::snowflake: return snowflake_dml();
  }
  std::unreachable();
}

std::string literal_of(RowAction action) {
  switch (action) {
    case RowAction::insert: return "'insert'";
    case RowAction::follow: return "'follow'";
    case RowAction::close: return "'close'";
    case RowAction::amend: return "'amend'";
    case RowAction::remove: return "'remove'";
  }
  std::unreachable();
}

std::string Dml::differs(std::string_view a, std::string_view b, const Type& type) const {
  return fmt::format("{} IS DISTINCT FROM {}", comparable(a, type), comparable(b, type));
}

std::string Dml::concat(const Items& parts) const {
  return parts.size() == 1 ? parts.front() : "CONCAT" + tuple(parts);
}

std::string Dml::md5(std::string_view text) const { return fmt::format("MD5({})", text); }

std::string Dml::cast(std::string_view value, const Type& type) const {
  return fmt::format("CAST({} AS {})", value, dialect_.types().name(type, true));
}

Type Dml::time_type() const { return *dialect_.types().storable(Type::timestamp(6, true)); }

std::string_view Dml::time_unit(const Type& type) {
  if (type.kind == TypeKind::date) return "day";
  return type.scale >= 6 ? "microsecond" : type.scale >= 3 ? "millisecond" : "second";
}

std::string Dml::wall_clock(Instant instant, const Type& type) {
  const std::string_view unit = time_unit(type);
  std::string text = format_instant(instant);
  text[10] = ' ';
  text.resize(unit == "day" ? 10 : unit == "second" ? 19 : unit == "millisecond" ? 23 : 26);
  if (text.ends_with(".000000")) text.resize(19);
  return text;
}

std::string Dml::time_text(Instant instant, const Type& type) {
  return fmt::format("'{}{}'", wall_clock(instant, type), type.zoned ? "+00:00" : "");
}

std::string Dml::time(Instant instant, const Type& type) const {
  const std::string text = time_text(instant, type);
  return type == time_type() ? "TIMESTAMPTZ " + text : cast(text, type);
}

std::string Dml::next_time(std::string_view value, const Type& type) const {
  if (type.kind == TypeKind::date) return fmt::format("{} + 1", value);
  return fmt::format("{} + INTERVAL '1 {}'", value, time_unit(type));
}

std::string Dml::without_trailing_zeros(std::string_view text, const Type& type) {
  if (type.scale <= 0) return std::string(text);
  return fmt::format("RTRIM(RTRIM({}, '0'), '.')", text);
}

std::string Dml::lead(std::string_view value) const { return fmt::format("LEAD({})", value); }

std::string Dml::first_value(std::string_view value) const {
  return fmt::format("FIRST_VALUE({})", value);
}

std::string Dml::read(const Table& table, std::string_view alias) const {
  const std::string name = dialect_.quote(table.name);
  return alias.empty() ? name : as(name, alias);
}

std::string Dml::replace_view(const TableName& view, std::string_view query) const {
  return fmt::format("CREATE OR REPLACE VIEW {} AS\n{}", dialect_.quote(view), query);
}

std::vector<std::string> Dml::create_work_table(const TableName& table, std::string_view query,
                                                const std::vector<Column>& /*key*/) const {
  return {fmt::format("CREATE TEMPORARY TABLE {} AS\n{}", dialect_.quote(table), query)};
}

std::string Dml::drop_work_table(const TableName& table) const {
  return "DROP TABLE IF EXISTS " + dialect_.quote(table);
}

std::optional<Probes> Dml::probes(const TableName& /*prefix*/) const { return std::nullopt; }

Storage Dml::storage(const std::vector<Column>& /*key*/) const { return {}; }

std::optional<std::string> Dml::objection(const RowTarget& /*target*/,
                                          std::string_view /*ordered_by*/) const {
  return std::nullopt;
}

std::string Dml::advice(const Table& /*table*/) const { return {}; }

bool Dml::rewrites(const RowTarget& /*target*/) const { return false; }

Items Dml::locator(const RowTarget& target, std::string_view prefix) const {
  if (!target.start) return {};
  return {as(fmt::format("{}{}", prefix, dialect_.quote(target.start->name)), stored_start)};
}

std::string Dml::carried_name(std::string_view column) const {
  return dialect_.suffixed(column, "_drumlin_kept");
}

std::string Dml::has_action(std::string_view prefix, const std::vector<RowAction>& actions) {
  Items literals;
  for (const RowAction action : actions) literals.push_back(literal_of(action));
  return fmt::format("{}{} {}", prefix, action_column,
                     literals.size() == 1 ? "= " + literals.front() : "IN " + tuple(literals));
}

std::string Dml::insert_option(const Table& /*table*/,
                               const std::vector<std::string>& /*columns*/) const {
  return {};
}

std::string Dml::append(const Table& table, const std::vector<std::string>& columns,
                        std::string_view query) const {
  return fmt::format("INSERT INTO {} {}{}\n{}", dialect_.quote(table.name),
                     tuple(quoted(dialect_, columns)), insert_option(table, columns), query);
}

WriteStep Dml::insert_step(const RowTarget& target, const TableName& changes,
                           std::vector<RowAction> actions, bool carrying,
                           const Items& guard) const {
  std::vector<std::string> columns = inserted_columns(target);
  Select rows{.items = quoted(dialect_, columns),
              .from = dialect_.quote(changes),
              .where = joined({{has_action("", actions)}, guard})};
  for (const std::string& name : carrying ? target.carried : std::vector<std::string>{}) {
    columns.push_back(name);
    rows.items.push_back(dialect_.quote(carried_name(name)));
  }
  return {append(target.table, columns, rows.text()), std::move(actions)};
}

std::vector<WriteStep> Dml::apply(const RowTarget& target, const ChangeTables& tables) const {
  using enum RowAction;
  // Equalities only: with anything else in ON, DuckDB compares every row with every change.
  Items match;
  for (const Column& column : target.key) {
    const std::string name = dialect_.quote(column.name);
    match.push_back(comparable("t." + name, column.type) + " = " +
                    comparable("c." + name, column.type));
  }
  std::string changes = dialect_.quote(tables.changes);
  std::vector<When> matched;
  const auto on_row = [&](RowAction action) {
    Items all{has_action("c.", {action})};
    if (target.start) all.append_range(target.managed("t."));
    return hanging(fmt::to_string(fmt::join(all, "\nAND ")));
  };
  if (target.start) {
    changes = enclosed(Select{{"*"}, changes, {has_action("", {close, amend})}}.text());
    match.push_back(fmt::format("t.{} IS NOT DISTINCT FROM c.{}",
                                dialect_.quote(target.start->name), stored_start));
    matched.push_back({on_row(close), update(dialect_, target.closing)});
  }
  if (target.amends) matched.push_back({on_row(amend), update(dialect_, target.written)});
  if (target.removes) matched.push_back({has_action("c.", {remove}), "DELETE"});

  std::string merge =
      fmt::format("MERGE INTO {} AS t\nUSING {} AS c\n{}", dialect_.quote(target.table.name),
                  changes, conditions("ON", match));
  for (const auto& [condition, action] : matched) {
    merge += fmt::format("\nWHEN MATCHED AND {} THEN\n  {}", condition, hanging(action));
  }
  if (target.start) {
    // MERGE writes in no set order, and a unique index on the current rows refuses a new version
    // until the old one is closed. Apart, new versions also need no join.
    const WriteStep ending{merge, {close, amend}};
    if (target.carried.empty()) {
      return {ending, insert_step(target, tables.changes, {insert, follow}, false)};
    }
    return {ending, insert_step(target, tables.changes, {insert}, false),
            insert_step(target, tables.changes, {follow}, true)};
  }
  const std::vector<std::string> columns = inserted_columns(target);
  merge +=
      fmt::format("\nWHEN NOT MATCHED AND {} THEN INSERT {}{} VALUES {}",
                  has_action("c.", {insert}), tuple(quoted(dialect_, columns)),
                  insert_option(target.table, columns), tuple(quoted(dialect_, columns, "c.")));
  return {{merge, {insert, amend, remove}}};
}

}  // namespace drumlin

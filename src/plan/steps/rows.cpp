#include "plan/steps/rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace drumlin::plan {
namespace {

// Joins to each `_drumlin_row` the number of such rows in the table, as `_drumlin_count`.
std::string join_counts(const Writer& writer, const Table& table, std::string_view row) {
  return fmt::format(
      "JOIN (\n  SELECT {0} AS _drumlin_has, count(*) AS _drumlin_count\n  FROM {1} GROUP BY {0}\n"
      ") AS present ON _drumlin_has = _drumlin_row",
      row, writer.ddl.rows_of(table));
}

std::string numbered(std::string_view row) {
  return fmt::format(
      "{0} AS _drumlin_row,\n    row_number() OVER (PARTITION BY {0} ORDER BY {0}) AS _drumlin_nth",
      row);
}

}  // namespace

Names shared_columns(const Table& a, const Table& b, const Dialect& dialect,
                     std::span<const std::string> except) {
  Names names;
  for (const Column& column : a.columns) {
    const Column* other = dialect.find_column(b, column.name);
    const auto is_it = [&](const std::string& name) {
      return dialect.same_name(name, column.name);
    };
    // An engine may be unable to hash a type that Drumlin does not know.
    if (other != nullptr && other->type == column.type && column.type.kind != TypeKind::other &&
        column.generation != Generation::computed && std::ranges::none_of(except, is_it)) {
      names.push_back(column.name);
    }
  }
  return names;
}

Names key_within(const Table& table, Names columns) {
  const auto is_within = [&](const Names& key) {
    return !key.empty() && std::ranges::all_of(key, [&](const std::string& name) {
      return std::ranges::contains(columns, name);
    });
  };
  for (const UniqueKey& key : table.unique_keys) {
    if (key.predicate.empty() && is_within(key.columns)) return key.columns;
  }
  const Storage& storage = table.storage;
  const bool replaces = storage.engine.contains("Replacing") && !storage.sorts_indirectly;
  if (replaces && is_within(storage.sort_key)) return storage.sort_key;
  return columns;
}

Names quoted(std::span<const std::string> names, const Dialect& dialect) {
  Names sql;
  sql.reserve(names.size());
  for (const std::string& name : names) sql.push_back(dialect.quote(name));
  return sql;
}

std::string fingerprint(const Writer& writer, std::span<const std::string> values) {
  return writer.ddl.fingerprint(values.empty() ? "1" : fmt::to_string(fmt::join(values, ", ")));
}

std::string is_vacant(const Writer& writer, const Column& column) {
  const std::string value = writer.quote(column.name);
  const std::string blank = writer.ddl.blank(column);
  return blank == "NULL" ? value + " IS NULL"
                         : "NOT " + writer.ddl.differ(value, blank, column.type);
}

bool is_carried(const Writer& writer, const Column& column) {
  return column.generation != Generation::computed ||
         std::ranges::any_of(writer.site.attachments(""), [&](const Attachment& it) {
           return it.kind == "materialized" && it.name == column.name;
         });
}

Actions copy_values(const Writer& writer, const Transfer& transfer) {
  const Ddl& ddl = writer.ddl;
  const Table& table = writer.table;
  if (transfer.identity.empty() || !ddl.can_look_up(table)) return {};
  const std::string row = fingerprint(writer, quoted(transfer.identity, writer.dialect));
  const std::string select = fmt::format(
      "SELECT _drumlin_row, _drumlin_1 FROM (\n"
      "  SELECT {0} AS _drumlin_1, {1},\n"
      "    count(*) OVER (PARTITION BY {2}) AS _drumlin_alike,\n"
      "    count(*) OVER (PARTITION BY {2}, {3}) AS _drumlin_same,\n"
      "    CASE WHEN {4} THEN 1 ELSE 0 END AS _drumlin_wanted\n"
      "  FROM {5}\n) AS kept\n{6}\n"
      "WHERE _drumlin_nth = 1 AND _drumlin_wanted = 1\n"
      "  AND _drumlin_same = _drumlin_alike AND _drumlin_count <= _drumlin_alike",
      ddl.or_blank(transfer.value, transfer.column), numbered(row), row,
      ddl.fingerprint(transfer.value), transfer.wanted, writer.dialect.quote(transfer.source),
      join_counts(writer, table, row));
  return changes(ddl.update_from(
      table, {select, row, {transfer.column.name}, transfer.open, writer.scratch()}));
}

Actions insert_missing(const Writer& writer, const Table& table, const Rows& rows,
                       std::span<const std::string> identity) {
  Names aliases;
  Names items;
  for (const std::string& value : rows.values) {
    aliases.push_back(fmt::format("_drumlin_{}", aliases.size() + 1));
    items.push_back(fmt::format("{} AS {}", value, aliases.back()));
  }
  Names known_by;
  for (const std::string& name : identity) {
    known_by.push_back(
        rows.values.at(std::ranges::find(rows.columns, name) - rows.columns.begin()));
  }
  const std::string select = fmt::format(
      "SELECT {} FROM (\n  SELECT {},\n    {}\n  FROM {}\n  WHERE {}\n) AS kept\n"
      "LEFT {}\nWHERE _drumlin_nth > coalesce(_drumlin_count, 0)",
      fmt::join(aliases, ", "), fmt::join(items, ", "), numbered(fingerprint(writer, known_by)),
      rows.source, rows.wanted,
      join_counts(writer, table, fingerprint(writer, quoted(identity, writer.dialect))));
  const Ddl& ddl = writer.ddl;
  if (!ddl.abilities().mutations || !ddl.can_look_up(table) ||
      !std::ranges::contains(table.dependents, TableKind::materialized_view, &Dependent::kind)) {
    return {change(ddl.insert(table.name, rows.columns, select))};
  }
  // A view follows inserts, but not parts that are attached.
  const TableName parts = writer.scratch();
  return changes(std::array{
      ddl.drop_table(parts), ddl.copy_sample(table, parts, {}).front(),
      ddl.insert(parts, rows.columns, select),
      ddl.alter(table, table.name, "ATTACH PARTITION ALL FROM " + writer.dialect.quote(parts)),
      ddl.drop_table(parts)});
}

void move_rows_aside(Writer& writer, Step& step, const std::string& predicate) {
  const Ddl& ddl = writer.ddl;
  const Table& table = writer.table;
  step.aside = writer.new_copy("aside");
  Actions actions = writer.lock();
  actions.append_range(writer.check_no_cascade(predicate));
  // Without its engine, it shows the rows that a merge has yet to replace too.
  actions.push_back(
      change(ddl.copy_rows({.name = table.name, .columns = table.columns}, *step.aside, predicate),
             {{*step.aside}}));
  std::string copied = predicate;
  if (!step.atomic && ddl.can_look_up(table)) {
    // Nothing holds writers off, so a row may have arrived since the copy.
    const std::string row =
        fingerprint(writer, quoted(shared_columns(table, table, writer.dialect), writer.dialect));
    copied = fmt::format("({0}) AND {1} IN (SELECT {1} FROM {2})", predicate, row,
                         writer.dialect.quote(*step.aside));
  }
  actions.push_back(change(ddl.delete_rows(table, copied)));
  step.undo.insert_range(step.undo.begin(), actions);
  step.undone.push_back({*step.aside});
}

// Only an engine that can lock a table can also alter one in the transaction that deleted from it.
void clear_the_way(Writer& writer, const std::string& predicate, const std::string& rows,
                   const Fact& skip) {
  if (!writer.lock().empty()) {
    Step& step = writer.layout.steps.back();
    move_rows_aside(writer, step, predicate);
    step.undo.push_back(writer.drop_if_none(*step.aside, predicate));
    return;
  }
  Step step = writer.atomic_step("on a rollback, set aside the " + rows);
  move_rows_aside(writer, step, predicate);
  Action gone = writer.check(predicate, "migrate.cannot-undo", rows);
  gone.kind = Action::Kind::settle;
  step.undo.push_back(std::move(gone));
  step.undo = unless(skip, std::move(step.undo));
  step.undo.push_back(writer.drop_if_none(*step.aside, predicate));
  writer.add(std::move(step));
}

}  // namespace drumlin::plan

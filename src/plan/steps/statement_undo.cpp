// Taking back a user's own DDL that destroyed values, with the help of its backup.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "plan/steps/rows.h"
#include "schema/defaults.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

// What of a column a CREATE or an ADD can say again. A sequence may have gone with the column.
Column declarable(const Writer& writer, Column column) {
  if (writer.ddl.abilities().mutations) return column;
  if (column.generation != Generation::none || !has_constant_default(column)) {
    column = {column.name, column.type};
  }
  return column;
}

Rows rows_of_backup(const Writer& writer, const Table& table, const TableName& backup) {
  Rows rows{.source = writer.dialect.quote(backup)};
  for (const Column& column : table.columns) {
    if (is_carried(writer, column)) rows.columns.push_back(column.name);
  }
  rows.values = quoted(rows.columns, writer.dialect);
  return rows;
}

std::string if_exists(std::string sql) {
  for (const char* words :
       {"DROP CONSTRAINT ", "DROP INDEX ", "DROP VIEW ", "MATERIALIZED VIEW "}) {
    sql = replace_all(sql, words, fmt::format("{}IF EXISTS ", words));
  }
  return sql;
}

// NOT NULL and a primary key come back only if every row has a value by then.
void constrain_again(Writer& writer, const Column& column, std::span<const Attachment> attached) {
  const Ddl& ddl = writer.ddl;
  Step step = writer.atomic_step(fmt::format("on a rollback, give {} its rules back", column.name));
  const std::string nulls = writer.count(writer.quote(column.name) + " IS NULL");
  if (!column.nullable && !ddl.abilities().mutations) {
    step.undo = writer.alter(ddl.set_nullable(column));
    for (Action& action : step.undo) action.unless = nulls;
  }
  if (!column.expression.empty() && ddl.abilities().changes_defaults) {
    step.undo.append_range(writer.alter(ddl.set_expression(column)));
  }
  for (const Attachment& each : attached) {
    if (each.kind == "referrer" || each.kind == "cascade") continue;
    if (!each.drop.empty()) step.undo.insert(step.undo.begin(), change(if_exists(each.drop)));
    step.undo.push_back(
        {.sql = each.restore, .unless = each.restore.contains("PRIMARY KEY") ? nulls : ""});
  }
  if (step.undo.empty()) return;
  writer.detach(step, column.name, {}, true);
  writer.add(std::move(step));
}

}  // namespace

void bring_column_back(Writer& writer, const Column& dropped, const TableName& backup,
                       const Names& untouched) {
  const Ddl& ddl = writer.ddl;
  const Table& live = *writer.site.live;
  const Column column = declarable(writer, dropped);
  const bool by_trigger = ddl.abilities().following == Following::trigger;
  constrain_again(writer, column,
                  by_trigger ? writer.site.attachments(column.name) : std::vector<Attachment>{});

  // A default would pass for the value of a row that the backup no longer matches.
  Column added = column;
  if (!ddl.abilities().mutations) added.nullable = true;
  if (ddl.abilities().changes_defaults && added.generation == Generation::none) {
    added.expression.clear();
  }
  const auto place = std::ranges::find(live.columns, dropped.name, &Column::name);
  const bool follows =
      place != live.columns.begin() && std::ranges::contains(untouched, std::prev(place)->name);
  Step step{.title = fmt::format("on a rollback, fill {} from {}", column.name, backup.name)};
  step.undo =
      writer.alter(ddl.add_columns(std::span(&added, 1), follows ? std::prev(place)->name : ""),
                   writer.has(added.name));
  if (added.generation == Generation::none) {
    Transfer values{backup, key_within(live, untouched), added, writer.quote(column.name)};
    if (added.expression.empty()) values.open = is_vacant(writer, added);
    step.undo.append_range(copy_values(writer, values));
  }
  writer.add(std::move(step));
}

void bring_type_back(Writer& writer, const Column& before, const Type& type, bool computes,
                     const TableName& backup, const Names& untouched) {
  const Ddl& ddl = writer.ddl;
  Column after = before;
  after.type = type;
  Step narrow = writer.atomic_step(
      fmt::format("on a rollback, make {} {} again", before.name, ddl.type_of(before)));
  if (!computes && fits(before.type, type))
    return add_with_narrowing(writer, narrow, before, after);

  constrain_again(writer, {before.name, before.type, before.nullable}, {});
  const Transfer values{backup, key_within(*writer.site.live, untouched), before,
                        writer.quote(before.name)};
  writer.add({.title = fmt::format("on a rollback, fill {} from {}", before.name, backup.name),
              .undo = copy_values(writer, values)});

  // Nothing tells the values that the statement made from those written since, so all are kept.
  const std::string value = writer.quote(before.name);
  const std::string lost = ddl.is_lost(value, type, before.type);
  const std::string narrowed_value = ddl.convert_exactly(value, type, before.type);
  const Fact narrowed{writer.table.name, before.name, true, ddl.type_of(before)};
  narrow.aside = writer.new_copy("aside");
  narrow.undone = {narrowed};
  Actions actions = writer.lock();
  actions.push_back(change(ddl.copy_rows(writer.table, *narrow.aside, "1 = 1"), {{*narrow.aside}}));
  Column open = after;
  open.nullable = true;
  if (!ddl.abilities().mutations) {
    actions.append_range(writer.alter(ddl.set_nullable(open)));
    actions.back().unless = fmt::format(
        "SELECT CASE WHEN count(*) = 0 THEN 1 ELSE 0 END FROM {} WHERE {}", writer.name(), lost);
  } else if (before.nullable) {
    actions.append_range(writer.alter(ddl.set_nullable(open)));
    actions.push_back(writer.update(before.name, narrowed_value, "1 = 1"));
  } else {
    actions.push_back(writer.update(before.name, ddl.blank(before), value + " IS NULL OR " + lost));
  }
  actions.append_range(ddl.abilities().mutations && !before.nullable
                           ? writer.alter(ddl.set_nullable(before))
                           : writer.alter(ddl.retype(before, narrowed_value)));
  narrow.undo = unless(narrowed, std::move(actions));
  writer.detach(narrow, before.name, {"view"}, true);
  writer.add(std::move(narrow));
}

void bring_nullability_back(Writer& writer, const Column& before) {
  Step step = writer.atomic_step(fmt::format("on a rollback, {} NULL in {} again",
                                             before.nullable ? "allow" : "refuse", before.name));
  step.undo = writer.alter(writer.ddl.set_nullable(before));
  writer.detach(step, before.name, {}, true);
  writer.add(std::move(step));
  if (!before.nullable) clear_nulls(writer, before);
}

TableName bring_rows_back(Writer& writer, const TableName& backup) {
  const Table& table = writer.table;
  Step step = writer.atomic_step("on a rollback, take the rows from " + backup.name);
  move_rows_aside(writer, step, "1 = 1");
  step.undo.append_range(
      insert_missing(writer, table, rows_of_backup(writer, table, backup),
                     key_within(table, shared_columns(table, table, writer.dialect))));
  TableName aside = *step.aside;
  writer.add(std::move(step));
  return aside;
}

// The backup has only the rows, so the table is made anew from its description.
void bring_table_back(Writer& writer, Step& step, const TableName& backup) {
  const Ddl& ddl = writer.ddl;
  const Table& live = *writer.site.live;
  const Fact restored{backup, "", false};
  Table made = live;
  made.name = backup;
  if (ddl.can_look_up(live)) {
    made.name = writer.new_copy("rebuild");
    for (Column& column : made.columns) column = declarable(writer, column);
    std::erase_if(made.unique_keys, [](const UniqueKey& key) { return !key.predicate.empty(); });
    const Rows rows = rows_of_backup(writer, made, backup);
    const std::string select =
        fmt::format("SELECT {} FROM {}", writer.dialect.quote_list(rows.columns), rows.source);
    step.undo.append_range(unless(
        restored, changes(std::array{ddl.drop_table(made.name),
                                     ddl.create_rebuilt(live, made, writer.site.attachments("")),
                                     ddl.insert(made.name, rows.columns, select)})));
  }
  const size_t first = step.undo.size();
  set_table_aside(writer, step);
  step.undo[first].done.push_back(restored);
  if (made.name != backup) step.undo.push_back(change(ddl.drop_table(backup)));
  step.undo.push_back(change(ddl.rename_table(made.name, live.name), {{made.name, "", false}}));
}

}  // namespace drumlin::plan

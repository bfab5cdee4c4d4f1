// Changes that the engine makes to the table or column itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "plan/steps/rows.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

// A materialized view that selects * passes a new column on only once its target has that column
// and the view is given its query again. One that lists its columns is its owner's choice.
void pass_on_to_views(Writer& writer, std::span<const Column> columns) {
  for (const Dependent& view : writer.table.dependents) {
    if (!view.writes_to || !upper(view.query).starts_with("SELECT * FROM ")) continue;
    const Table target{.name = *view.writes_to,
                       .storage = {.cluster = writer.table.storage.cluster}};
    const auto alter = [&](const TableName& name, std::string_view clause) {
      return change(writer.ddl.alter(target, name, clause));
    };
    Step step{.title = fmt::format("pass the new columns through {} to {}", to_string(view.name),
                                   to_string(target.name)),
              .hazards = {"rows that pass through before this step lack the new values",
                          "a rollback leaves the new columns in " + to_string(target.name)}};
    for (const std::string& clause : writer.ddl.add_columns(columns, {})) {
      step.actions.push_back(alter(target.name, clause));
    }
    step.actions.push_back(alter(view.name, "MODIFY QUERY " + view.query));
    // The engine refuses to take away a column that a view selects.
    std::vector<std::string> names;
    for (const Column& column : writer.table.columns) names.push_back(column.name);
    names.resize(names.size() - columns.size());
    step.undo = {
        alter(view.name, fmt::format("MODIFY QUERY SELECT {}{}", writer.dialect.quote_list(names),
                                     view.query.substr(std::size("SELECT *") - 1)))};
    writer.add(std::move(step));
  }
}

// The undo of a widening, for an engine that cannot even shorten a column in place.
void narrow_by_copy(Writer& writer, Step& step, const Column& narrow, const Column& wide) {
  const Ddl& ddl = writer.ddl;
  Column moved = wide;
  moved.name = writer.free_name(wide.name, "__wide");
  const Column fresh{narrow.name, narrow.type};
  const Fact narrowed{writer.table.name, narrow.name, true, ddl.type_of(narrow)};
  step.undo.append_range(unless(
      narrowed, writer.alter(ddl.rename_column(wide.name, moved.name), writer.has(moved.name))));
  step.undo.append_range(writer.alter(ddl.add_columns(std::span(&fresh, 1), {})));
  step.undo.append_range(
      unless(writer.lacks(moved.name),
             {writer.update(narrow.name,
                            ddl.convert_exactly(writer.quote(moved.name), wide.type, narrow.type),
                            writer.quote(narrow.name) + " IS NULL")}));
  if (!narrow.nullable) step.undo.append_range(writer.alter(ddl.set_nullable(narrow)));
  writer.set_aside(step, std::span(&moved, 1), [&](const Column& column) {
    return ddl.is_lost(writer.quote(column.name), wide.type, narrow.type);
  });
}

// Rows whose value the narrow type cannot hold are copied, and then hold NULL.
void narrow_in_place(Writer& writer, Step& step, const Column& narrow, const Column& wide) {
  const Ddl& ddl = writer.ddl;
  const std::string value = writer.quote(wide.name);
  const std::string lost = ddl.is_lost(value, wide.type, narrow.type);
  const Fact narrowed{writer.table.name, narrow.name, true, ddl.type_of(narrow)};
  step.aside = writer.new_copy("aside");
  step.undone = {narrowed};
  Actions copy = writer.lock();
  copy.push_back(change(ddl.copy_rows(writer.table, *step.aside, lost), {{*step.aside}}));
  const std::string narrowed_value = ddl.convert_exactly(value, wide.type, narrow.type);
  if (!step.atomic && narrow.nullable) {
    // ClickHouse keeps a value underneath the NULL that replaces it, and a cast still trips on
    // that.
    copy.push_back(ddl.abilities().mutations ? writer.update(wide.name, narrowed_value, "1 = 1")
                                             : writer.update(wide.name, "NULL", lost));
  }
  step.undo.append_range(unless(narrowed, copy));
  step.undo.append_range(writer.alter(ddl.retype(narrow, narrowed_value), narrowed));
  step.undo.push_back(writer.drop_if_none(*step.aside, lost));
}

}  // namespace

void create_schema(Writer& writer) {
  if (writer.table.name.schema.empty()) return;
  writer.add({.title = "create the schema if it is missing",
              .actions = {{.sql = writer.ddl.create_schema(writer.table.name),
                           .unless = writer.ddl.count_schema(writer.table.name)}}});
}

void set_table_aside(Writer& writer, Step& step) {
  step.aside = writer.new_copy("aside");
  step.undo.push_back(change(writer.ddl.rename_table(writer.table.name, *step.aside),
                             {writer.lacks(""), {*step.aside}}));
  step.undo.push_back(writer.drop_if_none(*step.aside, "1 = 1"));
  if (!writer.ddl.abilities().masks) return;
  step.undo.push_back(change("DROP VIEW IF EXISTS " + writer.dialect.quote(writer.masking_view())));
}

void create_table(Writer& writer, const CreateTable& create) {
  writer.table = *table_after({}, writer.table.name, create, writer.dialect);
  Step step{.title = "create the table",
            .actions = {change(writer.ddl.create_table(writer.table), {writer.has("")})}};
  create_schema(writer);
  set_table_aside(writer, step);
  writer.add(std::move(step));
}

void add_columns(Writer& writer, std::span<const AddColumn> added) {
  const Ddl& ddl = writer.ddl;
  Step step = writer.atomic_step("add " + counted(std::ssize(added), "column"));
  std::vector<Column> columns;
  std::vector<Column> defined;
  Actions fills;
  for (const auto& [column, fill] : added) {
    columns.push_back(column);
    defined.push_back(column);
    if (fill.empty()) continue;
    // A default that lasts for one transaction fills the rows without rewriting them. Elsewhere
    // a default would stay for good, or be worked out anew at each read.
    if (step.atomic) {
      defined.back().expression = fill;
      fills.append_range(writer.alter(ddl.set_expression(column)));
    } else {
      fills.push_back(writer.update(column.name, fill, writer.quote(column.name) + " IS NULL"));
      step.rewrites = true;
    }
  }
  step.actions = writer.check_unclaimed(columns);
  if (step.rewrites) step.actions.append_range(writer.await_mutations());
  step.actions.append_range(writer.alter(ddl.add_columns(defined, {})));
  step.actions.append_range(writer.await_agreement(columns));
  step.actions.append_range(fills);
  step.done = {writer.has(columns.front().name)};
  writer.table.columns.append_range(columns);
  writer.set_aside(step, columns, [&](const Column& column) {
    return ddl.differ(writer.quote(column.name), ddl.blank(column), column.type);
  });
  writer.detach(step, columns.front().name, {}, true);
  writer.warn_of_new_column(step);
  for (const Dependent& view : writer.table.dependents) {
    if (view.kind != TableKind::materialized_view) continue;
    step.hazards.push_back(fmt::format("the materialized view {} has only the columns it selects",
                                       to_string(view.name)));
  }
  writer.add(std::move(step));
  pass_on_to_views(writer, columns);
}

void widen_in_place(Writer& writer, const WidenColumn& widen) {
  const Ddl& ddl = writer.ddl;
  const Column narrow = writer.column(widen.column.name);
  Column& wide = writer.column_to_edit(narrow.name);
  wide.type = widen.to;
  Step step = writer.atomic_step(fmt::format("widen {} to {}", wide.name, ddl.type_of(wide)));
  step.rewrites = ddl.widening(narrow.type, wide.type) == Widening::rewrite;
  step.done = {{writer.table.name, wide.name, true, ddl.type_of(wide)}};
  // An engine's own cast from a decimal to a float is not always the nearest one.
  if (!fits(narrow.type, wide.type) || wide.type.kind == TypeKind::floating) {
    step.actions = unless(step.done.front(), {writer.check_converts(narrow, wide.type)});
  }
  step.actions.append_range(writer.await_mutations());
  step.actions.append_range(writer.alter(ddl.retype(wide, {})));
  step.actions.append_range(writer.await_agreement(std::span(&wide, 1)));

  if (!step.atomic) writer.warn_of_readers(step);
  add_with_narrowing(writer, std::move(step), narrow, wide);
}

void add_with_narrowing(Writer& writer, Step step, const Column& narrow, const Column& wide) {
  const Ddl& ddl = writer.ddl;
  if (ddl.abilities().changes_defaults || narrow.type.kind != TypeKind::text) {
    narrow_in_place(writer, step, narrow, wide);
  } else if (std::ranges::contains(writer.table.storage.sort_key, wide.name)) {
    step.irreversible = "the engine can neither shorten nor replace a clustering column";
  } else {
    narrow_by_copy(writer, step, narrow, wide);
  }
  const bool undo_only = step.actions.empty();
  if (!undo_only) writer.renew_triggers(step, narrow, wide);
  writer.detach(step, wide.name, {"view"}, undo_only);
  writer.add(std::move(step));
  if (narrow.nullable) return;
  clear_the_way(writer, ddl.is_lost(writer.quote(wide.name), wide.type, narrow.type),
                fmt::format("rows whose {} does not fit {}", wide.name, ddl.type_of(narrow)),
                writer.lacks(wide.name));
}

void clear_nulls(Writer& writer, const Column& column) {
  clear_the_way(writer, writer.quote(column.name) + " IS NULL", "rows with NULL in " + column.name,
                writer.lacks(column.name));
}

void allow_null(Writer& writer, const AllowNull& allow) {
  const Column required = writer.column(allow.column.name);
  if (required.nullable) return;
  Column& relaxed = writer.column_to_edit(required.name);
  relaxed.nullable = true;
  Step step = writer.atomic_step("allow NULL in " + relaxed.name);
  step.rewrites = writer.ddl.abilities().mutations;
  step.actions = writer.await_mutations();
  step.actions.append_range(writer.alter(writer.ddl.set_nullable(relaxed)));
  step.actions.append_range(writer.await_agreement(std::span(&relaxed, 1)));
  step.undo = writer.alter(writer.ddl.set_nullable(required));
  step.hazards.push_back(fmt::format("readers of {} may now meet NULL", relaxed.name));
  writer.detach(step, relaxed.name, {});
  writer.add(std::move(step));
  clear_nulls(writer, required);
}

void rename_in_place(Writer& writer, const RenameColumn& rename) {
  const std::string& from = rename.column.name;
  Step step = writer.atomic_step(fmt::format("rename {} to {}", from, rename.to));
  step.done = {writer.has(rename.to)};
  step.undone = {writer.has(from)};
  step.actions = writer.alter(writer.ddl.rename_column(from, rename.to), step.done.front());
  step.undo = writer.alter(writer.ddl.rename_column(rename.to, from), step.undone.front());
  step.hazards.push_back(fmt::format(
      "{} has a key, an index or a default, so it is not kept: whoever uses that name will fail",
      from));
  writer.warn_of_readers(step);
  Column renamed = writer.column(from);
  renamed.name = rename.to;
  writer.renew_triggers(step, writer.column(from), renamed);
  writer.detach(step, from, {});
  for (Action& action : step.actions) {
    if (action.kind != Action::Kind::attached) continue;
    action.sql = writer.ddl.with_column_renamed(action.sql, from, rename.to);
  }
  // The indexes that a rollback would find have the new name in them; those stored have the old.
  step.detached_kinds.clear();
  writer.table = *table_after(writer.table, writer.table.name, rename, writer.dialect);
  writer.add(std::move(step));
}

void drop_unique_key(Writer& writer, const UniqueKey& key) {
  const std::string columns = writer.dialect.quote_list(key.columns);
  Step step = writer.atomic_step(fmt::format("drop the unique key on ({})", columns));
  step.undo = {{.kind = Action::Kind::check,
                .sql = fmt::format("SELECT count(*) FROM (SELECT 1 AS one FROM {} GROUP BY {} "
                                   "HAVING count(*) > 1) AS repeated",
                                   writer.name(), columns),
                .code = "migrate.cannot-undo",
                .problem = "keys that now have several rows"}};
  const std::vector<Attachment> attached = writer.site.attachments(key.columns.at(0));
  const auto found = std::ranges::find(attached, key.name, &Attachment::name);
  const std::string name = writer.quote(key.name);
  const std::string drop_index =
      "DROP INDEX IF EXISTS " + writer.dialect.quote(sibling(writer.table.name, key.name));
  step.actions = found != attached.end() && found->kind == "index"
                     ? Actions{change(drop_index)}
                     : writer.alter("DROP CONSTRAINT IF EXISTS " + name);
  // Dropping first makes the undo safe to run twice.
  step.undo.append_range(step.actions);
  step.undo.append_range(
      found != attached.end()
          ? Actions{change(found->restore)}
          : writer.alter(fmt::format("ADD CONSTRAINT {} {} ({})", name,
                                     key.primary ? "PRIMARY KEY" : "UNIQUE", columns)));
  step.hazards.emplace_back("writers that rely on the key, as with ON CONFLICT, will fail");
  writer.add(std::move(step));
}

}  // namespace drumlin::plan

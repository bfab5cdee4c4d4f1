// A user's own DDL: a copy of what it would destroy, the statement as written, and an undo.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "plan/steps/rows.h"

namespace drumlin::plan {
namespace {

bool destroys_values(const Effect& effect) {
  return effect.kind == Effect::Kind::replace_table || effect.kind == Effect::Kind::drop_column ||
         effect.kind == Effect::Kind::retype_column || effect.kind == Effect::Kind::drop_table ||
         effect.kind == Effect::Kind::truncate;
}

// What shows that the statement has run, where the catalogue can tell.
std::optional<Fact> sign_of(const Writer& writer, const Effect& effect) {
  switch (effect.kind) {
    case Effect::Kind::create_table:
    case Effect::Kind::create_view: return writer.has("");
    case Effect::Kind::add_column: return writer.has(effect.column);
    case Effect::Kind::drop_column:
    case Effect::Kind::rename_column: return writer.lacks(effect.column);
    case Effect::Kind::rename_table:
    case Effect::Kind::drop_table: return writer.lacks("");
    case Effect::Kind::retype_column: {
      // Run twice, it might compute its values twice.
      const Column* column = writer.dialect.find_column(writer.table, effect.column);
      if (column == nullptr || column->type == effect.type) return std::nullopt;
      const Column after{column->name, effect.type, column->nullable};
      return Fact{writer.table.name, column->name, true, writer.ddl.type_of(after)};
    }
    case Effect::Kind::replace_table:
    case Effect::Kind::replace_view:
    case Effect::Kind::truncate:
    case Effect::Kind::other: return std::nullopt;
  }
  return std::nullopt;
}

void undo_view(const Writer& writer, Step& step) {
  const std::optional<Table>& live = writer.site.live;
  step.undo.push_back(change("DROP VIEW IF EXISTS " + writer.name()));
  if (!live) return;
  step.undo.back() =
      change(fmt::format("CREATE OR REPLACE VIEW {} AS\n{}", writer.name(), live->query));
}

void undo(Writer& writer, Step& step, const Effect& effect,
          const std::optional<TableName>& backup) {
  const Ddl& ddl = writer.ddl;
  const TableName& name = writer.table.name;
  const std::optional<Table>& live = writer.site.live;
  switch (effect.kind) {
    case Effect::Kind::create_view:
    case Effect::Kind::replace_view: undo_view(writer, step); break;
    case Effect::Kind::create_table:
    case Effect::Kind::replace_table:
    case Effect::Kind::drop_table:
      if (live && live->kind == TableKind::view) return undo_view(writer, step);
      backup ? bring_table_back(writer, step, *backup) : set_table_aside(writer, step);
      break;
    case Effect::Kind::add_column: {
      // Too little is known of the column to give it the expression that would mask it.
      const Column column{effect.column, effect.type};
      writer.set_aside(
          step, std::span(&column, 1),
          [&](const Column& it) { return writer.quote(it.name) + " IS NOT NULL"; }, false);
      break;
    }
    case Effect::Kind::rename_column:
      step.undo.append_range(writer.alter(ddl.rename_column(effect.new_name, effect.column),
                                          writer.has(effect.column)));
      break;
    case Effect::Kind::rename_table:
      step.undo.push_back(
          change(ddl.rename_table(sibling(name, effect.new_name), name), {writer.has("")}));
      break;
    case Effect::Kind::drop_column:
    case Effect::Kind::retype_column:
    case Effect::Kind::truncate:
    case Effect::Kind::other: break;
  }
}

// Why the effects that undo() leaves to later steps cannot be taken back. Empty if they can.
std::string obstacle_to_undo(const Writer& writer, const Statement& statement, bool backed_up) {
  constexpr const char* unknown = "Drumlin does not know how to take the statement back";
  if (statement.effects.empty()) return unknown;
  for (const Effect& effect : statement.effects) {
    if (effect.kind == Effect::Kind::other && !statement.only_columns) return unknown;
    if (effect.kind == Effect::Kind::retype_column && !effect.type.known()) return unknown;
    if (destroys_values(effect) && writer.site.live && !backed_up &&
        writer.site.live->kind != TableKind::view) {
      return "no backup is made for a statement that a model runs every time, or for a view";
    }
    const auto clashes = [&](const Effect& it) {
      return &it != &effect &&
             (it.column == effect.column || it.new_name == effect.column ||
              it.kind == Effect::Kind::rename_table) &&
             it.kind != Effect::Kind::retype_column && it.kind != Effect::Kind::other;
    };
    const bool later = effect.kind == Effect::Kind::drop_column ||
                       effect.kind == Effect::Kind::retype_column ||
                       (effect.kind == Effect::Kind::other && !effect.column.empty());
    if (later && std::ranges::any_of(statement.effects, clashes)) return unknown;
  }
  return {};
}

// A sequence that started over would hand out the numbers of the rows that return.
Actions resume_numbering(const Writer& writer) {
  Actions actions;
  for (const Attachment& each : writer.site.attachments("")) {
    if (each.kind == "numbering") actions.push_back(change(each.restore));
  }
  return actions;
}

// Steps after the statement's own, so that their undo runs only if it did.
void add_ways_back(Writer& writer, const Statement& statement,
                   const std::optional<TableName>& backup) {
  const Table& live = *writer.site.live;
  const size_t own_step = writer.layout.steps.size() - 1;
  Names touched;
  for (const Effect& effect : statement.effects) touched.push_back(effect.column);
  const Names untouched = shared_columns(live, live, writer.dialect, touched);
  const bool computes = std::ranges::contains(statement.effects, Effect{});
  for (const Effect& effect : statement.effects) {
    const Column* column = writer.dialect.find_column(live, effect.column);
    if (effect.kind == Effect::Kind::truncate && backup) {
      const TableName aside = bring_rows_back(writer, *backup);
      Actions& last = writer.layout.steps[own_step].undo;
      last.push_back(writer.drop_if_none(aside, "1 = 1"));
      if (upper(statement.text).contains("RESTART")) last.append_range(resume_numbering(writer));
    } else if (column != nullptr && effect.kind == Effect::Kind::other) {
      bring_nullability_back(writer, *column);
    } else if (column != nullptr && effect.kind == Effect::Kind::drop_column && backup) {
      bring_column_back(writer, *column, *backup, untouched);
    } else if (column != nullptr && effect.kind == Effect::Kind::retype_column && backup) {
      bring_type_back(writer, *column, effect.type, computes, *backup, untouched);
    }
  }
}

// With IF EXISTS and IF NOT EXISTS, a part of a statement may do nothing, and has nothing to undo.
Statement without_idle_effects(const Writer& writer, Statement statement) {
  const std::optional<Table>& live = writer.site.live;
  if (!live) return statement;
  const std::vector<Effect> all = std::exchange(statement.effects, {});
  for (const Effect& effect : all) {
    const auto meets_it = [&](const Effect& it) {
      return &it != &effect && it.kind != Effect::Kind::retype_column &&
             it.kind != Effect::Kind::other &&
             (it.column == effect.column || it.new_name == effect.column);
    };
    const bool is_there = writer.dialect.find_column(*live, effect.column) != nullptr;
    const bool idle =
        effect.kind == (is_there ? Effect::Kind::add_column : Effect::Kind::drop_column);
    if (!idle || std::ranges::any_of(all, meets_it)) statement.effects.push_back(effect);
  }
  return statement;
}

// An undo that matches rows may leave values that found none, and then the backup stays.
TableName back_up(Writer& writer, const Statement& statement) {
  const Table& live = *writer.site.live;
  TableName backup = writer.new_copy("backup");
  Action drop = change(writer.ddl.drop_table(backup), {{backup, "", false}});
  if (std::ranges::any_of(statement.effects, [](const Effect& effect) {
        return effect.kind == Effect::Kind::drop_column ||
               effect.kind == Effect::Kind::retype_column || effect.kind == Effect::Kind::truncate;
      })) {
    Names compared = shared_columns(live, live, writer.dialect);
    for (const Effect& effect : statement.effects) {
      const Column* column = writer.dialect.find_column(live, effect.column);
      if (column != nullptr && column->type.kind == TypeKind::other) {
        compared.push_back(column->name);
      }
    }
    drop.unless = fmt::format(
        "SELECT count(*) FROM (SELECT {0} AS found FROM {1} EXCEPT SELECT {0} FROM {2}) AS missing",
        fingerprint(writer, quoted(compared, writer.dialect)), writer.dialect.quote(backup),
        writer.name());
  }
  // No update can give these values back.
  const bool stays = std::ranges::any_of(live.columns, [&](const Column& column) {
    return column.generation == Generation::computed && is_carried(writer, column) &&
           std::ranges::contains(statement.effects, column.name, &Effect::column);
  });
  writer.add({.title = "keep the table's rows in " + backup.name,
              .actions = {change(writer.ddl.copy_rows(live, backup, "1 = 1"), {{backup}})},
              .undo = stays ? Actions{} : Actions{std::move(drop)},
              .hazards = {"the copy has the rows, but not the table's keys or grants"},
              .bytes = live.bytes.value_or(0)});
  return backup;
}

void run_effects(Writer& writer, const Statement& statement) {
  const std::optional<Table>& live = writer.site.live;
  std::optional<TableName> backup;
  if (writer.site.back_up && live && live->kind == TableKind::table &&
      std::ranges::any_of(statement.effects, destroys_values)) {
    backup = back_up(writer, statement);
  }

  Step step{.title = "run the statement", .actions = {change(statement.text)}};
  step.irreversible = obstacle_to_undo(writer, statement, backup.has_value());
  for (const Effect& effect : std::views::reverse(statement.effects)) {
    if (const auto sign = sign_of(writer, effect)) step.actions.back().done.push_back(*sign);
    if (step.irreversible.empty()) undo(writer, step, effect, backup);
    step.rewrites |= effect.kind == Effect::Kind::retype_column;
    if (effect.kind == Effect::Kind::add_column) writer.warn_of_new_column(step);
  }
  const bool reversible = step.irreversible.empty();
  if (!reversible && backup)
    step.irreversible = "the rows as they were are in " + to_string(*backup);
  const bool creates = std::ranges::any_of(statement.effects, [](const Effect& effect) {
    return effect.kind <= Effect::Kind::replace_view;
  });
  if (!live && creates) create_schema(writer);
  writer.warn_of_readers(step);
  writer.add(std::move(step));
  if (reversible && live) add_ways_back(writer, statement, backup);
}

}  // namespace

void run_statement(Writer& writer, const Statement& statement) {
  run_effects(writer, without_idle_effects(writer, statement));
  if (auto after = table_after(writer.site.live, writer.table.name, statement, writer.dialect)) {
    writer.table = std::move(*after);
  }
}

}  // namespace drumlin::plan

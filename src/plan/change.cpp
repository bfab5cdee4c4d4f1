#include "plan/change.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/overloaded.h"
#include "base/text.h"
#include "dialect/ddl.h"
#include "dialect/types.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

using enum ChangeClass;

std::string spelled(Column column, const Type& type, const Dialect& dialect) {
  column.type = type;
  return dialect.ddl().type_of(column);
}

Change describe_effect(const Effect& effect, const std::optional<Table>& live,
                       const Dialect& dialect) {
  constexpr std::array kinds{"create_table", "replace_table", "create_view",   "replace_view",
                             "add_column",   "drop_column",   "rename_column", "retype_column",
                             "rename_table", "drop_table",    "truncate",      "other"};
  Change change{.kind = kinds.at(static_cast<size_t>(effect.kind)),
                .change_class = breaking,
                .column = effect.column,
                .to = effect.new_name};
  const Column* column = live ? dialect.find_column(*live, effect.column) : nullptr;
  using enum Effect::Kind;
  switch (effect.kind) {
    case create_table:
    case create_view: change.change_class = additive; break;
    case replace_table:
    case replace_view: change.change_class = live ? breaking : additive; break;
    case add_column:
      change.change_class = additive;
      change.to = dialect.types().name(effect.type);
      break;
    case retype_column:
      change.to = dialect.types().name(effect.type);
      if (column) change.from = dialect.types().name(column->type);
      if (column && fits(column->type, effect.type)) change.change_class = widening;
      break;
    case rename_column: change.from = effect.column; break;
    case drop_column:
    case rename_table:
    case drop_table:
    case truncate: break;
    case other: change.change_class = complex; break;
  }
  return change;
}

void edit_column(std::optional<Table>& table, std::string_view name, const Dialect& dialect,
                 const std::function<void(Column&)>& edit) {
  if (!table) return;
  for (Column& column : table->columns) {
    if (dialect.same_name(column.name, name)) edit(column);
  }
}

void drop(std::optional<Table>& table, std::string_view name, const Dialect& dialect) {
  if (!table) return;
  std::erase_if(table->columns,
                [&](const Column& column) { return dialect.same_name(column.name, name); });
}

void take_effect(std::optional<Table>& table, const Effect& effect, const Dialect& dialect) {
  using enum Effect::Kind;
  switch (effect.kind) {
    case add_column:
      if (table) table->columns.push_back({.name = effect.column, .type = effect.type});
      break;
    case drop_column: drop(table, effect.column, dialect); break;
    case rename_column:
      edit_column(table, effect.column, dialect, [&](Column& it) { it.name = effect.new_name; });
      break;
    case retype_column:
      edit_column(table, effect.column, dialect, [&](Column& it) { it.type = effect.type; });
      break;
    // Only whoever analysed the statement knows the columns of what it makes.
    case create_table:
    case replace_table:
    case create_view:
    case replace_view:
    case rename_table:
    case drop_table: table.reset(); break;
    case truncate:
    case other: break;
  }
}

// A ReplacingMergeTree keeps its sorting key unique, so its name stands for that key.
bool is_engine(const UniqueKey& key, const Table& table) {
  return !key.name.empty() && key.name == table.storage.engine;
}

void drop_key(Table& table, const UniqueKey& key) {
  std::erase(table.unique_keys, key);
  if (!is_engine(key, table)) return;
  table.storage.engine = "MergeTree";
  table.storage.engine_arguments.clear();
}

}  // namespace

std::string_view to_string(ChangeClass change_class) {
  return std::array{"additive", "widening", "breaking", "complex"}.at(
      static_cast<size_t>(change_class));
}

std::vector<Change> describe(const Gap& gap, const std::optional<Table>& live,
                             const Dialect& dialect) {
  using Changes = std::vector<Change>;
  const Ddl& ddl = dialect.ddl();
  const auto retyped = [&](const char* kind, ChangeClass usual, const Column& from,
                           const Type& to) {
    const bool nested = from.type.is_nested() || to.is_nested();
    return Changes{
        {kind, nested ? complex : usual, from.name, ddl.type_of(from), spelled(from, to, dialect)}};
  };
  Changes changes = std::visit(
      Overloaded{
          [&](const CreateTable&) { return Changes{{"create_table", additive}}; },
          [&](const AddColumn& it) {
            return Changes{{"add_column", additive, it.column.name, "", ddl.type_of(it.column)}};
          },
          [&](const WidenColumn& it) {
            return retyped("widen_column", widening, it.column, it.to);
          },
          [&](const ConvertColumn& it) {
            return retyped("convert_column", breaking, it.column, it.to);
          },
          [&](const AllowNull& it) {
            return Changes{{"allow_null", breaking, it.column.name, "NOT NULL", "NULL"}};
          },
          [&](const RenameColumn& it) {
            return Changes{{"rename_column", breaking, it.column.name, it.column.name, it.to}};
          },
          [&](const DropUniqueKey& it) {
            if (live && is_engine(it.key, *live)) {
              return Changes{{"drop_unique_key", breaking, "", it.key.name, "MergeTree"}};
            }
            const std::string key =
                fmt::format("{} ({})", it.key.primary ? "PRIMARY KEY" : "UNIQUE",
                            fmt::join(it.key.columns, ", "));
            return Changes{{"drop_unique_key", breaking, "", key}};
          },
          [&](const RetireColumn& it) { return Changes{{"drop_column", breaking, it.kept.name}}; },
          [&](const Statement& it) {
            Changes all;
            for (const Effect& each : it.effects)
              all.push_back(describe_effect(each, live, dialect));
            if (all.empty()) all.push_back({"other", complex});
            return all;
          },
          [&](const CloseKeys& it) {
            return Changes{{"close_keys", breaking, "", std::to_string(it.current),
                            std::to_string(it.current - it.closing)}};
          },
          [&](const JoinColumns& it) {
            return Changes{{"rename_column", breaking, it.from.name, it.from.name, it.to.name}};
          },
          [&](const Notice& it) {
            const Suspicion& seen = it.suspicion;
            if (seen.kind == Suspicion::Kind::removal) {
              return Changes{{"remove_field", breaking, seen.column}};
            }
            return Changes{{"change_nested", complex, seen.column, "", seen.to}};
          },
          [&](const Obstacle& it) {
            return Changes{{.kind = "blocked", .column = it.column, .code = it.code}};
          },
      },
      gap.edit);
  for (Change& change : changes) change.reason = gap.reason;
  return changes;
}

std::optional<Table> table_after(std::optional<Table> table, const TableName& name,
                                 const Edit& edit, const Dialect& dialect) {
  const auto retype = [&](const Column& column, const Type& to) {
    edit_column(table, column.name, dialect, [&](Column& it) { it.type = to; });
  };
  std::visit(
      Overloaded{
          [&](const CreateTable& it) {
            table = Table{.name = name, .columns = it.columns, .storage = it.storage, .rows = 0};
          },
          [&](const AddColumn& it) { table->columns.push_back(it.column); },
          [&](const WidenColumn& it) { retype(it.column, it.to); },
          [&](const ConvertColumn& it) { retype(it.column, it.to); },
          [&](const AllowNull& it) {
            edit_column(table, it.column.name, dialect, [](Column& it) { it.nullable = true; });
          },
          [&](const RenameColumn& it) {
            edit_column(table, it.column.name, dialect, [&](Column& old) { old.name = it.to; });
            std::ranges::replace(table->storage.sort_key, it.column.name, it.to);
            std::ranges::replace(table->storage.partition_key, it.column.name, it.to);
          },
          [&](const DropUniqueKey& it) { drop_key(*table, it.key); },
          [&](const RetireColumn& it) { drop(table, it.kept.name, dialect); },
          [&](const Statement& it) {
            for (const Effect& effect : it.effects) take_effect(table, effect, dialect);
          },
          [](const CloseKeys&) {},
          [](const JoinColumns&) {},
          [](const Notice&) {},
          [](const Obstacle&) {},
      },
      edit);
  return table;
}

std::string in_words(const Change& change) {
  std::string text =
      fmt::format("{}: {}", to_string(change.change_class), replace_all(change.kind, "_", " "));
  if (!change.column.empty()) text += " " + change.column;
  if (!change.from.empty()) text += " " + change.from + (change.to.empty() ? "" : " ->");
  return change.to.empty() ? text : text + " " + change.to;
}

}  // namespace drumlin::plan

#include "feed/unfolding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "dialect/ddl.h"
#include "dialect/json_paths.h"
#include "feed/column_names.h"

namespace drumlin::feed {
namespace {

/// Postgres allows 1,600.
constexpr size_t most_columns = 1550;

// A member that is only ever an object shows through its own members. Arrays stay whole.
bool is_leaf(const PathHabit& path) {
  const auto is_open = [](const std::string& step) {
    return step == element_step || step == any_step || step.contains('\0');
  };
  return !path.steps.empty() && std::ranges::none_of(path.steps, is_open) &&
         path.kinds != std::vector<std::string>{"object"};
}

class Unfolder {
 public:
  Unfolder(const Dialect& dialect, const Target& target, const FieldColumns& fields,
           const Habits& habits)
      : dialect_(dialect), target_(target), fields_(fields), habits_(habits) {}

  Unfolded make(const std::set<std::string>& removed) && {
    add_stored(removed);
    std::vector<std::string> taken = names_;
    for (const std::string& name : std::views::keys(habits_.unfolding.computed))
      taken.push_back(dialect_.own_name(name));
    ColumnNames names(dialect_, target_.table->columns, taken);
    for (const auto& [field, habit] : habits_.fields) add_inner(field, habit, names, removed);

    std::map<std::string, std::string> computed;
    for (const auto& [name, expression] : habits_.unfolding.computed) {
      computed[dialect_.own_name(name)] = expression;
      if (!std::ranges::contains(names_, dialect_.own_name(name)))
        names_.push_back(dialect_.own_name(name));
    }
    const std::vector<std::string>& before = habits_.unfolding.columns;
    std::ranges::stable_sort(names_, {}, [&](const std::string& name) {
      return std::ranges::find(before, name) - before.begin();
    });
    std::vector<std::string> shown;
    shown.reserve(names_.size());
    for (const std::string& name : names_) {
      shown.push_back(computed.contains(name)
                          ? fmt::format("({}) AS {}", computed.at(name), dialect_.quote(name))
                          : dialect_.quote(name));
    }
    return {fmt::format("SELECT\n  {}\nFROM (\n  SELECT\n    {}\n  FROM {}\n) AS unfolded",
                        fmt::join(shown, ",\n  "), fmt::join(items_, ",\n    "),
                        dialect_.ddl().rows_of(*target_.table)),
            std::move(names_)};
  }

 private:
  void add(std::string name, const std::string& value) {
    if (names_.size() == most_columns) return;
    const std::string quoted = dialect_.quote(name);
    items_.push_back(value == quoted ? value : fmt::format("{} AS {}", value, quoted));
    names_.push_back(std::move(name));
  }

  // A renamed field shows its values under both names.
  void add_stored(const std::set<std::string>& removed) {
    std::map<std::string, std::string> old_names;
    for (const auto& [name, holder] : target_.renamed) {
      if (fields_.contains(name) && target_.by_field.contains(holder))
        old_names[fields_.at(name).column] = fields_.at(holder).column;
    }
    for (const Column& column : target_.table->columns) {
      const std::string name = lower(column.name);
      if (name.starts_with("_drumlin_batch") || name.ends_with("__old") ||
          name.contains("__masked_") || removed.contains(column.name) ||
          old_names.contains(column.name)) {
        continue;
      }
      add(column.name, dialect_.quote(column.name));
    }
    for (const auto& [name, holder] : old_names) add(name, dialect_.quote(holder));
  }

  void add_inner(const std::string& field, const Habit& habit, ColumnNames& names,
                 const std::set<std::string>& removed) {
    const auto live = target_.by_field.find(field);
    if (habit.parked && target_.extra && !field.contains('\0')) {
      const bool has_column =
          fields_.contains(field) && dialect_.find_column(*target_.table, fields_.at(field).column);
      add(names.take_new(has_column ? field + "__parked" : field),
          json_text_at(dialect_, target_.extra->column.name, {&field, 1}));
    }
    if (live == target_.by_field.end()) return;
    const Destination& destination = target_.destinations[live->second];
    if (destination.rules.text_use != TextUse::json || removed.contains(destination.column.name))
      return;
    for (const PathHabit& path : std::views::values(habit.paths)) {
      if (!is_leaf(path)) continue;
      add(names.take_new(fmt::format("{}__{}", field, fmt::join(path.steps, "__"))),
          json_text_at(dialect_, destination.column.name, path.steps));
    }
  }

  const Dialect& dialect_;
  const Target& target_;
  const FieldColumns& fields_;
  const Habits& habits_;
  /// The inner query's columns.
  std::vector<std::string> names_;
  std::vector<std::string> items_;
};

}  // namespace

Unfolded unfold(const Dialect& dialect, const Target& target, const FieldColumns& fields,
                const Habits& habits, const std::set<std::string>& removed) {
  return Unfolder(dialect, target, fields, habits).make(removed);
}

}  // namespace drumlin::feed

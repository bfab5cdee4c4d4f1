#include "feed/drift/nested_drift.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "feed/nested.h"

namespace drumlin::feed {
namespace {

constexpr size_t sampled_records = 256;
constexpr size_t sampled_bytes = size_t{1} << 20;
constexpr size_t most_paths = 200;
constexpr size_t most_steps = 8;
constexpr size_t longest_key = 60;
/// The fewest values that have a member, and then lack it, before it counts as removed.
constexpr int64_t least_nested_run = 10;

// Ids, addresses and dates that serve as keys are values, which no plan may show.
bool is_data(std::string_view key) {
  return key.size() > longest_key || key.contains('@') ||
         3 * std::ranges::count_if(key, is_digit) > std::ssize(key) + 1 ||
         std::ranges::all_of(key, is_digit);
}

std::string name_of(std::span<const std::string> steps) {
  std::string name;
  for (const std::string& step : steps) {
    if (!name.empty() && step != element_step) name += '.';
    name += step.contains('.') ? '"' + step + '"' : step;
  }
  return name;
}

std::string_view kind_of(const Inner& value) {
  if (value.json.starts_with('[')) return "array";
  return std::array{"", "boolean", "number", "text", "object"}.at(static_cast<size_t>(value.kind));
}

// One field through one batch.
class Follower {
 public:
  explicit Follower(Habit& habit) : habit_(habit), known_(habit.sampled) {
    for (const auto& [name, path] : habit.paths) {
      if (!path.steps.empty()) filled_.insert(parent_of(path));
    }
  }

  void add(std::string_view json) {
    ++habit_.sampled;
    visit({.kind = ValueKind::nested, .json = json});
  }

  std::vector<std::string> changes() && {
    for (auto& [name, path] : habit_.paths) {
      if (path.steps.empty() || path.missed || is_open(path)) continue;
      const Presence& parent = habit_.paths.at(parent_of(path)).seen;
      path.missed = path.seen.count >= least_nested_run && path.seen.count == path.seen.span() &&
                    parent.count == parent.span() &&
                    parent.last - path.seen.last >= least_nested_run;
      if (path.missed) changes_.push_back(name + " removed");
    }
    return std::move(changes_);
  }

 private:
  static std::string parent_of(const PathHabit& path) {
    return name_of(std::span(path.steps).first(path.steps.size() - 1));
  }

  // Elements, and members under keys that are data, come and go.
  static bool is_open(const PathHabit& path) {
    return path.steps.back() == element_step || path.steps.back() == any_step;
  }

  void visit(const Inner& value) {
    const std::string name = name_of(steps_);
    if (habit_.paths.size() >= most_paths && !habit_.paths.contains(name)) return;
    const auto [found, added] = habit_.paths.try_emplace(name, PathHabit{.steps = steps_});
    PathHabit& path = found->second;
    if (added && !steps_.empty() && filled_.contains(parent_of(path))) {
      changes_.push_back(name + " added");
    }
    if (path.seen.last != habit_.sampled) path.seen.add(habit_.sampled);
    const std::string_view kind = kind_of(value);
    if (!kind.empty() && !std::ranges::contains(path.kinds, kind)) {
      if (!path.kinds.empty() && path.seen.first <= known_) {
        changes_.push_back(fmt::format("{} {} -> {}", name.empty() ? "the value:" : name + ":",
                                       fmt::join(path.kinds, " or "), kind));
      }
      path.kinds.emplace_back(kind);
    }
    if (value.kind != ValueKind::nested || steps_.size() == most_steps) return;
    for (const Inner& inner : inside(value.json).value_or(std::vector<Inner>())) {
      if (kind == "array") {
        steps_.emplace_back(element_step);
      } else {
        steps_.emplace_back(is_data(inner.name) ? any_step : inner.name);
      }
      visit(inner);
      steps_.pop_back();
    }
  }

  Habit& habit_;
  /// The values that were sampled before this batch, and the paths that held something then.
  int64_t known_;
  std::set<std::string> filled_;
  std::vector<std::string> steps_;
  std::vector<std::string> changes_;
};

}  // namespace

std::map<std::string, std::vector<std::string>> follow_nested(Habits& habits,
                                                              const Records& records,
                                                              std::span<const Record> part,
                                                              const Target& target) {
  std::map<uint32_t, Follower> followers;
  size_t bytes = 0;
  const size_t count = std::min(part.size(), sampled_records);
  for (size_t taken = 0; taken < count; ++taken) {
    // Large values thin the sample out evenly, and the last record is always in it.
    if (taken + 1 < count && bytes > sampled_bytes * taken / count) continue;
    for (const Entry& entry : records.entries_of(part[((taken + 1) * part.size() / count) - 1])) {
      const std::string& field = records.fields[entry.field];
      if (entry.kind != ValueKind::nested || !target.by_field.contains(field)) continue;
      bytes += entry.size;
      followers.try_emplace(entry.field, habits.fields[field])
          .first->second.add(entry.value().text);
    }
  }
  std::map<std::string, std::vector<std::string>> changes;
  for (auto& [field, follower] : followers) {
    if (auto found = std::move(follower).changes(); !found.empty())
      changes[records.fields[field]] = std::move(found);
  }
  return changes;
}

}  // namespace drumlin::feed

#include "plan/policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/diagnostic.h"
#include "base/text.h"

namespace drumlin::plan {
namespace {

bool applies(const Rule& rule, const Policy& policy, const Change& change,
             const Circumstances& circumstances) {
  return matches(rule.environment, policy.environment) &&
         matches(rule.table, circumstances.table) && matches(rule.column, change.column) &&
         (rule.classes.empty() || std::ranges::contains(rule.classes, change.change_class)) &&
         (!rule.origin || rule.origin == circumstances.origin);
}

Verdict by_default(const Policy& policy, const Change& change, const Circumstances& circumstances) {
  const std::string_view name = to_string(change.change_class);
  const auto review = [](std::string_view what) {
    return Verdict{Decision::review, fmt::format("default: {} needs review", what)};
  };
  if (change.change_class >= ChangeClass::breaking) return review(fmt::format("a {} change", name));
  // Other writers' inserts may have no list of columns, and no value needs this one.
  if (change.kind == "add_column" && equal_ignoring_case(change.column, "_drumlin_batch"))
    return review("adding a column for Drumlin's own use");
  if (policy.production) {
    if (circumstances.origin == Origin::Kind::model) return review("a model's change outside dev");
    if (circumstances.foreign) {
      return review("outside dev, the first change to a table that Drumlin did not create");
    }
    if (!circumstances.in_place) return review("outside dev, a widening that is not in place");
    if (circumstances.rewritten_bytes > policy.max_rewrite_bytes) {
      return review(fmt::format("outside dev, a rewrite above {:g} GB",
                                static_cast<double>(policy.max_rewrite_bytes) / 1e9));
    }
  }
  return {Decision::automatic, fmt::format("default: {} changes apply", name)};
}

const std::chrono::time_zone& zone_of(const Window& window) {
  try {
    return *std::chrono::locate_zone(window.time_zone);
  } catch (const std::runtime_error&) {
    throw Error(
        "plan.unknown-time-zone",
        fmt::format("a maintenance window has the unknown time zone '{}'", window.time_zone),
        "use an IANA name, such as Europe/Paris or UTC");
  }
}

bool is_open(const Window& window, Instant now) {
  using namespace std::chrono;
  const auto local = zone_of(window).to_local(floor<seconds>(now));
  const minutes end = window.end > window.start ? window.end : window.end + days(1);
  const local_days today = floor<days>(local);
  return std::ranges::any_of(std::array{today, today - days(1)}, [&](local_days day) {
    return (window.days.empty() || std::ranges::contains(window.days, weekday(day))) &&
           local >= day + window.start && local < day + end;
  });
}

std::string in_words(const Window& window) {
  constexpr std::array names{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  std::string text;
  for (const auto day : window.days) text += fmt::format("{} ", names.at(day.c_encoding()));
  return fmt::format("{}{:02}:{:02} to {:02}:{:02} {}", text, window.start.count() / 60,
                     window.start.count() % 60, window.end.count() / 60, window.end.count() % 60,
                     window.time_zone);
}

}  // namespace

std::string_view to_string(Decision decision) {
  return std::array{"auto", "review", "refuse"}.at(static_cast<size_t>(decision));
}

bool matches(std::string_view pattern, std::string_view text) {
  // Only the last star is ever tried again, so the time is at most the product of the lengths.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      retry = {pattern, text};
    } else if (pattern.starts_with('?')) {
      pattern.remove_prefix(1);
      text.remove_prefix(std::max<size_t>(first_characters(text, 1).size(), 1));
    } else if (!pattern.empty() && lower(pattern.front()) == lower(text.front())) {
      pattern.remove_prefix(1);
      text.remove_prefix(1);
    } else if (retry) {
      retry->second.remove_prefix(1);
      std::tie(pattern, text) = *retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

bool matches(std::string_view pattern, const TableName& table) {
  return matches(pattern, table.name) || matches(pattern, table.schema + "." + table.name) ||
         matches(pattern, to_string(table));
}

Verdict decide(const Policy& policy, const Change& change, const Circumstances& circumstances) {
  if (!change.code.empty()) return {Decision::refuse, "blocked: " + change.code};
  for (size_t at = 0; at < policy.rules.size(); ++at) {
    const Rule& rule = policy.rules[at];
    if (applies(rule, policy, change, circumstances)) {
      return {rule.decision, rule.name.empty() ? fmt::format("rule {}", at + 1) : rule.name};
    }
  }
  return by_default(policy, change, circumstances);
}

void require_steward(const Policy& policy, const TableName& table, std::string_view person) {
  std::vector<std::string> people;
  for (const Stewards& stewards : policy.stewards) {
    if (matches(stewards.table, table)) people.append_range(stewards.people);
  }
  const auto is_person = [&](const std::string& name) { return equal_ignoring_case(name, person); };
  if (people.empty() || std::ranges::any_of(people, is_person)) return;
  throw Error("plan.not-a-steward",
              fmt::format("{} is not a steward of {}", person, to_string(table)),
              fmt::format("ask {}", fmt::join(people, " or ")));
}

std::optional<std::string> closed_windows(const Policy& policy, const TableName& table,
                                          bool rewrites, Instant now) {
  std::vector<std::string> closed;
  for (const Window& window : policy.windows) {
    if (!matches(window.table, table) || (window.rewrites_only && !rewrites)) continue;
    if (is_open(window, now)) return std::nullopt;
    closed.push_back(in_words(window));
  }
  if (closed.empty()) return std::nullopt;
  return fmt::to_string(fmt::join(closed, " or "));
}

}  // namespace drumlin::plan

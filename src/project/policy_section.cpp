#include "project/policy_section.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace drumlin::project {
namespace {

template <class Setting, class Value>
void set(Setting& setting, const std::optional<Value>& value) {
  if (value) setting = static_cast<Setting>(*value);
}

plan::Rule read_rule(Section& section, std::span<const std::string> environments) {
  plan::Rule rule;
  set(rule.name, section.text("name"));
  rule.environment = read_environment_pattern(section, environments);
  set(rule.table, section.text("table"));
  set(rule.column, section.text("column"));
  for (const std::string& word : section.texts("class").value_or(std::vector<std::string>{})) {
    rule.classes.push_back(static_cast<plan::ChangeClass>(
        section.choice("class", word, {"additive", "widening", "breaking", "complex"})));
  }
  if (const auto word = section.text("origin")) {
    rule.origin = static_cast<Origin::Kind>(section.choice("origin", *word, {"feed", "model"}));
  }
  rule.decision = static_cast<plan::Decision>(
      section.choice("decision", section.required_text("decision"), {"apply", "review", "refuse"}));
  return rule;
}

plan::Stewards read_stewards(Section& section) {
  plan::Stewards stewards;
  set(stewards.table, section.text("table"));
  set(stewards.people, section.texts("people"));
  if (stewards.people.empty()) throw section.bad_value("people", "must name someone");
  return stewards;
}

std::chrono::minutes read_time_of_day(Section& section, std::string_view key) {
  const std::string text = section.required_text(key);
  const auto instant = parse_instant(fmt::format("1970-01-01T{:0>5}", text));
  if (!instant || text.size() > 5)
    throw section.bad_value(key, R"(must be a time such as "22:30")");
  return std::chrono::floor<std::chrono::minutes>(instant->time_since_epoch());
}

plan::Window read_window(Section& section) {
  plan::Window window;
  set(window.table, section.text("table"));
  for (const std::string& day : section.texts("days").value_or(std::vector<std::string>{})) {
    window.days.emplace_back(section.choice("days", day.substr(0, 3),
                                            {"sun", "mon", "tue", "wed", "thu", "fri", "sat"}));
  }
  window.start = read_time_of_day(section, "start");
  window.end = read_time_of_day(section, "end");
  set(window.time_zone, section.text("time_zone"));
  set(window.rewrites_only, section.flag("rewrites_only"));
  return window;
}

plan::UserQuery read_query(Section& section, plan::UserQuery::Kind kind) {
  plan::UserQuery query{.kind = kind, .name = section.required_text("name")};
  set(query.table, section.text("table"));
  query.sql = section.required_text("sql");
  return query;
}

void read_backfill(Section& section, plan::Backfill& backfill) {
  set(backfill.batch_rows, section.count("batch_rows"));
  if (backfill.batch_rows == 0) throw section.bad_value("batch_rows", "must be 1 or more");
  set(backfill.pause, section.count("pause_ms"));
  set(backfill.warehouse, section.text("warehouse"));
  set(backfill.max_threads, section.count("max_threads"));
  set(backfill.max_memory_bytes, section.count("max_memory_bytes"));
}

}  // namespace

// A misspelt name would switch its rule off in silence.
std::string read_environment_pattern(Section& section, std::span<const std::string> environments) {
  std::string pattern = section.text("env").value_or("*");
  const auto is_matched = [&](const std::string& name) { return plan::matches(pattern, name); };
  if (!environments.empty() && !is_matched("dev") &&
      std::ranges::none_of(environments, is_matched)) {
    throw section.bad_value("env", fmt::format("is '{}', which matches no [env.NAME]", pattern),
                            suggestion(pattern, environments));
  }
  return pattern;
}

void read_policy(Section& section, std::span<const std::string> environments,
                 plan::Policy& policy) {
  set(policy.second_person, section.flag("second_person"));
  set(policy.max_rewrite_bytes, section.count("max_rewrite_bytes"));
  set(policy.price_per_terabyte, section.number("price_per_terabyte"));
  policy.max_cost = section.number("max_cost");
  set(policy.max_slowdown, section.number("max_slowdown"));
  set(policy.rehearsal_rows, section.count("rehearsal_rows"));
  section.section("backfill", [&](Section& each) { read_backfill(each, policy.backfill); });
  section.sections("rule",
                   [&](Section& each) { policy.rules.push_back(read_rule(each, environments)); });

  const auto read_list = [&](std::string_view key, auto& list, const auto& read) {
    section.sections(key, [&](Section& each) {
      auto item = read(each);
      if (plan::matches(read_environment_pattern(each, environments), policy.environment)) {
        list.push_back(std::move(item));
      }
    });
  };
  read_list("stewards", policy.stewards, read_stewards);
  read_list("window", policy.windows, read_window);
  using enum plan::UserQuery::Kind;
  for (const auto& [key, kind] :
       {std::pair{"assertion", assertion}, {"canary", canary}, {"timed", timed}}) {
    read_list(key, policy.queries, [&](Section& each) { return read_query(each, kind); });
  }
}

}  // namespace drumlin::project

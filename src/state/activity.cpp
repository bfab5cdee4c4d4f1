#include "state/activity.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "state/documents.h"
#include "state/environment.h"
#include "state/registry.h"
#include "state/standing.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto activity_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_activity (
      environment TEXT NOT NULL, number BIGINT NOT NULL, table_name TEXT NOT NULL,
      plan_id TEXT NOT NULL, routine INTEGER NOT NULL, PRIMARY KEY (environment, number)))",
    "CREATE INDEX drumlin_activity_by_table ON drumlin_activity (environment, table_name, number)",
    "CREATE INDEX drumlin_activity_by_plan ON drumlin_activity (environment, plan_id, number)",
    R"(CREATE TABLE drumlin_activity_tables (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, changes BIGINT NOT NULL,
      last_entry BIGINT NOT NULL, PRIMARY KEY (environment, table_name)))",
    R"(CREATE TABLE drumlin_activity_days (
      environment TEXT NOT NULL, day TEXT NOT NULL, additive BIGINT NOT NULL,
      widening BIGINT NOT NULL, breaking BIGINT NOT NULL, complex BIGINT NOT NULL,
      PRIMARY KEY (environment, day)))",
    "CREATE INDEX drumlin_versions_by_table ON drumlin_versions (environment, table_name, subject)",
});

/// Other writers get their turn between transactions of this many.
constexpr int64_t entries_at_once = 2000;

// CROSS JOIN keeps SQLite from starting with the ledger.
constexpr std::string_view indexed_ledger =
    "drumlin_activity a CROSS JOIN drumlin_ledger l WHERE a.environment = $1 "
    "AND l.environment = a.environment AND l.number = a.number";

int64_t number(const Value& text) { return std::stoll(*text); }

void index_entries(Store& store, const std::vector<Entry>& entries) {
  std::map<std::string, TableActivity> tables;
  std::map<std::string, ClassCounts> days;
  for (const Entry& entry : entries) {
    const std::string table = to_string(entry.table);
    const bool routine = entry.event == "loaded" || entry.event == "rehearsed";
    run_in(store, "INSERT INTO drumlin_activity VALUES ($1, $2, $3, $4, $5)",
           {std::to_string(entry.number), table, entry.plan_id, routine ? "1" : "0"});
    if (is_drumlins(entry.table.name)) continue;
    TableActivity& activity = tables[table];
    if (!routine) activity.last_entry = entry.number;
    if (entry.event != "applied") continue;
    activity.changes += std::ssize(entry.changes);
    count_by_class(entry.changes, days[day_of(entry.at)]);
  }
  for (const auto& [table, activity] : tables) {
    run_in(store, R"(INSERT INTO drumlin_activity_tables AS t VALUES ($1, $2, $3, $4)
ON CONFLICT (environment, table_name) DO UPDATE SET changes = t.changes + excluded.changes,
  last_entry = CASE excluded.last_entry WHEN 0 THEN t.last_entry ELSE excluded.last_entry END)",
           {table, std::to_string(activity.changes), std::to_string(activity.last_entry)});
  }
  for (const auto& [day, counts] : days) {
    Values values{day};
    for (const int64_t count : counts) values.emplace_back(std::to_string(count));
    run_in(store, R"(INSERT INTO drumlin_activity_days AS d VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (environment, day) DO UPDATE SET
  additive = d.additive + excluded.additive, widening = d.widening + excluded.widening,
  breaking = d.breaking + excluded.breaking, complex = d.complex + excluded.complex)",
           std::move(values));
  }
}

}  // namespace

void count_by_class(const std::vector<plan::Change>& changes, ClassCounts& counts) {
  for (const plan::Change& change : changes) ++counts.at(static_cast<size_t>(change.change_class));
}

std::string day_of(Instant instant) {
  const std::string text = format_instant(instant);
  return text.substr(0, text.find('T'));
}

Activity::Activity(Store& store) : store_(store) {
  const RegistryState has_its_tables(store);
  store.upgrade("activity", activity_upgrades);
  Standing standing(store);
  const auto unindexed = [&](int64_t limit) {
    const auto last = run_in(
        store_, "SELECT coalesce(max(number), 0) FROM drumlin_activity WHERE environment = $1", {});
    return standing.entries_after(number(last.at(0).at(0)), limit);
  };
  while (!unindexed(1).empty()) {
    store.connection().transact([&] { index_entries(store, unindexed(entries_at_once)); });
  }
}

std::vector<Entry> Activity::select_entries(std::string_view rest, Values parameters) {
  return entries_of(run_in(store_,
                           fmt::format("SELECT l.document, l.number, l.recorded_at FROM {}", rest),
                           std::move(parameters)));
}

std::vector<AppliedOnDay> Activity::applied_since(const std::string& day) {
  std::vector<AppliedOnDay> days;
  for (const Values& row :
       run_in(store_,
              "SELECT day, additive, widening, breaking, complex FROM drumlin_activity_days "
              "WHERE environment = $1 AND day >= $2 ORDER BY day",
              {day})) {
    days.push_back({*row[0], {number(row[1]), number(row[2]), number(row[3]), number(row[4])}});
  }
  return days;
}

std::vector<TableActivity> Activity::select_tables(std::string_view rest, Values parameters) {
  std::vector<TableActivity> tables;
  for (const Values& row : run_in(store_,
                                  fmt::format("SELECT table_name, changes, last_entry FROM "
                                              "drumlin_activity_tables WHERE environment = $1 {}",
                                              rest),
                                  std::move(parameters))) {
    tables.push_back({*row[0], number(row[1]), number(row[2])});
  }
  return tables;
}

std::vector<TableActivity> Activity::tables() { return select_tables("", {}); }

std::optional<TableActivity> Activity::table(const std::string& name) {
  std::vector<TableActivity> found = select_tables("AND table_name = $2", {name});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Entry> Activity::entries(const EntryFilter& filter) {
  Values parameters{std::to_string(filter.before), std::to_string(filter.limit)};
  if (!filter.table.empty()) parameters.emplace_back(filter.table);
  return select_entries(fmt::format("{} AND a.number < $2 {} {} ORDER BY a.number DESC LIMIT $3",
                                    indexed_ledger, filter.with_routine ? "" : "AND a.routine = 0",
                                    filter.table.empty() ? "" : "AND a.table_name = $4"),
                        std::move(parameters));
}

std::vector<Entry> Activity::entries_of_plan(const std::string& plan_id) {
  // A statement that a model runs each time has the same plan each time.
  constexpr int most = 50;
  return select_entries(
      fmt::format("{} AND a.plan_id = $2 ORDER BY a.number DESC LIMIT {}", indexed_ledger, most),
      {plan_id});
}

std::optional<Entry> Activity::entry(int64_t number) {
  std::vector<Entry> found = select_entries(
      "drumlin_ledger l WHERE environment = $1 AND number = $2", {std::to_string(number)});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<StoredPlan> Activity::open_plans(const std::string& table) {
  std::vector<StoredPlan> plans;
  for (const Values& row :
       run_in(store_, "SELECT DISTINCT table_name FROM drumlin_plans WHERE environment = $1")) {
    const auto name = decode<TableName>(*row[0]);
    if (to_string(name) == table) plans.append_range(store_.current_plans(name));
  }
  std::erase_if(plans, [](const StoredPlan& stored) { return stored.status == Status::applied; });
  return plans;
}

std::vector<std::string> Activity::subjects(const std::string& table) {
  std::vector<std::string> subjects;
  for (const Values& row : run_in(store_,
                                  "SELECT DISTINCT subject FROM drumlin_versions "
                                  "WHERE environment = $1 AND table_name = $2 ORDER BY subject",
                                  {table})) {
    subjects.push_back(*row[0]);
  }
  return subjects;
}

}  // namespace drumlin::state

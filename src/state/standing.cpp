#include "state/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "state/documents.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto standing_upgrades = std::to_array<std::string_view>({
    "CREATE INDEX drumlin_plans_by_standing ON drumlin_plans (environment, status, proposed_at)",
    R"(CREATE TABLE drumlin_failures (
      environment TEXT NOT NULL, plan_id TEXT NOT NULL, table_name TEXT NOT NULL,
      entry BIGINT NOT NULL, PRIMARY KEY (environment, plan_id)))",
});

// Decoding thousands of plans is too slow for a scrape. No user's text can match these patterns,
// since a document escapes the quotes in it.
constexpr std::string_view is_waiting =
    R"(environment = $1 AND status = 'pending' AND document LIKE '%"decision":"re%')";
constexpr std::string_view is_breaking = R"(document LIKE '%"change_class":"breaking"%')";

}  // namespace

Standing::Standing(Store& store) : store_(store) { store.upgrade("standing", standing_upgrades); }

std::vector<Entry> Standing::entries_after(int64_t number, int64_t limit) {
  return entries_of(store_.connection().run(
      "SELECT document, number, recorded_at FROM drumlin_ledger "
      "WHERE environment = $1 AND number > $2 ORDER BY number LIMIT $3",
      {store_.environment(), std::to_string(number), std::to_string(limit)}));
}

std::optional<Instant> Standing::first_proposed(const Entry& entry) {
  const std::vector<Values> own = store_.connection().run(
      "SELECT proposed_at, table_name, turn FROM drumlin_plans WHERE environment = $1 AND id = $2",
      {store_.environment(), entry.plan_id});
  if (own.empty()) return std::nullopt;
  std::string first = *own[0][0];
  for (const Values& row : store_.connection().run(
           "SELECT proposed_at, document FROM drumlin_plans "
           "WHERE environment = $1 AND id IN (SELECT id FROM drumlin_plans WHERE environment = $1 "
           "AND table_name = $2 AND turn < $3 ORDER BY turn DESC LIMIT 20) "
           "AND status || '' = 'superseded'",  // So that SQLite does not start from all of those.
           {store_.environment(), own[0][1], own[0][2]})) {
    const auto is_applied = [&](const plan::Change& earlier) {
      return std::ranges::any_of(entry.changes, [&](const plan::Change& change) {
        return change.kind == earlier.kind && change.column == earlier.column;
      });
    };
    if (*row[0] < first && std::ranges::any_of(decode<plan::Plan>(*row[1]).changes, is_applied)) {
      first = *row[0];
    }
  }
  return parse_instant(first);
}

WaitingCounts Standing::count_waiting() {
  const std::vector<Values> rows = store_.connection().run(
      fmt::format("SELECT count(*), count(*) FILTER (WHERE {}), min(proposed_at) "
                  "FROM drumlin_plans WHERE {}",
                  is_breaking, is_waiting),
      {store_.environment()});
  const Values& row = rows.at(0);
  return {std::stoll(*row[0]), std::stoll(*row[1]), row[2].and_then(parse_instant)};
}

std::vector<std::string> Standing::waiting_since(Instant proposed) {
  std::vector<std::string> ids;
  for (const Values& row : store_.connection().run(
           fmt::format(
               "SELECT id FROM drumlin_plans WHERE {} AND proposed_at >= $2 ORDER BY proposed_at",
               is_waiting),
           {store_.environment(), format_instant(proposed)})) {
    ids.push_back(*row[0]);
  }
  return ids;
}

void Standing::add_failure(const Entry& entry) {
  store_.connection().run(
      "INSERT INTO drumlin_failures VALUES ($1, $2, $3, $4) "
      "ON CONFLICT (environment, plan_id) DO UPDATE SET entry = excluded.entry",
      {store_.environment(), entry.plan_id, encode(entry.table), std::to_string(entry.number)});
}

void Standing::remove_failure(const std::string& plan_id) {
  store_.connection().run("DELETE FROM drumlin_failures WHERE environment = $1 AND plan_id = $2",
                          {store_.environment(), plan_id});
}

std::vector<Entry> Standing::failures(const std::optional<TableName>& table) {
  // CROSS JOIN keeps SQLite from starting with the larger tables.
  return entries_of(store_.connection().run(
      R"(SELECT l.document, l.number, l.recorded_at
FROM drumlin_failures f CROSS JOIN drumlin_plans p CROSS JOIN drumlin_ledger l
WHERE f.environment = $1 AND $2 IN ('', f.table_name)
  AND p.environment = f.environment AND p.id = f.plan_id
  AND l.environment = f.environment AND l.number = f.entry
  AND p.status <> 'superseded' AND (p.status <> 'applied' OR l.recorded_at > $3)
ORDER BY f.entry)",
      {store_.environment(), table ? encode(*table) : "",
       format_instant(store_.now() - std::chrono::days(1))}));
}

}  // namespace drumlin::state

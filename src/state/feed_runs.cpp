#include "state/feed_runs.h"

#include <fmt/format.h>

#include <array>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "driver/url.h"
#include "state/environment.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto feed_run_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_feeds (
      environment TEXT NOT NULL, feed TEXT NOT NULL, paused_by TEXT NOT NULL DEFAULT '',
      row_count BIGINT NOT NULL DEFAULT 0, values_parked BIGINT NOT NULL DEFAULT 0,
      last_batch_at TEXT, alive_at TEXT, problem_code TEXT, problem TEXT, next_step TEXT,
      PRIMARY KEY (environment, feed)))",
    R"(CREATE TABLE drumlin_feed_tables (
      environment TEXT NOT NULL, feed TEXT NOT NULL, destination TEXT NOT NULL,
      table_name TEXT NOT NULL, key_fields TEXT NOT NULL,
      PRIMARY KEY (environment, feed, destination)))",
    R"(CREATE TABLE drumlin_feed_partitions (
      environment TEXT NOT NULL, feed TEXT NOT NULL, layout TEXT NOT NULL,
      partition_name TEXT NOT NULL, table_name TEXT NOT NULL, next_offset BIGINT, lag BIGINT,
      PRIMARY KEY (environment, feed, layout, partition_name, table_name)))",
});

constexpr std::string_view of_feed = "environment = $1 AND feed = $2";
constexpr std::string_view on_partition =
    "ON CONFLICT (environment, feed, layout, partition_name, table_name) DO UPDATE SET";

std::optional<Instant> instant_in(const Value& text) { return parse_instant(text.value_or("")); }

}  // namespace

FeedRuns::FeedRuns(Store& store, std::string feed) : store_(store), feed_(std::move(feed)) {
  store.upgrade("feed_runs", feed_run_upgrades);
}

std::vector<Values> FeedRuns::run(std::string_view sql, Values parameters) {
  parameters.emplace(parameters.begin(), feed_);
  return run_in(store_, sql, std::move(parameters));
}

void FeedRuns::update(std::string_view assignments, Values parameters) {
  run("INSERT INTO drumlin_feeds (environment, feed) VALUES ($1, $2) ON CONFLICT DO NOTHING");
  run(fmt::format("UPDATE drumlin_feeds SET {} WHERE {}", assignments, of_feed),
      std::move(parameters));
}

FeedRecord FeedRuns::record() {
  const std::vector<Values> rows =
      run(fmt::format("SELECT paused_by, row_count, values_parked, last_batch_at, alive_at, "
                      "problem_code, problem, next_step FROM drumlin_feeds WHERE {}",
                      of_feed));
  if (rows.empty()) return {};
  const Values& row = rows.front();
  FeedRecord record{*row[0], std::stoll(*row[1]), std::stoll(*row[2]), instant_in(row[3]),
                    instant_in(row[4])};
  if (row[5]) record.problem = Diagnostic{*row[5], *row[6], *row[7]};
  return record;
}

void FeedRuns::set_paused_by(const std::string& actor) { update("paused_by = $3", {actor}); }

void FeedRuns::set_alive(bool alive) {
  update("alive_at = $3", {alive ? Value(format_instant(store_.now())) : std::nullopt});
}

void FeedRuns::set_problem(const std::optional<Diagnostic>& problem) {
  update("problem_code = $3, problem = $4, next_step = $5",
         problem ? Values{problem->code, printable(problem->message), printable(problem->next_step)}
                 : Values(3));
}

void FeedRuns::add_batch(int64_t rows, int64_t values_parked) {
  update(
      "row_count = row_count + $3, values_parked = values_parked + $4, last_batch_at = $5, "
      "problem_code = NULL",
      {std::to_string(rows), std::to_string(values_parked), format_instant(store_.now())});
}

std::map<std::string, FilledTable> FeedRuns::tables() {
  std::map<std::string, FilledTable> tables;
  for (const Values& row : run(fmt::format(
           "SELECT destination, table_name, key_fields FROM drumlin_feed_tables WHERE {}",
           of_feed))) {
    FilledTable& filled = tables[driver::percent_decode(*row[0])];
    filled.table = *row[1];
    for (const auto field : std::views::split(*row[2], ','))
      filled.key.push_back(driver::percent_decode(std::string_view(field)));
  }
  return tables;
}

void FeedRuns::save_table(const std::string& destination, const FilledTable& table) {
  std::string key;
  for (const std::string& field : table.key)
    key += (key.empty() ? "" : ",") + driver::percent_encode(field);
  run("INSERT INTO drumlin_feed_tables VALUES ($1, $2, $3, $4, $5) "
      "ON CONFLICT (environment, feed, destination) DO UPDATE SET table_name = $4, key_fields = $5",
      {driver::percent_encode(destination), table.table, key});
}

std::map<std::string, PartitionRecord> FeedRuns::partitions(const std::string& layout) {
  std::map<std::string, PartitionRecord> partitions;
  for (const Values& row :
       run(fmt::format(
               "SELECT partition_name, table_name, next_offset FROM drumlin_feed_partitions "
               "WHERE {} AND layout = $3 AND next_offset IS NOT NULL",
               of_feed),
           {layout})) {
    PartitionRecord& record = partitions[*row[0]];
    if (row[1]->empty()) {
      record.next = std::stoll(*row[2]);
    } else {
      record.tables[*row[1]] = std::stoll(*row[2]);
    }
  }
  return partitions;
}

void FeedRuns::advance(const std::string& layout,
                       const std::map<std::string, PartitionRecord>& partitions) {
  if (partitions.empty()) return;
  const std::string raise = fmt::format(
      "INSERT INTO drumlin_feed_partitions AS p VALUES ($1, $2, $3, $4, $5, $6, NULL) {} "
      "next_offset = excluded.next_offset WHERE coalesce(p.next_offset, -1) < excluded.next_offset",
      on_partition);
  store_.connection().transact([&] {
    for (const auto& [name, record] : partitions) {
      if (record.next) run(raise, {layout, name, "", std::to_string(*record.next)});
      for (const auto& [table, next] : record.tables)
        run(raise, {layout, name, table, std::to_string(next)});
    }
  });
}

void FeedRuns::forget(const std::string& layout, const std::string& partition) {
  run(fmt::format("DELETE FROM drumlin_feed_partitions WHERE {} AND layout = $3 "
                  "AND $4 IN ('', partition_name)",
                  of_feed),
      {layout, partition});
}

void FeedRuns::set_lag(const std::string& layout, const std::map<std::string, int64_t>& lag,
                       bool all) {
  if (lag.empty() && !all) return;
  store_.connection().transact([&] {
    if (all) run(fmt::format("UPDATE drumlin_feed_partitions SET lag = NULL WHERE {}", of_feed));
    for (const auto& [name, messages] : lag) {
      run(fmt::format("INSERT INTO drumlin_feed_partitions VALUES ($1, $2, $3, $4, '', NULL, $5) "
                      "{} lag = excluded.lag",
                      on_partition),
          {layout, name, std::to_string(messages)});
    }
  });
}

std::optional<int64_t> FeedRuns::lag(const std::string& layout) {
  const std::vector<Values> rows = run(
      fmt::format("SELECT sum(lag) FROM drumlin_feed_partitions WHERE {} AND layout = $3", of_feed),
      {layout});
  return rows[0][0].transform([](const std::string& sum) -> int64_t { return std::stoll(sum); });
}

}  // namespace drumlin::state

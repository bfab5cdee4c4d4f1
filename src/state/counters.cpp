#include "state/counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto counter_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_counters (
      environment TEXT NOT NULL, name TEXT NOT NULL, label_1 TEXT NOT NULL, label_2 TEXT NOT NULL,
      amount DOUBLE PRECISION NOT NULL, PRIMARY KEY (environment, name, label_1, label_2)))",
    R"(CREATE TABLE drumlin_counts_by_minute (
      environment TEXT NOT NULL, minute TEXT NOT NULL, name TEXT NOT NULL, label_1 TEXT NOT NULL,
      label_2 TEXT NOT NULL, amount DOUBLE PRECISION NOT NULL, latest TEXT NOT NULL,
      PRIMARY KEY (environment, minute, name, label_1, label_2)))",
    R"(CREATE TABLE drumlin_deploy_times (
      environment TEXT NOT NULL, entry BIGINT NOT NULL, seconds DOUBLE PRECISION NOT NULL,
      PRIMARY KEY (environment, entry)))",
    R"(CREATE TABLE drumlin_marks (
      environment TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
      PRIMARY KEY (environment, name)))",
});

constexpr int64_t most_series = 1000;
// Past `most_series`, this many more may keep their first label.
constexpr int64_t spare_series = 200;
constexpr size_t max_label_characters = 200;
constexpr int kept_deploy_times = 1000;
constexpr std::string_view other = "(other)";

std::string minute_of(Instant at) { return format_instant(at).substr(0, 16); }

Series storable(const Series& series) {
  return {series.name, as_label(series.first), as_label(series.second)};
}

// Each row is a name, two labels, an amount and a time.
std::vector<Count> counts_of(const std::vector<Values>& rows) {
  std::vector<Count> counts;
  counts.reserve(rows.size());
  for (const Values& row : rows) {
    counts.push_back({{*row[0], *row[1], *row[2]},
                      std::stod(*row[3]),
                      row[4].and_then(parse_instant).value_or(Instant{})});
  }
  std::ranges::sort(counts, {}, &Count::series);
  return counts;
}

}  // namespace

std::string as_label(std::string_view text) {
  return std::string(first_characters(printable(text), max_label_characters));
}

void Tally::add(const Series& series, Instant at, double amount) {
  if (amount == 0) return;
  totals_[storable(series)] += amount;
  note(series, at, amount);
}

void Tally::note(const Series& series, Instant at, double amount) {
  if (amount == 0) return;
  Count& count = by_minute_[{storable(series), minute_of(at)}];
  count.amount += amount;
  count.latest = std::max(count.latest, at);
}

Counters::Counters(Store& store) : store_(store) { store.upgrade("counters", counter_upgrades); }

void Counters::add_total(Series series, double amount) {
  Connection& connection = store_.connection();
  const auto values = [&] {
    return Values{store_.environment(), series.name, series.first, series.second,
                  fmt::to_string(amount)};
  };
  const auto known = connection.run(
      "UPDATE drumlin_counters SET amount = amount + $5 "
      "WHERE environment = $1 AND name = $2 AND label_1 = $3 AND label_2 = $4 RETURNING 1",
      values());
  if (!known.empty()) return;
  const auto rows =
      connection.run("SELECT count(*) FROM drumlin_counters WHERE environment = $1 AND name = $2",
                     {store_.environment(), series.name});
  const int64_t present = std::stoll(*rows.at(0).at(0));
  if (present >= most_series && !series.second.empty() && series.second != other) {
    series.second = other;
    return add_total(std::move(series), amount);
  }
  if (present >= most_series + (series.second.empty() ? 0 : spare_series) &&
      series.first != other) {
    series.first = other;
    return add_total(std::move(series), amount);
  }
  connection.run("INSERT INTO drumlin_counters VALUES ($1, $2, $3, $4, $5)", values());
}

void Counters::add(const Tally& tally) {
  if (tally.by_minute_.empty()) return;
  Connection& connection = store_.connection();
  const std::string& environment = store_.environment();
  const std::string oldest = minute_of(store_.now() - recent_span);
  connection.transact([&] {
    for (const auto& [series, amount] : tally.totals_) add_total(series, amount);
    for (const auto& [key, count] : tally.by_minute_) {
      const auto& [series, minute] = key;
      if (minute < oldest) continue;
      connection.run(
          "INSERT INTO drumlin_counts_by_minute AS c VALUES ($1, $2, $3, $4, $5, $6, $7) "
          "ON CONFLICT (environment, minute, name, label_1, label_2) "
          "DO UPDATE SET amount = c.amount + excluded.amount, "
          "latest = CASE WHEN c.latest > excluded.latest THEN c.latest ELSE excluded.latest END",
          {environment, minute, series.name, series.first, series.second,
           fmt::to_string(count.amount), format_instant(count.latest)});
    }
    connection.run("DELETE FROM drumlin_counts_by_minute WHERE environment = $1 AND minute < $2",
                   {environment, oldest});
  });
}

std::vector<Count> Counters::totals() {
  return counts_of(store_.connection().run(
      "SELECT name, label_1, label_2, amount, NULL FROM drumlin_counters WHERE environment = $1",
      {store_.environment()}));
}

std::vector<Count> Counters::recent(Instant since) {
  return counts_of(store_.connection().run(
      "SELECT name, label_1, label_2, sum(amount), max(latest) FROM drumlin_counts_by_minute "
      "WHERE environment = $1 AND minute >= $2 GROUP BY name, label_1, label_2",
      {store_.environment(), minute_of(since)}));
}

void Counters::add_deploy_times(const std::map<int64_t, double>& seconds_by_entry) {
  if (seconds_by_entry.empty()) return;
  for (const auto& [entry, seconds] : seconds_by_entry) {
    store_.connection().run("INSERT INTO drumlin_deploy_times VALUES ($1, $2, $3)",
                            {store_.environment(), std::to_string(entry), fmt::to_string(seconds)});
  }
  store_.connection().run(
      "DELETE FROM drumlin_deploy_times WHERE environment = $1 AND entry <= (SELECT entry "
      "FROM drumlin_deploy_times WHERE environment = $1 ORDER BY entry DESC LIMIT 1 OFFSET $2)",
      {store_.environment(), std::to_string(kept_deploy_times)});
}

std::optional<double> Counters::median_deploy_time() {
  const std::vector<Values> rows = store_.connection().run(
      "SELECT seconds FROM drumlin_deploy_times WHERE environment = $1 ORDER BY seconds",
      {store_.environment()});
  if (rows.empty()) return std::nullopt;
  return (std::stod(*rows[(rows.size() - 1) / 2][0]) + std::stod(*rows[rows.size() / 2][0])) / 2;
}

std::optional<std::string> Counters::mark(const std::string& name) {
  const std::vector<Values> rows = store_.connection().run(
      "SELECT value FROM drumlin_marks WHERE environment = $1 AND name = $2",
      {store_.environment(), name});
  return rows.empty() ? std::nullopt : rows[0][0];
}

void Counters::set_mark(const std::string& name, const std::string& value) {
  store_.connection().run(
      "INSERT INTO drumlin_marks VALUES ($1, $2, $3) "
      "ON CONFLICT (environment, name) DO UPDATE SET value = excluded.value",
      {store_.environment(), name, value});
}

}  // namespace drumlin::state

// The figures as Prometheus metrics. docs/monitoring.md lists them.
#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <ranges>
#include <utility>

#include "app/monitor/counting.h"
#include "app/monitor/figures.h"
#include "app/monitor/tallied.h"
#include "notify/exposition.h"
#include "state/alerts.h"
#include "state/counters.h"
#include "state/standing.h"

namespace drumlin::app {
namespace {

struct Counter {
  const char* stored;
  std::string_view name;
  std::string_view help;
  std::string_view first_label;
  std::string_view second_label;
};

constexpr auto all_counters = std::to_array<Counter>({
    {tallied::diffs, "drumlin_drift_total", "Schema versions that differ from the one before.",
     "feed", "account"},
    {tallied::fields_added, "drumlin_fields_added_total", "Fields that new schema versions added.",
     "feed", "account"},
    {tallied::incompatible, "drumlin_compatibility_failures_total",
     "Schemas that broke their subject's compatibility level.", "feed"},
    {tallied::applied, "drumlin_migrations_applied_total", "Migrations that succeeded.", "origin"},
    {tallied::failed, "drumlin_migrations_failed_total",
     "Migrations that failed, or that a check rolled back.", "origin"},
    {tallied::rolled_back, "drumlin_migrations_rolled_back_total",
     "Migrations that a person rolled back.", "origin"},
    {tallied::renames, "drumlin_renames_total", "Columns that migrations renamed.", "origin"},
    {tallied::changes, "drumlin_changes_applied_total", "Changes that migrations made.", "class",
     "kind"},
    {tallied::manual_changes, "drumlin_manual_changes_total",
     "Times that a table was found changed outside Drumlin."},
    {tallied::backfill_bytes, "drumlin_backfill_bytes_total",
     "Bytes that migrations rewrote, by the engine's statistics."},
    {tallied::backfill_cost, "drumlin_backfill_cost_total",
     "What those bytes cost, at the policy's price."},
    {tallied::decode_errors, "drumlin_decode_errors_total", "Records that became dead letters.",
     "feed"},
    {tallied::type_errors, "drumlin_type_errors_total",
     "Values that were parked because they did not fit their column.", "feed"},
    {tallied::decode_errors_after, "drumlin_decode_errors_after_migration_total",
     "Dead letters within an hour after a migration of their table.", "feed"},
    {tallied::type_errors_after, "drumlin_type_errors_after_migration_total",
     "Values that did not fit within an hour after a migration of their table.", "feed"},
});

constexpr size_t most_recent_series = 1000;

class Scrape {
 public:
  explicit Scrape(Session& session)
      : session_(session),
        now_(session.store().now()),
        counters_(session.store()),
        out_({{"environment", session.environment().name}}) {
    for (state::Count& count : counters_.totals()) totals_[std::move(count.series)] = count.amount;
  }

  std::string run() {
    for (const Counter& counter : all_counters) write_counter(counter);
    write_deploy_times();
    write_recent();
    write_standing();
    write_lag();
    return out_.take();
  }

 private:
  void gauge(std::string_view name, std::string_view help, std::optional<double> value) {
    out_.family(name, "gauge", help);
    if (value) out_.sample({}, *value);
  }

  // Prometheus sees no increase in a series' first sample, so those that are foreseen start at 0.
  void write_counter(const Counter& counter) {
    if (counter.first_label.empty()) totals_.try_emplace({counter.stored});
    if (counter.first_label == "origin") {
      for (const char* origin : {"feed", "model"}) totals_.try_emplace({counter.stored, origin});
    }
    if (counter.first_label == "feed") {
      for (const std::string& feed : std::views::keys(session_.config().feeds)) {
        totals_.try_emplace({counter.stored, feed});
      }
    }
    out_.family(counter.name, "counter", counter.help);
    for (const auto& [series, amount] : totals_) {
      if (series.name != counter.stored) continue;
      out_.sample({{counter.first_label, series.first}, {counter.second_label, series.second}},
                  amount);
    }
  }

  void write_deploy_times() {
    out_.family("drumlin_time_to_deploy_seconds", "histogram",
                "From a change's detection to its deployment.");
    double count = 0;
    const auto bucket = [&](const std::string& bound) {
      count += totals_[{tallied::deploys, bound}];
      out_.sample({{"le", bound}}, count, "_bucket");
    };
    for (const int bound : tallied::deploy_bounds) bucket(std::to_string(bound));
    bucket("+Inf");
    out_.sample({}, totals_[{tallied::deploy_seconds}], "_sum");
    out_.sample({}, count, "_count");
    gauge("drumlin_median_time_to_deploy_seconds", "The median over the latest 1000 migrations.",
          counters_.median_deploy_time());
  }

  static std::vector<state::Count> largest(const std::vector<state::Count>& all, const char* name) {
    auto counts = all | std::views::filter([&](const auto& it) { return it.series.name == name; }) |
                  std::ranges::to<std::vector>();
    std::ranges::stable_sort(counts, std::greater(), &state::Count::amount);
    counts.resize(std::min(counts.size(), most_recent_series));
    return counts;
  }

  void write_recent() {
    out_.family("drumlin_recent_drift", "gauge", "Drift within the last 24 hours.");
    for (const auto& count : largest(counters_.recent(now_ - state::recent_span), tallied::diffs)) {
      out_.sample({{"feed", count.series.first}, {"account", count.series.second}}, count.amount);
    }
    gauge("drumlin_recent_drift_limit", "More than this for one feed or account is unusual.",
          static_cast<double>(session_.config().alerts.max_diffs_per_day));

    out_.family("drumlin_recent_errors", "gauge", "Errors within the last hour.");
    const std::vector<state::Count> last_hour = counters_.recent(now_ - std::chrono::hours(1));
    for (const char* kind : {tallied::incompatible, tallied::decode_errors, tallied::type_errors,
                             tallied::decode_errors_after, tallied::type_errors_after}) {
      for (const state::Count& count : largest(last_hour, kind)) {
        out_.sample({{"feed", count.series.first}, {"kind", kind}}, count.amount);
      }
    }
  }

  std::optional<double> seconds_since(std::optional<Instant> then) const {
    return then.transform(
        [&](Instant it) { return std::chrono::duration<double>(now_ - it).count(); });
  }

  void write_standing() {
    state::Standing standing(session_.store());
    const state::WaitingCounts waiting = standing.count_waiting();
    out_.family("drumlin_plans_waiting", "gauge",
                "Plans that wait for a person, or that policy refuses.");
    out_.sample({{"breaking", "true"}}, static_cast<double>(waiting.breaking));
    out_.sample({{"breaking", "false"}}, static_cast<double>(waiting.all - waiting.breaking));
    gauge("drumlin_longest_wait_seconds", "How long the oldest of those plans has waited.",
          seconds_since(waiting.oldest).value_or(0));
    gauge("drumlin_plans_failed", "Migrations that failed, and have not been dealt with.",
          static_cast<double>(standing.failures().size()));
    gauge("drumlin_alerts_undelivered", "Messages that wait to be sent to a receiver of alerts.",
          static_cast<double>(state::Outbox(session_.store()).count_pending()));
  }

  void write_lag() {
    const std::vector<FeedLag> feeds = feed_lags(session_);
    const auto each = [&](std::string_view name, std::string_view help, const auto& value_of) {
      out_.family(name, "gauge", help);
      for (const FeedLag& feed : feeds) {
        if (const std::optional<double> value = std::invoke(value_of, feed))
          out_.sample({{"feed", feed.feed}}, *value);
      }
    };
    each("drumlin_feed_lag_records", "Messages that wait in Kafka.", &FeedLag::records);
    each("drumlin_feed_idle_seconds", "Since the feed last stored a batch.",
         &FeedLag::idle_seconds);
    each("drumlin_feed_failing", "1 while an error holds the feed up.",
         [](const FeedLag& feed) { return feed.problem_code.empty() ? 0.0 : 1.0; });
  }

  Session& session_;
  Instant now_;
  state::Counters counters_;
  notify::Exposition out_;
  std::map<state::Series, double> totals_;
};

}  // namespace

std::string metrics(Session& session) {
  count_history(session);
  return Scrape(session).run();
}

}  // namespace drumlin::app

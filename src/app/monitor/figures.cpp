#include "app/monitor/figures.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "app/feed/feeds.h"
#include "app/monitor/counting.h"
#include "app/monitor/tallied.h"
#include "state/counters.h"

namespace drumlin::app {
namespace {

std::vector<FeedDrift> drift_of(const std::vector<state::Count>& totals,
                                const std::vector<state::Count>& last_day) {
  constexpr size_t most_listed = 1000;
  std::map<std::pair<std::string, std::string>, FeedDrift> found;
  const auto add = [&](const state::Count& count, const char* name, int64_t FeedDrift::* figure) {
    const state::Series& series = count.series;
    if (series.name != name) return;
    const auto place =
        found.try_emplace({series.first, series.second}, series.first, series.second);
    place.first->second.*figure = std::llround(count.amount);
  };
  for (const state::Count& count : totals) {
    add(count, tallied::diffs, &FeedDrift::diffs);
    add(count, tallied::fields_added, &FeedDrift::fields_added);
  }
  for (const state::Count& count : last_day) add(count, tallied::diffs, &FeedDrift::diffs_last_day);

  auto drift = std::views::values(found) | std::ranges::to<std::vector>();
  // The total of one that came past the limit on series is under "(other)".
  for (FeedDrift& each : drift) each.diffs = std::max(each.diffs, each.diffs_last_day);
  std::ranges::stable_sort(drift, std::greater(), [](const FeedDrift& it) {
    return std::pair(it.diffs_last_day, it.diffs);
  });
  drift.resize(std::min(drift.size(), most_listed));
  return drift;
}

std::map<std::string, double> by_name(const std::vector<state::Count>& counts) {
  std::map<std::string, double> sums;
  for (const state::Count& count : counts) sums[count.series.name] += count.amount;
  return sums;
}

}  // namespace

Figures figures(Session& session) {
  count_history(session);
  state::Counters counters(session.store());
  const std::vector<state::Count> totals = counters.totals();
  const std::vector<state::Count> last_day =
      counters.recent(session.store().now() - state::recent_span);
  std::map<std::string, double> sums = by_name(totals);
  const auto total = [&](const char* name) -> int64_t { return std::llround(sums[name]); };
  return {.diffs = total(tallied::diffs),
          .diffs_last_day = std::llround(by_name(last_day)[tallied::diffs]),
          .fields_added = total(tallied::fields_added),
          .renames = total(tallied::renames),
          .compatibility_failures = total(tallied::incompatible),
          .migrations_applied = total(tallied::applied),
          .migrations_failed = total(tallied::failed),
          .migrations_rolled_back = total(tallied::rolled_back),
          .median_seconds_to_deploy = counters.median_deploy_time(),
          .backfill_bytes = total(tallied::backfill_bytes),
          .backfill_cost = sums[tallied::backfill_cost],
          .decode_errors = total(tallied::decode_errors),
          .type_errors = total(tallied::type_errors),
          .decode_errors_after_migration = total(tallied::decode_errors_after),
          .type_errors_after_migration = total(tallied::type_errors_after),
          .drift = drift_of(totals, last_day),
          .lag = feed_lags(session)};
}

std::vector<FeedLag> feed_lags(Session& session) {
  const auto seconds_since = [&](Instant then) {
    return std::chrono::duration<double>(session.store().now() - then).count();
  };
  std::vector<FeedLag> lags;
  for (const FeedStatus& feed : list_feeds(session)) {
    // Whoever paused a feed knows that it stands still.
    lags.push_back({feed.name, feed.lag, feed.last_batch_at.transform(seconds_since),
                    feed.problem && !feed.paused ? feed.problem->code : ""});
  }
  return lags;
}

}  // namespace drumlin::app

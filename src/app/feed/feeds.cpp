#include "app/feed/feeds.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "app/kafka/positions.h"
#include "project/feed_section.h"
#include "state/feed_runs.h"

namespace drumlin::app {
namespace {

// A run signs every few seconds, and one that was killed stops without a word.
constexpr std::chrono::seconds longest_silence{15};

FeedStatus status_of(Session& session, const FeedSettings& settings,
                     const std::map<std::string, int64_t>& dead_letters) {
  state::FeedRuns runs(session.store(), settings.name);
  const state::FeedRecord record = runs.record();
  const bool of_kafka = !settings.kafka.topics.empty();
  FeedStatus status{
      .name = settings.name,
      .source = settings.http ? FeedSource::http
                : of_kafka    ? FeedSource::kafka
                              : FeedSource::files,
      .reads = of_kafka ? settings.kafka.topics : settings.files,
      .format = settings.format.empty() ? "json" : settings.format,
      .table = settings.table,
      .paused = !record.paused_by.empty(),
      .paused_by = record.paused_by,
      .running = record.alive_at && session.store().now() < *record.alive_at + longest_silence,
      .rows = record.rows,
      .values_parked = record.values_parked,
      .dead_letters = dead_letters.contains(settings.name) ? dead_letters.at(settings.name) : 0,
      .lag = runs.lag(layout_of(settings)),
      .last_batch_at = record.last_batch_at,
      .problem = record.problem};
  const auto tables = runs.tables();
  for (const state::FilledTable& filled : std::views::values(tables))
    status.tables.push_back(filled.table);
  std::ranges::sort(status.tables);
  return status;
}

}  // namespace

std::string_view to_string(FeedSource source) {
  return std::array{"files", "kafka", "http"}.at(static_cast<size_t>(source));
}

std::vector<FeedStatus> list_feeds(Session& session) {
  std::vector<FeedStatus> feeds;
  if (session.config().feeds.empty()) return feeds;
  const auto dead_letters = state::count_dead_letters_by_feed(session.store());
  for (const auto& settings : std::views::values(session.config().feeds))
    feeds.push_back(status_of(session, *settings, dead_letters));
  return feeds;
}

FeedStatus set_paused(Session& session, const std::string& name, bool paused) {
  const FeedSettings& settings = project::feed_named(session.config(), name);
  state::FeedRuns(session.store(), name).set_paused_by(paused ? session.actor() : "");
  return status_of(session, settings, state::count_dead_letters_by_feed(session.store()));
}

}  // namespace drumlin::app

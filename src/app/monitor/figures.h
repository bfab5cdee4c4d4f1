// The figures behind /metrics, `status` and the dashboard. docs/monitoring.md says what each
// counts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace drumlin::app {

class Session;

struct FeedDrift {
  /// A declared feed, else the table of an `ingest` or a registry's subject.
  std::string feed;
  /// Empty if the feed names none.
  std::string account;
  /// Schema versions that differ from the one before: ever, and within 24 hours.
  int64_t diffs = 0;
  int64_t diffs_last_day = 0;
  int64_t fields_added = 0;
};

struct FeedLag {
  std::string feed;
  /// The messages that waited in Kafka when the feed last looked.
  std::optional<int64_t> records;
  /// Since it last stored a batch.
  std::optional<double> idle_seconds;
  /// Of the error that holds it up, if one does.
  std::string problem_code;
};

/// Counts run from the environment's first day.
struct Figures {
  int64_t diffs = 0;
  int64_t diffs_last_day = 0;
  int64_t fields_added = 0;
  int64_t renames = 0;
  int64_t compatibility_failures = 0;
  int64_t migrations_applied = 0;
  /// With those that were rolled back after a canary or a regression.
  int64_t migrations_failed = 0;
  /// By a person.
  int64_t migrations_rolled_back = 0;
  /// From detection, over the latest 1,000 migrations. None before the first.
  std::optional<double> median_seconds_to_deploy;
  int64_t backfill_bytes = 0;
  double backfill_cost = 0;
  /// Dead letters, and values that did not fit their column.
  int64_t decode_errors = 0;
  int64_t type_errors = 0;
  /// Those of them within an hour after a migration of their table.
  int64_t decode_errors_after_migration = 0;
  int64_t type_errors_after_migration = 0;
  /// The busiest of the last day first.
  std::vector<FeedDrift> drift;
  std::vector<FeedLag> lag;
};

/// It reads only the state, and its cost does not grow with the history.
Figures figures(Session& session);

/// One for each declared feed.
std::vector<FeedLag> feed_lags(Session& session);

/// In Prometheus's text format.
std::string metrics(Session& session);

}  // namespace drumlin::app

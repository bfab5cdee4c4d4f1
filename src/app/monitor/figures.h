// The figures behind /metrics, `status` and the dashboard. docs/monitoring.md says what each
// counts.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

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
  /// Messages that are not yet loaded, and the age of the newest one that is.
  std::optional<int64_t> records;
  std::optional<double> seconds;
  bool failing = false;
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

struct DriftDay {
  /// "2026-01-02", in UTC.
  std::string day;
  int64_t diffs = 0;
  int64_t fields_added = 0;
  int64_t compatibility_failures = 0;
  int64_t migrations_applied = 0;
  int64_t migrations_failed = 0;
};

/// One for each of the last `days` days, today last.
std::vector<DriftDay> drift_by_day(Session& session, int days);

/// In Prometheus's text format.
std::string metrics(Session& session);

}  // namespace drumlin::app

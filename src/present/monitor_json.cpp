#include "present/monitor_json.h"

#include "app/monitor/figures.h"
#include "notify/receivers.h"
#include "present/json_parts.h"

namespace drumlin::present {
namespace {

Json drift_json(const app::FeedDrift& drift) {
  return {{"feed", drift.feed},
          {"account", or_null(drift.account)},
          {"diffs", drift.diffs},
          {"diffs_last_day", drift.diffs_last_day},
          {"fields_added", drift.fields_added}};
}

Json lag_json(const app::FeedLag& lag) {
  return {{"feed", lag.feed},
          {"records", maybe(lag.records)},
          {"idle_seconds", maybe(lag.idle_seconds)},
          {"problem", or_null(lag.problem_code)}};
}

Json delivery_json(const state::Delivery& delivery) {
  const bool waits = delivery.status == "pending";
  return {{"receiver", delivery.receiver},
          {"message", delivery.resolves ? "resolved" : "firing"},
          {"status", delivery.status},
          {"attempts", delivery.attempts},
          {"next_attempt_at", waits ? Json(format_instant(delivery.due_at)) : Json()},
          {"problem", or_null(delivery.problem)}};
}

Json listed_json(const app::ListedAlert& listed) {
  Json json = notify::alert_json(listed.alert);
  json["deliveries"] = list(listed.deliveries, delivery_json);
  return json;
}

}  // namespace

Json figures_json(const app::Figures& figures) {
  return {{"diffs", figures.diffs},
          {"diffs_last_day", figures.diffs_last_day},
          {"fields_added", figures.fields_added},
          {"renames", figures.renames},
          {"compatibility_failures", figures.compatibility_failures},
          {"migrations_applied", figures.migrations_applied},
          {"migrations_failed", figures.migrations_failed},
          {"migrations_rolled_back", figures.migrations_rolled_back},
          {"median_seconds_to_deploy", maybe(figures.median_seconds_to_deploy)},
          {"backfill_bytes", figures.backfill_bytes},
          {"backfill_cost", figures.backfill_cost},
          {"decode_errors", figures.decode_errors},
          {"type_errors", figures.type_errors},
          {"decode_errors_after_migration", figures.decode_errors_after_migration},
          {"type_errors_after_migration", figures.type_errors_after_migration},
          {"drift", list(figures.drift, drift_json)},
          {"lag", list(figures.lag, lag_json)}};
}

std::string to_json(const app::AlertList& alerts) {
  return document({{"alerts", list(alerts.alerts, listed_json)}});
}

std::string to_json(const std::vector<app::ReceiverTest>& tests) {
  const auto test_json = [](const app::ReceiverTest& test) -> Json {
    return {{"name", test.receiver},
            {"delivered", test.problem.empty()},
            {"problem", or_null(test.problem)}};
  };
  return document({{"receivers", list(tests, test_json)}});
}

}  // namespace drumlin::present

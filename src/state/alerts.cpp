#include "state/alerts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/digest.h"
#include "state/documents.h"
#include "state/environment.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto alert_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_alerts (
      environment TEXT NOT NULL, id TEXT NOT NULL, cause TEXT NOT NULL, kind TEXT NOT NULL,
      pages INTEGER NOT NULL, summary TEXT NOT NULL, details TEXT NOT NULL,
      table_name TEXT NOT NULL, plan_id TEXT NOT NULL, feed TEXT NOT NULL,
      raised_at TEXT NOT NULL, resolved_at TEXT, PRIMARY KEY (environment, id)))",
    R"(CREATE UNIQUE INDEX drumlin_alerts_firing ON drumlin_alerts (environment, cause)
      WHERE resolved_at IS NULL)",
    R"(CREATE TABLE drumlin_deliveries (
      environment TEXT NOT NULL, alert_id TEXT NOT NULL, receiver TEXT NOT NULL,
      resolves INTEGER NOT NULL, status TEXT NOT NULL, attempts INTEGER NOT NULL,
      queued_at TEXT NOT NULL, due_at TEXT NOT NULL, problem TEXT NOT NULL,
      PRIMARY KEY (environment, alert_id, receiver, resolves)))",
    "CREATE INDEX drumlin_deliveries_by_status ON drumlin_deliveries (environment, status)",
});

constexpr std::chrono::days patience{3};
constexpr std::chrono::days memory{30};

std::string bit(bool value) { return value ? "1" : "0"; }

}  // namespace

Outbox::Outbox(Store& store) : store_(store) { store.upgrade("alerts", alert_upgrades); }

std::vector<Alert> Outbox::select_alerts(std::string_view rest, Values parameters) {
  std::vector<Alert> alerts;
  for (const Values& row : run_in(
           store_,
           fmt::format("SELECT cause, kind, pages, summary, details, table_name, plan_id, feed, id,"
                       " raised_at, resolved_at FROM drumlin_alerts WHERE environment = $1 AND {}",
                       rest),
           std::move(parameters))) {
    alerts.push_back({*row[0], *row[1], row[2] == "1", *row[3],
                      decode<std::vector<std::string>>(*row[4]), *row[5], *row[6], *row[7], *row[8],
                      parse_instant(*row[9]).value_or(Instant{}), row[10].and_then(parse_instant)});
  }
  return alerts;
}

std::vector<Alert> Outbox::firing() { return select_alerts("resolved_at IS NULL", {}); }

std::vector<Alert> Outbox::latest(int64_t resolved) {
  std::vector<Alert> alerts = select_alerts(
      "resolved_at IS NOT NULL ORDER BY resolved_at DESC LIMIT $2", {std::to_string(resolved)});
  alerts.append_range(firing());
  std::ranges::sort(alerts, {}, &Alert::raised_at);
  return alerts;
}

std::optional<Alert> Outbox::find(const std::string& id) {
  std::vector<Alert> found = select_alerts("id = $2", {id});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::optional<Instant> Outbox::last_resolved(const std::string& key) {
  return run_in(store_,
                "SELECT max(resolved_at) FROM drumlin_alerts WHERE environment = $1 AND cause = $2",
                {key})
      .at(0)
      .at(0)
      .and_then(parse_instant);
}

// The message of its end is held from the start, so that whichever process sees the end tells the
// same receivers.
void Outbox::raise(const Alert& alert, const std::vector<Addressee>& addressees) {
  const std::string id = random_id();
  const std::string now = format_instant(store_.now());
  store_.connection().transact([&] {
    run_in(store_,
           "INSERT INTO drumlin_alerts VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, NULL)",
           {id, alert.key, alert.kind, bit(alert.pages), alert.summary, encode(alert.details),
            alert.table, alert.plan_id, alert.feed, now});
    for (const Addressee& addressee : addressees) {
      const auto queue = [&](bool resolves, const char* status) {
        run_in(store_, "INSERT INTO drumlin_deliveries VALUES ($1, $2, $3, $4, $5, 0, $6, $6, '')",
               {id, addressee.receiver, bit(resolves), status, now});
      };
      queue(false, "pending");
      if (addressee.hears_of_end) queue(true, "held");
    }
  });
}

void Outbox::reword(const Alert& alert) {
  run_in(store_,
         "UPDATE drumlin_alerts SET summary = $3, details = $4, plan_id = $5 "
         "WHERE environment = $1 AND cause = $2 AND resolved_at IS NULL",
         {alert.key, alert.summary, encode(alert.details), alert.plan_id});
}

void Outbox::resolve(const std::string& id) {
  const Values parameters{id, format_instant(store_.now())};
  store_.connection().transact([&] {
    run_in(store_, "UPDATE drumlin_alerts SET resolved_at = $3 WHERE environment = $1 AND id = $2",
           parameters);
    run_in(store_,
           "UPDATE drumlin_deliveries SET status = 'pending', queued_at = $3, due_at = $3 "
           "WHERE environment = $1 AND alert_id = $2 AND status = 'held'",
           parameters);
  });
}

std::vector<Delivery> Outbox::select_deliveries(std::string_view rest, Values parameters) {
  std::vector<Delivery> deliveries;
  for (const Values& row :
       run_in(store_,
              fmt::format("SELECT alert_id, receiver, resolves, status, attempts, due_at, problem "
                          "FROM drumlin_deliveries d WHERE environment = $1 AND {}",
                          rest),
              std::move(parameters))) {
    deliveries.push_back({*row[0], *row[1], row[2] == "1", *row[3], std::stoi(*row[4]),
                          parse_instant(*row[5]).value_or(Instant{}), *row[6]});
  }
  return deliveries;
}

std::optional<Delivery> Outbox::next(const std::string& receiver) {
  std::vector<Delivery> found = select_deliveries(
      R"(status = 'pending' AND receiver = $2 AND NOT EXISTS (
  SELECT 1 FROM drumlin_deliveries e WHERE e.environment = $1 AND e.alert_id = d.alert_id
    AND e.receiver = $2 AND e.resolves < d.resolves AND e.status = 'pending')
ORDER BY CASE WHEN due_at > $3 THEN due_at ELSE $3 END,
  (SELECT pages FROM drumlin_alerts a WHERE a.environment = $1 AND a.id = d.alert_id) DESC, queued_at
LIMIT 1)",
      {receiver, format_instant(store_.now())});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void Outbox::save(const Delivery& delivery) {
  run_in(store_,
         "UPDATE drumlin_deliveries SET status = $5, attempts = $6, due_at = $7, problem = $8 "
         "WHERE environment = $1 AND alert_id = $2 AND receiver = $3 AND resolves = $4",
         {delivery.alert_id, delivery.receiver, bit(delivery.resolves), delivery.status,
          std::to_string(delivery.attempts), format_instant(delivery.due_at), delivery.problem});
}

void Outbox::postpone(const std::string& receiver, Instant until) {
  run_in(store_,
         "UPDATE drumlin_deliveries SET due_at = $3 "
         "WHERE environment = $1 AND status = 'pending' AND receiver = $2 AND due_at < $3",
         {receiver, format_instant(until)});
}

void Outbox::hurry() {
  run_in(store_,
         "UPDATE drumlin_deliveries SET due_at = $2 WHERE environment = $1 AND status = 'pending'",
         {format_instant(store_.now())});
}

std::vector<Delivery> Outbox::deliveries(const std::string& alert_id) {
  return select_deliveries("alert_id = $2 AND status <> 'held' ORDER BY resolves, receiver",
                           {alert_id});
}

int64_t Outbox::count_pending() {
  return std::stoll(
      *run_in(
           store_,
           "SELECT count(*) FROM drumlin_deliveries WHERE environment = $1 AND status = 'pending'",
           {})
           .at(0)
           .at(0));
}

void Outbox::tidy() {
  const Values forgotten{format_instant(store_.now() - memory)};
  store_.connection().transact([&] {
    run_in(store_,
           "UPDATE drumlin_deliveries SET status = 'dropped' "
           "WHERE environment = $1 AND status = 'pending' AND queued_at < $2",
           {format_instant(store_.now() - patience)});
    run_in(store_,
           "DELETE FROM drumlin_deliveries WHERE environment = $1 AND alert_id IN "
           "(SELECT id FROM drumlin_alerts WHERE environment = $1 AND resolved_at < $2)",
           forgotten);
    run_in(store_, "DELETE FROM drumlin_alerts WHERE environment = $1 AND resolved_at < $2",
           forgotten);
  });
}

}  // namespace drumlin::state

#include "state/drift.h"

#include <array>

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto drift_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_habits (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, document TEXT NOT NULL,
      PRIMARY KEY (environment, table_name)))",
    R"(CREATE TABLE drumlin_triggers (
      environment TEXT NOT NULL, plan_id TEXT NOT NULL, table_name TEXT NOT NULL,
      source TEXT NOT NULL, sample TEXT NOT NULL, PRIMARY KEY (environment, plan_id)))",
});

}  // namespace

DriftState::DriftState(Store& store) : store_(store) { store.upgrade("drift", drift_upgrades); }

std::optional<std::string> DriftState::habits(const TableName& table) {
  const std::vector<Values> rows = store_.connection().run(
      "SELECT document FROM drumlin_habits WHERE environment = $1 AND table_name = $2",
      {store_.environment(), to_string(table)});
  return rows.empty() ? std::nullopt : rows[0][0];
}

void DriftState::set_habits(const TableName& table, const std::string& document) {
  store_.connection().run(
      "INSERT INTO drumlin_habits VALUES ($1, $2, $3) "
      "ON CONFLICT (environment, table_name) DO UPDATE SET document = $3",
      {store_.environment(), to_string(table), document});
}

std::optional<Trigger> DriftState::trigger(const std::string& plan_id) {
  const std::vector<Values> rows = store_.connection().run(
      "SELECT source, sample FROM drumlin_triggers WHERE environment = $1 AND plan_id = $2",
      {store_.environment(), plan_id});
  if (rows.empty()) return std::nullopt;
  return Trigger{*rows[0][0], *rows[0][1]};
}

void DriftState::add_trigger(const std::string& plan_id, const TableName& table,
                             const Trigger& trigger) {
  store_.connection().run(
      "INSERT INTO drumlin_triggers VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
      {store_.environment(), plan_id, to_string(table), trigger.source, trigger.sample});
}

}  // namespace drumlin::state

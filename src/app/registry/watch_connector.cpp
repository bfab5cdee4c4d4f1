#include "app/registry/watch_connector.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "base/text.h"
#include "contract/json.h"
#include "driver/url.h"
#include "driver/web.h"

namespace drumlin::app {
namespace {

constexpr std::string_view restart_event = "connector_restarted";
constexpr std::string_view version_mark = "{version}";

bool is_due(state::Store& store, const TableName& table) {
  constexpr int64_t recent = 100;
  for (const state::Entry& entry : store.history(table, recent) | std::views::reverse) {
    if (entry.event == restart_event) return false;
    if (entry.event == "applied" || entry.event == "rolled_back") return true;
  }
  return false;
}

// Connect's answers repeat the connector's settings, passwords included, so none is shown.
void call(const std::string& connector, driver::WebRequest request) {
  request.service = "Kafka Connect";
  request.headers = {"Content-Type: application/json", "Accept: application/json"};
  const driver::WebResponse response = driver::send(request);
  if (response.ok()) return;
  throw Error("watch.connector-failed",
              fmt::format("Kafka Connect answered {} with status {} for the connector {}",
                          request.method, response.status, connector),
              response.status == 409
                  ? "its workers are rebalancing; the next pass or deploy tries again"
                  : "check the connector's name and settings, and Connect's log");
}

}  // namespace

bool refresh_connector(Session& session, const project::Watch& watch, Subjects& subjects) {
  if (watch.connector.empty() || session.environment().connect.empty()) return false;
  const TableName table = session.table_named(watch.table);
  // The lease keeps a change from landing between the restart and its entry, where it would be
  // taken for one that the connector has seen.
  const std::optional<state::Lease> lease = session.store().try_lease(table);
  if (!lease || !is_due(session.store(), table)) return false;

  std::string url = project::resolve_url(session.environment().connect, session.config().root);
  url += fmt::format("{}connectors/{}", url.ends_with('/') ? "" : "/",
                     driver::percent_encode(watch.connector));
  if (!watch.connector_config.empty()) {
    std::vector<std::string> members;
    for (const auto& [key, value] : watch.connector_config) {
      std::string filled = value;
      if (value.contains(version_mark)) {
        filled = replace_all(value, version_mark, std::to_string(subjects.latest(watch).version));
      }
      members.push_back(contract::json_string(key) + ":" + contract::json_string(filled));
    }
    call(watch.connector, {.method = "PATCH",
                           .url = url + "/config",
                           .body = fmt::format("{{{}}}", fmt::join(members, ","))});
  }
  call(watch.connector, {.method = "POST", .url = url + "/restart?includeTasks=true"});
  session.store().record({.actor = session.actor(),
                          .event = std::string(restart_event),
                          .table = table,
                          .origin = {Origin::Kind::feed, "subject " + watch.subject},
                          .why = "so that " + watch.connector + " sees the table's change"});
  return true;
}

}  // namespace drumlin::app

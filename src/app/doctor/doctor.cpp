#include "app/doctor/doctor.h"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "app/doctor/checks.h"
#include "app/model/models.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace drumlin::app {
namespace {

void examine_models(Session& session, Examined& found) {
  const ModelSet set = read_models(session, {});
  found.detail = counted(std::ssize(set.models), "model");
  found.problems = set.errors;
}

void examine_receiver(const project::Receiver& receiver, Examined& found) {
  project::expand_variables(receiver.url);
  project::expand_variables(receiver.routing_key);
  for (const auto& [name, value] : receiver.headers) project::expand_variables(value);
  found.detail = "its variables are set; `drumlin alerts test` sends it a message";
}

void examine_certificate(const project::Config& config, Examined& found) {
  for (const std::string& file : {config.serve.tls_cert, config.serve.tls_key})
    read_file(config.root / file);
  found.detail = "its certificate and key can be read";
}

}  // namespace

Diagnostic lacks_privilege(std::string message, std::string next_step) {
  return {"doctor.missing-privilege", std::move(message), std::move(next_step)};
}

Diagnostic not_there_yet(std::string message, std::string next_step) {
  return {.code = "doctor.not-found",
          .message = std::move(message),
          .next_step = std::move(next_step),
          .severity = Severity::warning};
}

std::vector<Examined> examine(SessionOptions options, std::span<const std::string> tables) {
  options.sandbox.reset();  // It has the environment's connections, and entering it writes.
  Session session(options);
  const project::Config& config = session.config();
  std::vector<Examined> all;
  const auto look_at = [&](std::string subject, const std::function<void(Examined&)>& check) {
    Examined& found = all.emplace_back(std::move(subject));
    try {
      check(found);
    } catch (const Error& error) {
      stop_if_interrupted();
      found.problems.push_back(error.diagnostic());
    }
  };

  look_at("models", [&](Examined& found) { examine_models(session, found); });
  look_at("warehouse", [&](Examined& found) { examine_warehouse(session, tables, found); });
  if (const std::string& staging = config.environment.rehearse_in; !staging.empty()) {
    look_at("staging warehouse", [&](Examined& found) {
      examine_warehouse(Session({.project = config.root, .environment = staging}), tables, found);
    });
  }
  look_at("state", [&](Examined& found) { examine_state(session, found); });

  std::set<std::string> registries{config.environment.registry};
  for (const auto& [name, feed] : config.feeds) {
    look_at("feed " + name, [&](Examined& found) { examine_feed(session, *feed, found); });
    registries.insert(feed->kafka.registry);
  }
  for (const std::string& url : registries) {
    if (url.empty() || url == "drumlin") continue;
    look_at("schema registry", [&](Examined& found) { examine_service(url, "/subjects", found); });
  }
  if (const std::string& url = config.environment.connect; !url.empty()) {
    look_at("Kafka Connect", [&](Examined& found) { examine_service(url, "/connectors", found); });
  }
  for (const project::Receiver& receiver : config.alerts.receivers) {
    look_at("receiver " + receiver.name,
            [&](Examined& found) { examine_receiver(receiver, found); });
  }
  if (!config.serve.tls_cert.empty()) {
    look_at("service", [&](Examined& found) { examine_certificate(config, found); });
  }
  return all;
}

}  // namespace drumlin::app

// Telling Slack, PagerDuty or a webhook of an alert.
#pragma once

#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "project/alerts_section.h"
#include "state/alerts.h"

namespace drumlin::notify {

struct Message {
  state::Alert alert;
  /// It tells of the alert's end.
  bool resolves = false;
  std::string environment;
  /// Where the dashboard shows the cause. May be empty.
  std::string link;
};

struct Attempt {
  /// Empty if the receiver took the message. It repeats neither the URL nor the answer's body.
  std::string problem;
  /// The receiver is up, and may take other messages.
  bool only_this_message = false;
};

/// What a webhook is told of it, and `alerts list` shows.
nlohmann::ordered_json alert_json(const state::Alert& alert);

/// Fills in the receiver's ${VARIABLES}, and posts once. Safe on any thread.
Attempt post(const project::Receiver& receiver, const Message& message,
             std::chrono::milliseconds timeout);

}  // namespace drumlin::notify

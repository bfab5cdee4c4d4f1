// Takes alerts from the outbox to their receivers. A message is marked once it has been taken, so a
// crash in between sends it again.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "app/session.h"
#include "state/alerts.h"

namespace drumlin::app {

/// Sends what is due, and what becomes due within `patience`, for at most 15 seconds. Receivers are
/// called side by side, and one process sends at a time. Gives a warning for each receiver whose
/// last attempt here failed.
std::vector<Diagnostic> deliver_alerts(Session& session, std::chrono::seconds patience,
                                       const std::stop_token& stop = {});

struct ListedAlert {
  state::Alert alert;
  std::vector<state::Delivery> deliveries;
};

struct AlertList {
  std::vector<ListedAlert> alerts;
  bool has_receivers = false;
};

/// Oldest first: those that fire, and the latest `resolved` others.
AlertList list_alerts(Session& session, int64_t resolved);

struct ReceiverTest {
  std::string receiver;
  /// Empty if it took the message.
  std::string problem;
};

/// Sends a test alert to that receiver or to all, past the outbox, and resolves it at once.
/// Throws alerts.no-receiver.
std::vector<ReceiverTest> test_receivers(Session& session, const std::optional<std::string>& name);

/// Throws alerts.no-receiver if the environment has none.
void require_receivers(const Session& session);

}  // namespace drumlin::app

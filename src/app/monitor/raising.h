// Keeps the outbox in step with what there is to alert on.
#pragma once

#include <chrono>

#include "app/session.h"

namespace drumlin::app {

/// Notes the moment at which the environment first has receivers. What began before that raises
/// nothing. False if it has none, or the session is offline or in a sandbox.
bool turn_alerts_on(Session& session);

/// Raises an alert for each new cause, and resolves those whose cause is gone. A plan must have
/// waited for `grace` first, since a command that is under way may be about to approve it.
/// False if another process is doing this now.
bool update_alerts(Session& session, std::chrono::seconds grace);

}  // namespace drumlin::app

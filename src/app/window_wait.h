// What people are told of a plan that a maintenance window holds back.
#pragma once

#include <span>

#include "app/session.h"

namespace drumlin::app {

/// Gives that as the `problem` of each plan that waits for a window, or would once approved.
void note_window_waits(Session& session, std::span<state::StoredPlan> plans);

}  // namespace drumlin::app

// The first load after a breaking change is the last of its canaries.
#pragma once

#include <optional>

#include "app/session.h"

namespace drumlin::app {

/// Rolls the plan back, if it is such a change and `failure` is the engine's refusal of that load.
/// Gives the plan as it then stands.
std::optional<state::StoredPlan> roll_back_if_to_blame(Session& session, const plan::Plan& plan,
                                                       const Error& failure);

}  // namespace drumlin::app

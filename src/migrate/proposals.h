// Why a plan cannot go ahead.
#pragma once

#include <string_view>

#include "state/store.h"

namespace drumlin::migrate {

Diagnostic stale(const plan::Plan& plan);
Error wrong_status(const state::StoredPlan& stored, std::string_view wanted);

/// Why a plan that is allowed cannot start at `now`, if a maintenance window holds it.
std::optional<Diagnostic> wait_for_window(const state::StoredPlan& stored,
                                          const plan::Policy& policy, Instant now);

/// Throws unless `actor` may give the plan this status, which is approved or rejected.
void require_decidable(const state::StoredPlan& stored, state::Status status,
                       const plan::Policy& policy, const std::string& actor);

}  // namespace drumlin::migrate

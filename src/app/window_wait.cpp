#include "app/window_wait.h"

#include <utility>

#include "migrate/proposals.h"

namespace drumlin::app {

void note_window_waits(Session& session, std::span<state::StoredPlan> plans) {
  for (state::StoredPlan& stored : plans) {
    if (stored.status != state::Status::pending && stored.status != state::Status::approved)
      continue;
    if (auto wait = migrate::wait_for_window(stored, session.policy(), session.store().now())) {
      stored.problem = std::move(wait);
    } else if (stored.plan.verdict.decision == plan::Decision::review && !stored.problem) {
      state::StoredPlan approved = stored;
      approved.status = state::Status::approved;
      stored.problem = migrate::wait_for_window(approved, session.policy(), session.store().now());
      if (stored.problem) stored.problem->next_step = "approve it at any time, and run again then";
    }
  }
}

}  // namespace drumlin::app

#include "app/regression.h"

#include <fmt/format.h>

#include <algorithm>

namespace drumlin::app {

std::optional<state::StoredPlan> roll_back_if_to_blame(Session& session, const plan::Plan& plan,
                                                       const Error& failure) {
  const bool breaking = std::ranges::any_of(plan.changes, [](const plan::Change& change) {
    return change.change_class >= plan::ChangeClass::breaking;
  });
  if (failure.code() != "warehouse.statement-failed" || !breaking || plan.request.statement ||
      plan.steps.empty()) {
    return std::nullopt;
  }
  const std::string why = fmt::format("the load after it failed: {}", failure.what());
  return session.reconciler().rollback(plan.id, false, why, true).plan;
}

}  // namespace drumlin::app

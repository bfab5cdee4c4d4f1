// A request and a live table to plans. Pure: the same inputs give the same plans, byte for byte.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/plan.h"
#include "plan/steps/steps.h"

namespace drumlin::plan {

/// How the rule starts that refuses a change which someone has rejected.
constexpr std::string_view rejected_rule = "rejected as plan ";

/// An earlier plan for the table.
struct Precedent {
  Ending end = Ending::applied;
  const Plan* plan = nullptr;
};

struct Situation {
  std::optional<Table> live;
  /// Oldest first.
  std::vector<Precedent> precedents;
  /// May be empty.
  AttachmentSource attachments;
  /// Raised when the names of a plan's copies are taken. It does not change the plan's id.
  int serial = 1;
  /// What the rollback of the same changes set aside, to be put back. It does not change the id.
  std::vector<Table> set_aside;
};

struct Plans {
  /// For a model, exactly one, which may have no changes. For a feed, one for the changes that
  /// apply on their own, and others for those that wait.
  std::vector<Plan> plans;
  /// The table once every plan that is not refused has been applied.
  std::optional<Table> planned;
};

Plans make_plans(const Request& request, const Situation& situation, const Policy& policy,
                 const Dialect& dialect);

/// The plan as it would be made now. It has the same id only if it would do the same.
Plan plan_again(const Plan& plan, const Situation& situation, const Policy& policy,
                const Dialect& dialect);

}  // namespace drumlin::plan

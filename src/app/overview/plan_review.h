// What a reviewer is shown of one plan, and what they may do with it. Reads only the state.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

struct TriggeringRecord {
  /// Its file and line, or its topic and offset.
  std::string source;
  /// As JSON: masked, whole or empty, as `[registry] samples` said at the time.
  std::string sample;
  /// Those of its fields whose columns the plan changes.
  std::vector<std::string> fields;
};

struct PlanReview {
  state::StoredPlan stored;
  /// Those of approve, reject, rehearse, apply and rollback that the plan's status and the policy
  /// leave open to the session's actor.
  std::vector<std::string> actions;
  /// Why the actor may not approve a plan that waits for review.
  std::optional<Diagnostic> obstacle;
  std::optional<TriggeringRecord> trigger;
  /// Its latest entries in the ledger, newest first.
  std::vector<state::Entry> entries;
};

PlanReview review_plan(Session& session, std::string_view plan_id);

/// Whether the session's actor may ask for a rollback. It can still be refused, if a later plan
/// builds on this one.
bool can_roll_back(Session& session, const state::StoredPlan& stored);

}  // namespace drumlin::app

#include "app/overview/plan_review.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "app/overview/queue.h"
#include "migrate/proposals.h"
#include "state/activity.h"
#include "state/drift.h"
#include "state/feeds.h"

namespace drumlin::app {
namespace {

using state::Status;
using state::StoredPlan;

std::optional<Diagnostic> objection(const std::function<void()>& require) {
  try {
    require();
    return std::nullopt;
  } catch (const Error& error) {
    return error.diagnostic();
  }
}

bool can_rehearse(const StoredPlan& stored) {
  const plan::Plan& plan = stored.plan;
  return (stored.status == Status::pending || stored.status == Status::approved ||
          stored.status == Status::failed) &&
         !plan.steps.empty() &&
         !std::ranges::contains(plan.changes, "create_table", &plan::Change::kind);
}

std::optional<TriggeringRecord> trigger_of(Session& session, const plan::Plan& plan) {
  std::optional<state::Trigger> trigger = state::DriftState(session.store()).trigger(plan.id);
  if (!trigger) return std::nullopt;
  const Dialect& dialect = session.dialect();
  std::set<std::string> changed;
  for (const plan::Change& change : plan.changes) {
    changed.insert(dialect.name_key(change.column));
    if (change.kind == "rename_column") changed.insert(dialect.name_key(change.to));
  }
  TriggeringRecord record{std::move(trigger->source), std::move(trigger->sample)};
  for (state::StoredField& field :
       state::FeedState(session.store(), dialect.name_key(plan.table)).fields()) {
    if (changed.contains(dialect.name_key(field.column)))
      record.fields.push_back(std::move(field.field));
  }
  return record;
}

}  // namespace

bool can_roll_back(Session& session, const StoredPlan& stored) {
  return stored.status == Status::applied && !stored.plan.steps.empty() && !objection([&] {
           migrate::require_reversible(stored.plan);
           plan::require_steward(session.policy(), stored.plan.table, session.actor());
         });
}

PlanReview review_plan(Session& session, std::string_view plan_id) {
  state::Store& store = session.store();
  PlanReview review{store.find(plan_id)};
  StoredPlan& stored = review.stored;
  const Status status = stored.status;
  if (status == Status::pending || status == Status::approved) {
    if (auto wait = migrate::wait_for_window(stored, session.policy(), store.now()))
      stored.problem = std::move(wait);
  }

  review.trigger = trigger_of(session, stored.plan);
  review.entries = state::Activity(store).entries_of_plan(stored.plan.id);

  const auto against = [&](Status decision) {
    return objection(
        [&] { migrate::require_decidable(stored, decision, session.policy(), session.actor()); });
  };
  const auto offer = [&](const char* action, bool open) {
    if (open) review.actions.emplace_back(action);
  };
  const bool for_review = lane_of(stored) == Lane::review;
  const bool held = status == Status::rejected || status == Status::rolled_back;
  if (for_review) review.obstacle = against(Status::approved);
  offer("approve", (for_review || held) && !against(Status::approved));
  offer("reject", status != Status::rejected && !against(Status::rejected));
  offer("rehearse", can_rehearse(stored));
  // The service applies approved plans by itself, and closing keys is part of a model's load.
  offer("apply", status == Status::pending && !stored.plan.request.close_keys &&
                     session.reconciler().may_start(stored));
  offer("rollback", can_roll_back(session, stored));
  return review;
}

}  // namespace drumlin::app

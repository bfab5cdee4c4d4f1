#include "migrate/reconciler.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/digest.h"
#include "migrate/proposals.h"
#include "plan/diff.h"

namespace drumlin::migrate {
namespace {

using state::Status;
using state::StoredPlan;

bool is_unfinished(const StoredPlan& stored) {
  return stored.status == Status::running || stored.status == Status::undoing;
}

void file_ended(StoredPlan stored, Outcome& outcome) {
  const bool applied = stored.status == Status::applied && !stored.problem;
  (applied ? outcome.applied : outcome.failed).push_back(std::move(stored));
}

// A feed worked out its need for the columns as they were. Asking for a converted one's old type
// again would propose to convert it back.
plan::Request after_conversions(plan::Request request, const Outcome& outcome) {
  for (const StoredPlan& applied : outcome.applied) {
    for (const plan::Change& change : applied.plan.changes) {
      const auto column =
          std::ranges::find(request.need.columns, change.column, &NeededColumn::name);
      if (change.kind == "convert_column" && column != request.need.columns.end()) {
        column->type = Type::of(TypeKind::unknown);
      }
    }
  }
  return request;
}

// Whether undoing `earlier` would pull something from under `later`.
bool builds_on(const plan::Plan& later, const plan::Plan& earlier) {
  const auto columns = [](const plan::Plan& plan) {
    std::set<std::string> names;
    for (const plan::Change& change : plan.changes) {
      names.insert(change.column);
      if (change.kind == "rename_column") names.insert(change.to);
    }
    for (const plan::KeptColumn& kept : plan.kept) names.insert(kept.name);
    return names;
  };
  const std::set<std::string> theirs = columns(later);
  return !later.steps.empty() &&
         std::ranges::any_of(columns(earlier), [&](const std::string& name) {
           return name.empty() || theirs.contains(name);
         });
}

}  // namespace

Reconciler::Reconciler(const Dialect& dialect, state::Store& store, plan::Policy policy,
                       std::string actor, Connect connect)
    : dialect_(dialect),
      store_(store),
      policy_(std::move(policy)),
      actor_(std::move(actor)),
      connect_(std::move(connect)) {}

Bench Reconciler::bench() const {
  return {connect_(), store_, policy_, actor_, observer_, staging_ ? &*staging_ : nullptr};
}

Outcome Reconciler::reconcile(const plan::Request& request) {
  return reconcile(request, connect_().describe_table(request.need.table));
}

Outcome Reconciler::reconcile(const plan::Request& request, std::optional<Table> live) {
  const TableName& table = request.need.table;
  const bool from_feed = request.need.origin.kind == Origin::Kind::feed;
  Outcome outcome{.live = std::move(live)};
  std::optional<state::Lease> lease;
  const auto take_lease = [&] {
    lease.emplace(store_.lease(table));
    finish_unfinished(table, outcome);
  };

  for (const StoredPlan& stored : store_.current_plans(table)) {
    const bool due = from_feed && stored.status == Status::approved &&
                     stored.plan.origin == request.need.origin && may_start(stored);
    if (!lease && (due || is_unfinished(stored))) take_lease();
    if (due) apply_if_current(store_.find(stored.plan.id), outcome);
  }
  // What a stale plan gave way to is proposed again below.
  outcome.waiting.clear();
  outcome.refused.clear();

  // Each plan that is applied changes what the others should be, so they are made anew.
  std::set<std::string> tried;
  for (const StoredPlan& resumed : outcome.applied) tried.insert(resumed.plan.id);
  for (const StoredPlan& resumed : outcome.failed) tried.insert(resumed.plan.id);
  while (true) {
    Proposal proposal =
        propose(from_feed ? after_conversions(request, outcome) : request, outcome.live);
    std::erase_if(proposal.plans, [&](const StoredPlan& it) {
      return it.plan.changes.empty() || tried.contains(it.plan.id);
    });
    const auto next = std::ranges::find_if(
        proposal.plans, [&](const StoredPlan& it) { return may_start(it) || is_unfinished(it); });
    if (next == proposal.plans.end()) {
      for (StoredPlan& stored : proposal.plans) file(std::move(stored), outcome);
      break;
    }
    if (!lease) {
      take_lease();
      continue;
    }
    tried.insert(next->plan.id);
    carry_out(std::move(*next), outcome);
    if (!from_feed) break;
  }
  return outcome;
}

void Reconciler::finish_unfinished(const TableName& table, Outcome& outcome) {
  const Bench work = bench();
  for (StoredPlan& stored : store_.current_plans(table)) {
    if (!is_unfinished(stored)) continue;
    Migration(work, stored).resume();
    if (stored.status == Status::applied || stored.problem) file_ended(std::move(stored), outcome);
  }
  outcome.live = work.warehouse.describe_table(table);
}

void Reconciler::carry_out(StoredPlan stored, Outcome& outcome) {
  const Bench work = bench();
  const TableName table = stored.plan.table;
  const auto is_there = [](const std::optional<Table>& it) { return it.has_value(); };
  // The copies of an earlier run of the same plan are never written over.
  for (int serial = 2; !stored.plan.copies.empty() &&
                       std::ranges::any_of(work.warehouse.describe(stored.plan.copies), is_there);
       ++serial) {
    const StoredPlans ended = store_.ended_plans(table);
    plan::Situation now = situation(outcome.live, ended);
    now.serial = serial;
    stored.plan = plan::plan_again(stored.plan, now, policy_, dialect_);
  }
  Migration(work, stored).start(outcome.live);
  outcome.live = work.warehouse.describe_table(table);
  file_ended(std::move(stored), outcome);
  for (const StoredPlan& other : store_.current_plans(table)) {
    if (other.status != Status::applied &&
        plan::gaps_left(other.plan, outcome.live, dialect_).empty()) {
      supersede(other.plan.id);
    }
  }
}

void Reconciler::apply_if_current(StoredPlan stored, Outcome& outcome) {
  if (stored.status == Status::applied) return;
  if (stored.status == Status::rejected) return file(std::move(stored), outcome);
  const StoredPlans ended = store_.ended_plans(stored.plan.table);
  plan::Plan now = plan::plan_again(stored.plan, situation(outcome.live, ended), policy_, dialect_);
  if (now.id == stored.plan.id && stored.status != Status::superseded) {
    stored = enter(std::move(now));
    return may_start(stored) ? carry_out(std::move(stored), outcome)
                             : file(std::move(stored), outcome);
  }
  if (stored.status != Status::superseded) {
    supersede(stored.plan.id);
    for (StoredPlan& successor : propose(stored.plan.request, outcome.live).plans) {
      if (!successor.plan.changes.empty()) file(std::move(successor), outcome);
    }
  }
  stored.status = Status::superseded;
  stored.problem = stale(stored.plan);
  outcome.refused.push_back(std::move(stored));
}

Outcome Reconciler::apply(std::string_view id) {
  const plan::Plan plan = store_.find(id).plan;
  const state::Lease lease = store_.lease(plan.table);
  Outcome outcome;
  finish_unfinished(plan.table, outcome);
  const auto is_it = [&](const StoredPlan& it) { return it.plan.id == plan.id; };
  if (std::ranges::any_of(outcome.applied, is_it) || std::ranges::any_of(outcome.failed, is_it)) {
    return outcome;
  }
  StoredPlan stored = store_.find(plan.id);
  if (stored.status == Status::applied) throw wrong_status(stored, "applied again");
  if (plan.request.close_keys && stored.status == Status::approved) {
    throw Error("migrate.nothing-to-apply",
                fmt::format("plan {} is a load, not a change to the table", plan.id),
                "it is approved: run the model again");
  }
  apply_if_current(std::move(stored), outcome);
  return outcome;
}

Rollback Reconciler::rollback(std::string_view id, bool dry_run, std::string_view comment) {
  Rollback result{.plan = store_.find(id)};
  StoredPlan& stored = result.plan;
  std::optional<state::Lease> lease;
  if (!dry_run) {
    lease.emplace(store_.lease(stored.plan.table));
    const bool was_undoing = stored.status == Status::undoing;
    Outcome ignored;
    finish_unfinished(stored.plan.table, ignored);
    stored = store_.find(stored.plan.id);
    if (was_undoing) return result;
  }
  const bool is_change = stored.ending == plan::Ending::applied;
  if (!is_change && stored.status != Status::applied) throw wrong_status(stored, "rolled back");
  require_reversible(stored.plan);
  const StoredPlans ended = is_change ? store_.ended_plans(stored.plan.table) : StoredPlans{};
  for (const StoredPlan& later : std::views::reverse(ended)) {
    if (later.plan.id == stored.plan.id) break;
    if (later.ending == plan::Ending::applied && builds_on(later.plan, stored.plan)) {
      throw Error("migrate.later-plan",
                  fmt::format("plan {} builds on plan {}", later.plan.id, stored.plan.id),
                  fmt::format("roll {} back first", later.plan.id));
    }
  }
  if (dry_run) {
    result.sql = plan::undo_ddl(stored.plan);
    for (const plan::Step& step : stored.plan.steps) {
      if (step.aside)
        result.set_aside.push_back("any values written since go to " + to_string(*step.aside));
    }
    return result;
  }
  const Bench work = bench();
  Migration migration(work, stored);
  migration.roll_back(comment);
  result.sql = migration.statements();
  result.set_aside = migration.set_aside();
  return result;
}

// It has no ending, since it bears on no later plan.
std::string Reconciler::record_load(const Origin& origin, const Table& table,
                                    const Reversal& reversal) {
  const Need need{.table = table.name, .origin = origin};
  const std::optional<Table> live = table;
  plan::Plan plan{.id = random_id().substr(0, 12),
                  .table = table.name,
                  .origin = origin,
                  .changes = {{"load", plan::ChangeClass::additive}},
                  .request = {.need = need}};
  plan.steps = {plan::step_of_load(reversal, {dialect_, need, live, {}, plan.id})};
  store_.save({.plan = plan,
               .status = Status::applied,
               .proposed_by = actor_,
               .proposed_at = store_.now()});
  return plan.id;
}

Rehearsal Reconciler::rehearse(const plan::Plan& plan) {
  const state::Lease lease = store_.lease(plan.table);
  Rehearsal rehearsal = rehearse_on_copy(bench(), plan, connect_().describe_table(plan.table));
  state::Entry entry = entry_for(plan, actor_, "rehearsed", rehearsal.skipped);
  entry.checks = rehearsal.checks;
  store_.record(entry);
  return rehearsal;
}

Proposal Reconciler::retire(std::string_view id) {
  const StoredPlan stored = store_.find(id);
  const plan::Plan& plan = stored.plan;
  const std::optional<Table> live = connect_().describe_table(plan.table);
  const plan::Request request{.need = {.table = plan.table, .origin = {.name = plan.origin.name}},
                              .retire = plan.kept};
  if (stored.status != Status::applied || plan.kept.empty() ||
      plan::find_gaps(request, live, dialect_).gaps.empty()) {
    throw Error("migrate.nothing-kept", fmt::format("plan {} keeps no old column", plan.id));
  }
  return propose(request, live);
}

std::vector<StoredPlan> Reconciler::recover() {
  std::vector<StoredPlan> settled;
  for (const StoredPlan& seen : store_.unfinished_plans()) {
    const auto lease = store_.try_lease(seen.plan.table);
    StoredPlan stored = store_.find(seen.plan.id);
    if (!lease || !is_unfinished(stored)) continue;
    try {
      Migration(bench(), stored).resume();
    } catch (const Error& error) {
      // One table that cannot be put right holds up only those who need it.
      if (is_passing(error)) throw;
      stored.problem = error.diagnostic();
    }
    settled.push_back(std::move(stored));
  }
  if (!store_.leftovers().empty()) remove_leftovers(bench());
  return settled;
}

}  // namespace drumlin::migrate

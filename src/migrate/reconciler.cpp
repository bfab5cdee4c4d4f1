#include "migrate/reconciler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <set>

#include "migrate/copies.h"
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

// The tables to which rollbacks have moved values, since the plan's changes were last applied.
std::vector<Table> set_aside_from(const plan::Plan& plan, const Bench& bench,
                                  const std::optional<Table>& live) {
  std::vector<std::string> places;
  for (const state::Entry& entry :
       bench.store.history(plan.table, INT32_MAX) | std::views::reverse) {
    const auto is_in_it = [&](const plan::Change& change) {
      return std::ranges::any_of(entry.changes, [&](const plan::Change& it) {
        // Another new table is no place for the rows of the one that was taken back.
        return it.kind == change.kind && it.column == change.column &&
               (it.kind != "create_table" || entry.plan_id == plan.id);
      });
    };
    if (entry.origin != plan.origin || std::ranges::none_of(plan.changes, is_in_it)) continue;
    if (entry.event == "applied") break;
    places.append_range(entry.set_aside);
  }
  std::vector<Table> tables;
  if (places.empty()) return tables;
  const std::vector<Table> copies = copies_of(bench.warehouse, plan.table);
  for (const std::string& place : places) {
    std::ranges::copy_if(copies, std::back_inserter(tables), [&](const Table& copy) {
      return place.ends_with(" " + to_string(copy.name)) && is_aside(copy.name);
    });
  }
  // It may have masked columns.
  if (live) tables.push_back(*live);
  return tables;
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

  // A statement or a suspicion may leave no sign of having been dealt with, and would run twice.
  const auto has_met_it = [&](const StoredPlan& it) {
    const plan::Request& met = it.plan.request;
    return it.plan.origin == request.need.origin && met.statement == request.statement &&
           met.suspicion == request.suspicion;
  };
  if ((request.statement || request.suspicion) &&
      std::ranges::any_of(outcome.applied, has_met_it)) {
    return outcome;
  }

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
  const StoredPlans ended = stored.plan.copies.empty() ? StoredPlans{} : store_.ended_plans(table);
  plan::Situation now = situation(outcome.live, ended);
  if (std::ranges::any_of(ended, [](const StoredPlan& it) {
        return it.ending == plan::Ending::rolled_back || it.ending == plan::Ending::failed;
      })) {
    now.set_aside = set_aside_from(stored.plan, work, outcome.live);
  }
  if (!now.set_aside.empty()) stored.plan = plan::plan_again(stored.plan, now, policy_, dialect_);
  // The copies of an earlier run of the same plan are never written over.
  while (!stored.plan.copies.empty() &&
         std::ranges::any_of(work.warehouse.describe(stored.plan.copies), is_there)) {
    ++now.serial;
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
    stored = as_proposed(std::move(now));
    enter(stored);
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

std::vector<Rehearsal> Reconciler::rehearse(std::span<const Act> acts) {
  return rehearse_in_turn(bench(), acts);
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

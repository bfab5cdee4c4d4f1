// The half of the reconciler that changes only the state: proposing, approving and rejecting.
#include "migrate/proposals.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "migrate/reconciler.h"
#include "plan/diff.h"
#include "schema/fit.h"

namespace drumlin::migrate {
namespace {

using plan::Decision;
using state::Status;
using state::StoredPlan;

bool is_waiting(const StoredPlan& stored) {
  return stored.status == Status::pending || stored.status == Status::approved ||
         stored.status == Status::failed;
}

bool is_recordable(const StoredPlan& fresh) {
  return !fresh.plan.changes.empty() && fresh.status != Status::rejected;
}

// Whether the state's plan stays as it is when `plan` is proposed.
bool stands_for(const StoredPlan& known, const plan::Plan& plan) {
  if (known.status == Status::running || known.status == Status::undoing) {
    return known.plan.id == plan.id;
  }
  return is_waiting(known) && known.status != Status::failed && known.plan == plan;
}

bool rewrites(const plan::Plan& plan) {
  return std::ranges::any_of(plan.steps, &plan::Step::rewrites);
}

// A batch shows only a part of what a feed needs. With what its waiting plans asked for added in,
// those plans stay the same from batch to batch, or grow.
void add_earlier_needs(Need& need, const Need& earlier, const Dialect& dialect) {
  for (const NeededColumn& column : earlier.columns) {
    const auto found = std::ranges::find_if(need.columns, [&](const NeededColumn& it) {
      return dialect.same_name(it.name, column.name);
    });
    if (found == need.columns.end()) {
      need.columns.push_back(column);
    } else if (const auto both = join(column.type, found->type)) {
      if (*both == column.type) found->reason = column.reason;
      found->type = *both;
      found->nullable |= column.nullable;
    }
  }
}

// The same columns in another order would make another statement, and so another id.
void keep_order(Need& need, const Need& earlier) {
  std::ranges::stable_sort(need.columns, {}, [&](const NeededColumn& column) {
    return std::ranges::find(earlier.columns, column.name, &NeededColumn::name) -
           earlier.columns.begin();
  });
}

}  // namespace

std::vector<std::string> Reconciler::kept_columns(const TableName& table) {
  std::vector<std::string> names;
  for (const StoredPlan& stored : store_.current_plans(table)) {
    if (stored.status != Status::applied) continue;
    for (const plan::KeptColumn& kept : stored.plan.kept) names.push_back(kept.name);
  }
  return names;
}

plan::Situation Reconciler::situation(const std::optional<Table>& live,
                                      const StoredPlans& ended) const {
  plan::Situation situation{.live = live};
  for (const StoredPlan& each : ended) situation.precedents.push_back({each.ending, &each.plan});
  if (connect_ && live) {
    situation.attachments = [this, &live](const std::string& column) {
      return attachments_of(connect_(), *live, column);
    };
  }
  return situation;
}

Proposal Reconciler::propose(const plan::Request& request, const std::optional<Table>& live) {
  Draft made = draft(request, live);
  record(std::span(&made, 1));
  return std::move(made.proposal);
}

Draft Reconciler::draft(const plan::Request& request, const std::optional<Table>& live) {
  const TableName& table = request.need.table;
  const bool from_feed = request.need.origin.kind == Origin::Kind::feed;
  Draft result{.current = store_.current_plans(table)};
  const StoredPlans& current = result.current;
  const auto is_own = [&](const StoredPlan& it) {
    return is_waiting(it) && it.plan.origin == request.need.origin;
  };
  plan::Request whole = request;
  for (const StoredPlan& stored : current) {
    if (from_feed && is_own(stored)) {
      add_earlier_needs(whole.need, stored.plan.request.need, dialect_);
      keep_order(whole.need, stored.plan.request.need);
    }
    // The old name of a renamed column is no required column that the writer has left out.
    for (const plan::KeptColumn& kept : stored.plan.kept) {
      if (stored.status == Status::applied && kept.renamed && live &&
          dialect_.find_column(*live, kept.successor) &&
          !std::ranges::contains(whole.need.renames, Rename{kept.name, kept.successor})) {
        whole.need.renames.push_back({kept.name, kept.successor});
      }
    }
  }

  const bool has_gaps = !plan::find_gaps(whole, live, dialect_).gaps.empty();
  const StoredPlans ended = has_gaps ? store_.ended_plans(table) : StoredPlans{};
  plan::Plans made = plan::make_plans(whole, situation(live, ended), policy_, dialect_);
  Proposal& proposal = result.proposal;
  proposal.planned = std::move(made.planned);
  for (plan::Plan& plan : made.plans) {
    StoredPlan& stored = proposal.plans.emplace_back(as_proposed(std::move(plan)));
    stored.problem = wait_for_window(stored, policy_, store_.now());
  }

  for (const StoredPlan& stored : current) {
    const auto has = [&](auto member) {
      return std::ranges::any_of(proposal.plans, [&](const StoredPlan& it) {
        return it.plan.*member == stored.plan.*member;
      });
    };
    if (!is_own(stored) || has(&plan::Plan::id)) continue;
    const auto is_covered = [&](const plan::Change& change) {
      return std::ranges::any_of(proposal.plans, [&](const StoredPlan& it) {
        return std::ranges::any_of(it.plan.changes, [&](const plan::Change& other) {
          return other.kind == change.kind && other.column == change.column &&
                 other.to == change.to;
        });
      });
    };
    if (has(&plan::Plan::subject) || std::ranges::all_of(stored.plan.changes, is_covered) ||
        plan::gaps_left(stored.plan, live, dialect_).empty()) {
      result.outdated.push_back(stored.plan.id);
    }
  }
  return result;
}

void Reconciler::record(std::span<Draft> drafts) {
  std::vector<StoredPlan*> unrecorded;
  std::vector<std::string> outdated;
  for (Draft& each : drafts) {
    outdated.append_range(each.outdated);
    for (StoredPlan& fresh : each.proposal.plans) {
      const auto known = std::ranges::find_if(
          each.current, [&](const StoredPlan& it) { return stands_for(it, fresh.plan); });
      if (known != each.current.end() && is_recordable(fresh)) {
        fresh = std::move(*known);
        each.current.erase(known);
      } else if (is_recordable(fresh)) {
        unrecorded.push_back(&fresh);
      }
    }
  }
  // With nothing new, there is no need to wait for other writers.
  if (!unrecorded.empty() || !outdated.empty()) {
    store_.connection().transact([&] {
      for (StoredPlan* fresh : unrecorded) enter(*fresh);
      for (const std::string& id : outdated) supersede(id);
    });
  }
  for (Draft& each : drafts) {
    for (StoredPlan& stored : each.proposal.plans) {
      if (auto wait = wait_for_window(stored, policy_, store_.now()))
        stored.problem = std::move(wait);
    }
  }
}

StoredPlan Reconciler::as_proposed(plan::Plan plan) {
  for (const plan::Change& change : plan.changes) {
    if (!impact_ || change.change_class < plan::ChangeClass::breaking) continue;
    for (std::string& line : impact_({plan.table, change.column})) {
      if (!std::ranges::contains(plan.request.impact, line))
        plan.request.impact.push_back(std::move(line));
    }
  }
  StoredPlan fresh{.plan = std::move(plan), .proposed_by = actor_, .proposed_at = store_.now()};
  if (fresh.plan.changes.empty()) return fresh;
  if (fresh.plan.verdict.rule.starts_with(plan::rejected_rule)) {
    fresh.status = Status::rejected;
    fresh.decided_by =
        store_.find(fresh.plan.verdict.rule.substr(plan::rejected_rule.size())).decided_by;
  }
  return fresh;
}

void Reconciler::enter(StoredPlan& fresh) {
  if (!is_recordable(fresh)) return;
  fresh.problem.reset();  // A closed window is not stored.
  store_.connection().transact([&] {
    if (std::optional<StoredPlan> known = store_.with_id(fresh.plan.id)) {
      if (stands_for(*known, fresh.plan)) {
        fresh = std::move(*known);
        return;
      }
      fresh.ending = known->ending;
      if (known->status != Status::applied) fresh.problem = known->problem;
      if (is_waiting(*known)) {
        fresh.proposed_by = known->proposed_by;
        fresh.proposed_at = known->proposed_at;
      }
      if (known->status == Status::approved) {
        fresh.status = Status::approved;
        fresh.decided_by = known->decided_by;
      }
    }
    store_.save(fresh);
  });
}

void Reconciler::supersede(const std::string& id) {
  store_.connection().transact([&] {
    std::optional<StoredPlan> stored = store_.with_id(id);
    if (!stored || !is_waiting(*stored)) return;
    stored->status = stored->ending == plan::Ending::applied ? Status::applied : Status::superseded;
    store_.save(*stored);
  });
}

bool Reconciler::may_start(const StoredPlan& stored) const {
  const Decision decision = stored.plan.verdict.decision;
  const bool allowed = stored.status == Status::approved
                           ? decision != Decision::refuse
                           : stored.status == Status::pending && decision == Decision::automatic;
  return allowed &&
         (stored.plan.steps.empty() ||
          !plan::closed_windows(policy_, stored.plan.table, rewrites(stored.plan), store_.now()));
}

void Reconciler::file(StoredPlan stored, Outcome& outcome) const {
  const plan::Plan& plan = stored.plan;
  if (plan.verdict.decision == Decision::refuse || stored.status == Status::rejected) {
    return outcome.refused.push_back(std::move(stored));
  }
  stored.problem = wait_for_window(stored, policy_, store_.now());
  outcome.waiting.push_back(std::move(stored));
}

void require_decidable(const StoredPlan& stored, Status status, const plan::Policy& policy,
                       const std::string& actor) {
  const plan::Plan& plan = stored.plan;
  plan::require_steward(policy, plan.table, actor);
  const bool approving = status == Status::approved;
  if (stored.status == Status::superseded) throw Error(stale(plan));
  if (stored.status == Status::applied || stored.status == Status::running ||
      (stored.status == Status::undoing && approving)) {
    throw wrong_status(stored, to_string(status));
  }
  if (approving && plan.verdict.decision == Decision::refuse) {
    throw Error("plan.refused", fmt::format("plan {} is refused: {}", plan.id, plan.verdict.rule),
                "change the policy or the model; an approval cannot override it");
  }
  if (approving && policy.second_person && equal_ignoring_case(actor, stored.proposed_by)) {
    throw Error("plan.needs-second-person",
                fmt::format("{} proposed plan {}, and so cannot approve it", actor, plan.id),
                "ask someone else");
  }
}

StoredPlan Reconciler::decide(std::string_view id, Status status, std::string_view comment) {
  StoredPlan stored;
  store_.connection().transact([&] {
    stored = store_.find(id);
    const plan::Plan& plan = stored.plan;
    require_decidable(stored, status, policy_, actor_);
    const bool approving = status == Status::approved;
    stored.status = status;
    stored.decided_by = actor_;
    if (!approving) {
      stored.ending = plan::Ending::rejected;
    } else if (stored.ending == plan::Ending::rejected) {
      stored.ending = plan::Ending::none;
    }
    store_.save(stored);
    state::Entry entry =
        entry_for(plan, actor_, std::string(to_string(status)), std::string(comment));
    entry.sql = plan::ddl(plan);
    store_.record(entry);
  });
  return stored;
}

StoredPlan Reconciler::approve(std::string_view id, std::string_view comment) {
  return decide(id, Status::approved, comment);
}

StoredPlan Reconciler::reject(std::string_view id, std::string_view comment) {
  return decide(id, Status::rejected, comment);
}

std::optional<Diagnostic> wait_for_window(const StoredPlan& stored, const plan::Policy& policy,
                                          Instant now) {
  const plan::Plan& plan = stored.plan;
  const bool allowed =
      stored.status == Status::approved || plan.verdict.decision == Decision::automatic;
  if (!allowed || plan.steps.empty()) return std::nullopt;
  return plan::closed_windows(policy, plan.table, rewrites(plan), now)
      .transform([&](const std::string& windows) {
        return Diagnostic{
            .code = "plan.outside-window",
            .message = fmt::format("plan {} waits for a maintenance window: {}", plan.id, windows),
            .next_step = "run again then",
            .severity = Severity::warning};
      });
}

Diagnostic stale(const plan::Plan& plan) {
  return {.code = "migrate.stale-plan",
          .message = fmt::format("plan {} is out of date: {} or what is needed of it has changed",
                                 plan.id, to_string(plan.table)),
          .next_step = "`drumlin status` shows the plan that took its place, if one is needed"};
}

Error wrong_status(const StoredPlan& stored, std::string_view wanted) {
  const auto words = [](std::string_view status) { return replace_all(status, "_", " "); };
  return {"migrate.wrong-status", fmt::format("plan {} is {}, so it cannot be {}", stored.plan.id,
                                              words(to_string(stored.status)), words(wanted))};
}

}  // namespace drumlin::migrate

// The one path from a need to a changed table, for feeds and models alike.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "migrate/migration.h"
#include "migrate/rehearsal.h"
#include "plan/planner.h"
#include "state/store.h"
#include "warehouse/warehouse.h"

namespace drumlin::migrate {

struct Proposal {
  /// For a model, exactly one; without changes it only carries the DML, and is not recorded.
  /// For a feed, one for all that is safe and one for each change that waits; none without a gap.
  std::vector<state::StoredPlan> plans;
  /// The table as it will be once every plan that is not refused has been applied.
  std::optional<Table> planned;
};

/// A proposal that is not recorded yet.
struct Draft {
  Proposal proposal;
  /// The table's plans in the state, and the ids of those that this one supersedes.
  std::vector<state::StoredPlan> current;
  std::vector<std::string> outdated;
};

/// Only plans with changes appear here.
struct Outcome {
  std::vector<state::StoredPlan> applied;
  /// For an approval or, if `problem` is set, for a maintenance window.
  std::vector<state::StoredPlan> waiting;
  /// By policy, by a person, or because a change is blocked.
  std::vector<state::StoredPlan> refused;
  /// Tried, and taken back. `problem` says why.
  std::vector<state::StoredPlan> failed;
  /// The table as it is now.
  std::optional<Table> live;

  /// Whether the table now meets the whole need.
  bool ready() const { return waiting.empty() && refused.empty() && failed.empty(); }
};

struct Rollback {
  state::StoredPlan plan;
  /// What ran or, in a dry run, would.
  std::vector<std::string> sql;
  /// Where the values written since the migration are, in words.
  std::vector<std::string> set_aside;
};

/// For one thread. Plan ids may be shortened to any unique prefix.
class Reconciler {
 public:
  /// Gives the connection, and is called whenever one is needed. Leave it empty to work offline:
  /// then only propose, approve and reject may be called.
  using Connect = std::function<Warehouse&()>;

  Reconciler(const Dialect& dialect, state::Store& store, plan::Policy policy, std::string actor,
             Connect connect = {});

  /// Plans and records, and changes nothing in the warehouse. It reads from the warehouse only
  /// for a change of type, to find the views and indexes that must follow.
  Proposal propose(const plan::Request& request, const std::optional<Table>& live);
  /// Its two halves. The first writes nothing, and the caller may fill in its plans' DML. The
  /// second records many drafts in one transaction, and brings their plans into line with the
  /// state.
  Draft draft(const plan::Request& request, const std::optional<Table>& live);
  void record(std::span<Draft> drafts);

  /// Finishes what an earlier run left half done, proposes, then rehearses and applies what policy
  /// allows or someone approved. A feed's approved plans are applied even if this need does not
  /// ask for them. It throws only for failures that a retry may get past, and for interrupts.
  Outcome reconcile(const plan::Request& request);
  /// The same from a description that the caller holds. With nothing to apply, it does not touch
  /// the warehouse.
  Outcome reconcile(const plan::Request& request, std::optional<Table> live);

  /// Whether policy or an approval lets the plan start now.
  bool may_start(const state::StoredPlan& stored) const;

  /// Gives the lines that say what a change of the column would break, or of the whole table if
  /// the column is empty. It is asked for each breaking or complex change.
  using Impact = std::function<std::vector<std::string>(const ColumnName&)>;
  void explain_impact(Impact impact) { impact_ = std::move(impact); }

  /// Also takes back a rejection, and releases a plan that failed or was rolled back.
  state::StoredPlan approve(std::string_view id, std::string_view comment = {});
  state::StoredPlan reject(std::string_view id, std::string_view comment = {});

  /// Applies one plan if it may be. If the table has moved since it was planned, it is superseded:
  /// it is then in `refused`, with the problem migrate.stale-plan, and its successor in `waiting`.
  Outcome apply(std::string_view id);

  /// Undoes an applied plan, and holds its changes until someone approves them again.
  /// `regressed`: no person asks for it, but a failure after the plan, which `comment` describes.
  Rollback rollback(std::string_view id, bool dry_run = false, std::string_view comment = {},
                    bool regressed = false);

  /// Tries the plan on a copy of the table's rows, removes the copy, and writes to the ledger.
  Rehearsal rehearse(const plan::Plan& plan);
  /// Tries several, each on what those before it leave. It records nothing.
  std::vector<Rehearsal> rehearse(std::span<const Act> acts);
  void rehearse_in(Staging staging) { staging_ = std::move(staging); }

  /// Stores a load as a plan that has been applied, and returns the id by which to roll it back.
  std::string record_load(const Origin& origin, const Table& table, const Reversal& reversal);

  /// The old columns that applied plans kept. A load must not carry their values to new rows.
  std::vector<std::string> kept_columns(const TableName& table);

  /// Proposes to drop the old columns that an applied plan kept.
  Proposal retire(std::string_view id);

  /// Finishes or undoes every plan whose runner died, and removes the rehearsal copies that it
  /// left. Call it before describing tables for a run. Returns the plans that it settled.
  std::vector<state::StoredPlan> recover();

  /// Called with each statement of a migration before it runs, then with "done"; with
  /// "committed" after a transaction, and with "journalled" when the journal has moved.
  void observe(std::function<void(std::string_view)> observer) { observer_ = std::move(observer); }

 private:
  using StoredPlans = std::vector<state::StoredPlan>;

  // proposals.cpp
  plan::Situation situation(const std::optional<Table>& live, const StoredPlans& ended) const;
  state::StoredPlan as_proposed(plan::Plan plan);
  void enter(state::StoredPlan& fresh);
  void supersede(const std::string& id);
  state::StoredPlan decide(std::string_view id, state::Status status, std::string_view comment);
  void file(state::StoredPlan stored, Outcome& outcome) const;

  // reconciler.cpp
  Bench bench() const;
  void finish_unfinished(const TableName& table, Outcome& outcome);
  void apply_if_current(state::StoredPlan stored, Outcome& outcome);
  void carry_out(state::StoredPlan stored, Outcome& outcome);

  const Dialect& dialect_;
  state::Store& store_;
  plan::Policy policy_;
  std::string actor_;
  Connect connect_;
  Impact impact_;
  std::optional<Staging> staging_;
  std::function<void(std::string_view)> observer_;
};

}  // namespace drumlin::migrate

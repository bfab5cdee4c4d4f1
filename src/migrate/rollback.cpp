// The part of the reconciler that takes back plans and loads.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "migrate/copies.h"
#include "migrate/proposals.h"
#include "migrate/reconciler.h"
#include "schema/fit.h"

namespace drumlin::migrate {
namespace {

using state::Status;
using state::StoredPlan;

constexpr size_t journals_kept = 5;
constexpr size_t id_digits = 12;
/// So many of a table's ledger entries are searched for journals that have had their time.
constexpr int64_t recent_entries = 40;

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
  const bool rebuilds = std::ranges::any_of(earlier.copies, [](const TableName& copy) {
    return lower(copy.name).contains("__original_");
  });
  const std::set<std::string> theirs = columns(later);
  return !later.steps.empty() &&
         (rebuilds || std::ranges::any_of(columns(earlier), [&](const std::string& name) {
            return name.empty() || theirs.contains(name);
          }));
}

// The ids of the table's latest loads that can be rolled back or have been, the latest first.
std::vector<std::string> recent_loads(state::Store& store, const TableName& table,
                                      int64_t entries) {
  std::vector<std::string> ids;
  for (state::Entry& entry : store.history(table, entries) | std::views::reverse) {
    if (entry.event == "loaded" && !entry.plan_id.empty()) ids.push_back(std::move(entry.plan_id));
  }
  return ids;
}

void require_latest(state::Store& store, const StoredPlan& stored) {
  const plan::Plan& plan = stored.plan;
  const auto refuse = [&](const std::string& later) {
    throw Error("migrate.later-plan", fmt::format("plan {} builds on plan {}", later, plan.id),
                fmt::format("roll {} back first", later));
  };
  if (stored.ending != plan::Ending::applied) {
    for (const std::string& id : recent_loads(store, plan.table, INT32_MAX)) {
      if (id == plan.id) break;
      if (const auto later = store.with_id(id); later && later->status == Status::applied)
        refuse(id);
    }
    return;
  }
  for (const StoredPlan& later : store.ended_plans(plan.table) | std::views::reverse) {
    if (later.plan.id == plan.id) break;
    if (later.ending == plan::Ending::applied && builds_on(later.plan, plan)) refuse(later.plan.id);
  }
}

// Without a transaction, a load's undo would find out only when it had removed the new versions.
void require_journal_to_fit(Warehouse& warehouse, const plan::Plan& load) {
  const std::optional<Table> journal = warehouse.describe_table(load.copies.front());
  const std::optional<Table> live = warehouse.describe_table(load.table);
  if (!journal || !live) return;
  for (const Column& kept : journal->columns) {
    const Column* now = warehouse.dialect().find_column(*live, kept.name);
    if (lower(kept.name).starts_with("_drumlin_") ||
        (now != nullptr && (kept.type == now->type || fits(kept.type, now->type)))) {
      continue;
    }
    throw Error("migrate.later-plan",
                fmt::format("the column {} of {} has changed since load {}", kept.name,
                            to_string(load.table), load.id),
                "bring it back first, by rolling back or applying again the plan that changed it");
  }
}

}  // namespace

Rollback Reconciler::rollback(std::string_view id, bool dry_run, std::string_view comment,
                              bool regressed) {
  Rollback result{.plan = store_.find(id)};
  StoredPlan& stored = result.plan;
  std::optional<state::Lease> lease;
  if (!dry_run) {
    lease.emplace(store_.lease(stored.plan.table));
    const bool was_undoing = stored.status == Status::undoing;
    Outcome ignored;
    finish_unfinished(stored.plan.table, ignored);
    stored = store_.find(stored.plan.id);
    if (was_undoing) {
      const state::Entry entry = store_.history(stored.plan.table, 1).at(0);
      if (entry.plan_id != stored.plan.id) return result;
      return {std::move(stored), entry.sql, entry.set_aside};
    }
  }
  if (stored.ending != plan::Ending::applied && stored.status != Status::applied) {
    throw wrong_status(stored, "rolled back");
  }
  require_reversible(stored.plan);
  require_latest(store_, stored);
  if (stored.ending != plan::Ending::applied && !stored.plan.copies.empty()) {
    require_journal_to_fit(connect_(), stored.plan);
  }
  if (dry_run) {
    result.sql = plan::undo_ddl(stored.plan);
    for (const TableName& aside : asides_of(stored.plan)) {
      result.set_aside.push_back("any values written since go to " + to_string(aside));
    }
    return result;
  }
  const Bench work = bench();
  Migration migration(work, stored);
  migration.roll_back(comment, regressed);
  result.sql = migration.statements();
  result.set_aside = migration.set_aside();
  return result;
}

// It has no ending, since it bears on no later plan.
std::string Reconciler::record_load(const Origin& origin, const Table& table,
                                    const Reversal& reversal) {
  const std::vector<std::string> earlier = recent_loads(store_, table.name, recent_entries);
  for (const std::string& id :
       earlier | std::views::drop(journals_kept - 1) | std::views::take(2)) {
    std::optional<StoredPlan> old = store_.with_id(id);
    if (!old || old->status != Status::applied || old->plan.copies.empty()) continue;
    connect_().clean_up(dialect_.ddl().drop_table(old->plan.copies.front()));
    old->plan.copies.clear();
    old->plan.steps = {
        {.title = "load",
         .irreversible =
             fmt::format("only a table's last {} loads keep what they replaced", journals_kept)}};
    store_.save(*old);
  }

  const Need need{.table = table.name, .origin = origin};
  const std::optional<Table> live = table;
  plan::Plan plan{.id = random_id().substr(0, id_digits),
                  .table = table.name,
                  .origin = origin,
                  .changes = {{"load", plan::ChangeClass::additive}},
                  .request = {.need = need}};
  plan.steps = {plan::step_of_load(reversal, {dialect_, need, live, {}, plan.id})};
  if (reversal.journal) plan.copies = {reversal.journal->table};
  store_.save({.plan = plan,
               .status = Status::applied,
               .proposed_by = actor_,
               .proposed_at = store_.now()});
  return plan.id;
}

}  // namespace drumlin::migrate

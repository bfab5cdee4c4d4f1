#include "migrate/migration.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "driver/disk_full.h"
#include "migrate/copies.h"
#include "migrate/rehearsal.h"
#include "plan/diff.h"

namespace drumlin::migrate {
namespace {

using plan::Ending;
using state::Status;

/// Other writers may delete rows meanwhile, so only a fall below this share counts as a loss.
constexpr double least_share_kept = 0.9;

bool retypes(const plan::Change& change) {
  return change.kind == "widen_column" || change.kind == "convert_column";
}

const plan::Step* irreversible_step(const plan::Plan& plan) {
  const auto found = std::ranges::find_if(
      plan.steps, [](const plan::Step& step) { return !step.irreversible.empty(); });
  return found == plan.steps.end() ? nullptr : &*found;
}

const state::CheckResult* first_failure(const std::vector<state::CheckResult>& checks) {
  const auto found = std::ranges::find(checks, false, &state::CheckResult::passed);
  return found == checks.end() ? nullptr : &*found;
}

void journal(const Bench& bench, const state::StoredPlan& stored) {
  bench.store.journal(stored);
  if (bench.observer) bench.observer("journalled");
}

// Where values are once the plan has been undone, in words that end in a table's name.
std::vector<std::string> places_of_values(Warehouse& warehouse, const plan::Plan& plan) {
  std::vector<TableName> names = asides_of(plan);
  for (const TableName& copy : plan.copies) {
    if (!is_aside(copy) && lower(copy.name).contains("__backup_")) names.push_back(copy);
  }
  std::vector<std::string> places;
  if (names.empty()) return places;
  for (const auto& [name, table] : std::views::zip(names, warehouse.describe(names))) {
    if (!table) continue;
    places.push_back((is_aside(name)
                          ? "values written since are in "
                          : "rows that have changed since the plan are, as they were, in ") +
                     to_string(name));
  }
  const Dialect& dialect = warehouse.dialect();
  const TableName view = sibling(plan.table, dialect.suffixed(plan.table.name, "__masked"));
  const auto makes_it = [&](const std::string& sql) {
    return sql.starts_with(fmt::format("CREATE OR REPLACE VIEW {} ", dialect.quote(view)));
  };
  if (!places.empty() && std::ranges::any_of(plan::undo_ddl(plan), makes_it)) {
    places.push_back("they also stay in masked columns, without which the table reads as " +
                     to_string(view));
  }
  return places;
}

}  // namespace

state::Entry entry_for(const plan::Plan& plan, std::string actor, std::string event,
                       std::string why) {
  return {.actor = std::move(actor),
          .event = std::move(event),
          .plan_id = plan.id,
          .table = plan.table,
          .origin = plan.origin,
          .why = std::move(why),
          .changes = plan.changes};
}

void require_reversible(const plan::Plan& plan) {
  if (const plan::Step* step = irreversible_step(plan)) {
    throw Error("migrate.cannot-undo", fmt::format("plan {} cannot be rolled back", plan.id),
                step->irreversible);
  }
}

Migration::Migration(const Bench& bench, state::StoredPlan& stored)
    : bench_(bench),
      stored_(stored),
      plan_(stored.plan),
      runner_(bench, plan_.table),
      began_(bench.store.now()) {}

void Migration::start(const std::optional<Table>& live) {
  Rehearsal rehearsal = rehearse_on_copy(bench_, plan_, live);
  runner_.checks = std::move(rehearsal.checks);
  if (!rehearsal.skipped.empty())
    runner_.checks.push_back({"not rehearsed", true, rehearsal.skipped});
  if (const state::CheckResult* failure = first_failure(runner_.checks)) {
    stored_.problem = rehearsal.problem.value_or(
        Diagnostic{.code = "migrate.rehearsal-failed",
                   .message = fmt::format("the rehearsal of plan {} failed at \"{}\": {}", plan_.id,
                                          failure->name, failure->detail),
                   .next_step = "the table is unchanged; find the cause, and try again"});
    // These end by themselves, so the plan keeps its place and its approval.
    if (stored_.problem->code == "migrate.mutations-pending") return;
    return end(Status::failed, Ending::failed, stored_.problem->message);
  }
  const Counts before = take_counts();
  if (!before.empty()) runner_.rows = before.front();
  stored_.status = Status::running;
  stored_.step = stored_.bucket = 0;
  stored_.problem.reset();
  bench_.store.save(stored_);
  forwards(false, before);
}

void Migration::resume() {
  if (stored_.status == Status::undoing) return backwards();
  for (int at = 0; at < stored_.step; ++at) {
    runner_.statements.append_range(plan::statements(plan_.steps[at].actions));
  }
  const std::optional<Table> live = bench_.warehouse.describe_table(plan_.table);
  runner_.rows = live ? live->rows.value_or(0) : 0;
  forwards(true, {});
}

Migration::Counts Migration::take_counts() const {
  if (plan_.request.statement || std::ranges::none_of(plan_.steps, &plan::Step::rewrites))
    return {};
  const Dialect& dialect = bench_.warehouse.dialect();
  const std::optional<Table> live = bench_.warehouse.describe_table(plan_.table);
  if (!live) return {};
  std::string list = "count(*)";
  for (const plan::Change& change : plan_.changes) {
    if (!retypes(change) || !dialect.find_column(*live, change.column)) continue;
    list += fmt::format(", count({})", dialect.quote(change.column));
  }
  Counts counts;
  const auto rows =
      bench_.warehouse.query(fmt::format("SELECT {} FROM {}", list, dialect.ddl().rows_of(*live)));
  for (const Cell& cell : rows.at(0)) counts.push_back(std::stoll(cell.value()));
  return counts;
}

void Migration::forwards(bool again, const Counts& before) {
  try {
    while (stored_.step < std::ssize(plan_.steps)) {
      runner_.run(plan_.steps[stored_.step], std::exchange(again, false), stored_.bucket,
                  [&] { journal(bench_, stored_); });
      ++stored_.step;
      stored_.bucket = 0;
      journal(bench_, stored_);
    }
    check_afterwards(before);
  } catch (const Error& error) {
    // Such a step may be what fills the disk, and would do so again at every try.
    const bool is_too_large = driver::is_disk_full(error) &&
                              stored_.step < std::ssize(plan_.steps) &&
                              plan_.steps[stored_.step].rewrites;
    if (is_passing(error) && !is_too_large) throw;
    return give_up(error.diagnostic());
  }
  std::string why = plan_.verdict.rule;
  if (!stored_.decided_by.empty())
    why = fmt::format("approved by {} ({})", stored_.decided_by, why);
  end(Status::applied, Ending::applied, why);
}

void Migration::check_afterwards(const Counts& before) {
  std::vector<state::CheckResult> checks;
  if (plan_.steps.empty()) return;
  if (!plan_.request.statement && !plan_.request.suspicion) {
    const Dialect& dialect = bench_.warehouse.dialect();
    const size_t left =
        plan::gaps_left(plan_, bench_.warehouse.describe_table(plan_.table), dialect).size();
    checks.push_back({"no gap remains", left == 0, fmt::format("found {}", left)});
  }
  const Counts after = before.empty() ? Counts{} : take_counts();
  for (size_t at = 0; at < before.size() && before.size() == after.size(); ++at) {
    checks.push_back(
        {at == 0 ? "the table keeps its rows" : "a changed column has no more NULLs",
         static_cast<double>(after[at]) >= static_cast<double>(before[at]) * least_share_kept,
         fmt::format("{} {} before, {} after", before[at], at == 0 ? "rows" : "values",
                     after[at])});
  }
  checks.append_range(
      run_user_queries(bench_, plan::UserQuery::Kind::canary, plan_.table, plan_.table));
  runner_.checks.append_range(checks);
  if (const state::CheckResult* failure = first_failure(checks)) {
    throw Error(
        "migrate.canary-failed",
        fmt::format("after plan {}, \"{}\" failed: {}", plan_.id, failure->name, failure->detail),
        "find the cause, and approve the plan again");
  }
}

void Migration::give_up(const Diagnostic& problem) {
  stored_.problem = problem;
  const bool finished = stored_.step == std::ssize(plan_.steps);
  if (finished && irreversible_step(plan_)) {
    return end(Status::applied, Ending::applied, problem.message);
  }
  if (!finished && runner_.changed() && plan_.steps[stored_.step].irreversible.empty())
    ++stored_.step;
  stored_.status = Status::undoing;
  bench_.store.save(stored_);
  backwards();
}

void Migration::roll_back(std::string_view comment, bool regressed) {
  for (const plan::Step& step : plan_.steps) runner_.check_undo(step);
  comment_ = comment;
  stored_.status = Status::undoing;
  stored_.step = static_cast<int>(plan_.steps.size());
  stored_.problem.reset();
  if (regressed) {
    stored_.problem = {"migrate.canary-failed", comment_,
                       "find the cause, and approve the plan again"};
  }
  bench_.store.save(stored_);
  backwards();
}

// While a plan is being undone, `step` counts the steps that still stand. It has a problem unless
// a person asked for the rollback.
void Migration::backwards() {
  try {
    while (stored_.step > 0) {
      runner_.undo(plan_.steps[stored_.step - 1]);
      --stored_.step;
      journal(bench_, stored_);
    }
  } catch (const Error& error) {
    if (is_passing(error)) throw;
    // A rollback whose first transaction failed has changed nothing.
    const bool untouched =
        !stored_.problem && plan_.steps[stored_.step - 1].atomic &&
        std::ranges::all_of(plan_.steps | std::views::drop(stored_.step),
                            [](const plan::Step& step) { return step.undo.empty(); });
    if (untouched) {
      stored_.status = Status::applied;
      bench_.store.save(stored_);
    }
    state::Entry entry =
        entry_for(plan_, bench_.actor, "undo_failed",
                  fmt::format("plan {} could not be undone at \"{}\": {}", plan_.id,
                              plan_.steps[stored_.step - 1].title, error.what()));
    entry.code = "migrate.undo-failed";
    entry.sql = runner_.statements;
    // Every later run tries again, which is no news.
    const std::vector<state::Entry> last = bench_.store.history(plan_.table, 1);
    if (last.empty() || last.back().why != entry.why) bench_.store.record(entry);
    throw Error(entry.code, entry.why,
                untouched ? "the table is unchanged; remove the cause, and roll back again"
                          : "remove the cause and run again, or reject the plan to leave the "
                            "table as it now is");
  }
  set_aside_ = places_of_values(bench_.warehouse, plan_);
  if (stored_.problem && stored_.problem->code != "migrate.canary-failed") {
    return end(Status::failed, Ending::failed, stored_.problem->message);
  }
  end(Status::rolled_back, Ending::rolled_back,
      stored_.problem ? stored_.problem->message : comment_);
}

void Migration::end(Status status, Ending ending, std::string why) {
  state::Entry entry =
      entry_for(plan_, bench_.actor, std::string(to_string(status)), std::move(why));
  entry.sql = runner_.statements;
  entry.checks = runner_.checks;
  entry.set_aside = set_aside_;
  if (stored_.problem) entry.code = stored_.problem->code;
  if (status == Status::applied) {
    entry.bytes = plan_.bytes;
    entry.cost = plan_.cost;
  }
  entry.milliseconds =
      std::chrono::duration_cast<std::chrono::milliseconds>(bench_.store.now() - began_).count();
  stored_.status = status;
  // A statement that has been allowed stays so when one of its later runs fails.
  if (ending != Ending::failed || stored_.ending != Ending::applied) stored_.ending = ending;
  bench_.store.connection().transact([&] {
    bench_.store.save(stored_);
    bench_.store.record(entry);
  });
}

}  // namespace drumlin::migrate

#include "migrate/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/interrupt.h"
#include "base/text.h"
#include "dialect/positions.h"
#include "driver/disk_full.h"
#include "driver/statement.h"

namespace drumlin::migrate {
namespace {

using plan::Action;

constexpr int buckets = 100;
constexpr int settle_tries = 20;
constexpr std::chrono::milliseconds settle_pause{100};

std::string next_step_for(std::string_view code) {
  if (code == "migrate.mutations-pending") return "wait for them, or see system.mutations";
  if (code == "migrate.nodes-disagree") return "bring every node up, and run again";
  if (code == "migrate.writers-not-paused") return "pause the writers, and approve the plan again";
  if (code == "migrate.column-taken") return "rename or drop it on those nodes";
  if (code == "migrate.later-plan") return "roll those loads back first";
  if (code == "migrate.copy-differs") return "find what wrote them, and approve the plan again";
  if (code == "migrate.old-column-in-use")
    return "move those values, and the writer that makes them";
  return "correct those rows; the query above counts them";
}

// Adds the statement to `ran`, and returns the rows that it changed if the engine says.
std::optional<int64_t> run_observed(const Bench& bench, const std::string& sql,
                                    std::vector<std::string>& ran) {
  if (bench.observer) bench.observer(sql);
  const std::optional<int64_t> changed = bench.warehouse.execute(sql);
  ran.push_back(sql);
  if (bench.observer) bench.observer("done");
  return changed;
}

// Conditions that each select one stretch of the table's storage. None if its rows have no
// positions.
std::vector<std::string> stretches(Warehouse& warehouse, const TableName& table, int64_t slices) {
  const std::optional<Table> live = warehouse.describe_table(table);
  const std::string query = live ? count_positions(warehouse.dialect(), *live) : "";
  const int64_t positions = query.empty() ? 0 : count(warehouse, query);
  const int64_t width = (positions - 1) / slices + 1;
  std::vector<std::string> conditions;
  for (int64_t from = 0; from < positions; from += width) {
    conditions.push_back(lies_between(warehouse.dialect(), from, from + width));
  }
  return conditions;
}

// Positions do not outlast an interruption, so the walk starts over. It finds nothing to write in
// the part that is done, and does not pause there.
void fill_stretches(const Bench& bench, const std::string& update,
                    std::span<const std::string> conditions, std::vector<std::string>& ran) {
  for (const std::string& condition : conditions) {
    stop_if_interrupted();
    if (run_observed(bench, fmt::format("{}\n  AND {}", update, condition), ran) != 0) {
      std::this_thread::sleep_for(bench.policy.backfill.pause);
    }
  }
  run_observed(bench, update, ran);  // For the rows that moved meanwhile.
}

}  // namespace

int64_t count(Warehouse& warehouse, std::string_view select) {
  return std::stoll(warehouse.query(select).at(0).at(0).value_or("0"));
}

std::vector<Attachment> attachments_of(Warehouse& warehouse, const Table& table,
                                       std::string_view column) {
  const std::string sql = warehouse.dialect().ddl().attachments(table, column);
  std::vector<Attachment> attached;
  if (sql.empty()) return attached;
  for (const Row& row : warehouse.query(sql)) {
    attached.push_back({*row.at(0), row.at(1).value_or(""), *row.at(2), row.at(3).value_or("")});
  }
  return attached;
}

std::string counting(const plan::UserQuery& query, const TableName& subject,
                     const Dialect& dialect) {
  std::string_view sql = trim(query.sql);
  if (sql.ends_with(';')) sql.remove_suffix(1);
  return fmt::format("SELECT count(*) FROM (\n{}\n) AS found",
                     replace_all(sql, "{table}", dialect.quote(subject)));
}

bool is_passing(const Error& error) {
  return error.retry() == Retry::may_help || error.code() == "command.interrupted" ||
         error.code() == "migrate.nodes-disagree" || error.code().starts_with("state.") ||
         driver::is_failure(error, driver::Failure::connection_lost) || driver::is_disk_full(error);
}

std::vector<state::CheckResult> run_user_queries(const Bench& bench, plan::UserQuery::Kind kind,
                                                 const TableName& table, const TableName& subject,
                                                 bool lenient) {
  std::vector<state::CheckResult> results;
  for (const plan::UserQuery& query : bench.policy.queries) {
    if (query.kind != kind || !plan::matches(query.table, table)) continue;
    const std::string name = fmt::format(
        "{} {}", kind == plan::UserQuery::Kind::canary ? "canary" : "assertion", query.name);
    try {
      const int64_t found =
          count(bench.warehouse, counting(query, subject, bench.warehouse.dialect()));
      results.push_back({name, found == 0, "it returned " + counted(found, "row")});
    } catch (const Error& error) {
      if (is_passing(error)) throw;
      if (!lenient) results.push_back({name, false, error.what()});
    }
  }
  return results;
}

void Runner::run(const plan::Step& step, bool again, int& bucket,
                 const std::function<void()>& advanced) {
  bucket_ = &bucket;
  advanced_ = advanced;
  changed_ = again && !step.atomic;
  const auto work = [&] { run_all(step, step.actions, step.done, again); };
  step.rewrites ? on_backfill_compute(work) : work();
}

void Runner::undo(const plan::Step& step) {
  std::vector<Action> actions = step.undo;
  if (!step.detached_kinds.empty()) {
    plan::surround(actions, step,
                   attachments_of(bench_.warehouse, {.name = table_}, step.detaches));
  }
  run_all(step, actions, step.undone, true);
}

void Runner::check_undo(const plan::Step& step) {
  for (const Action& action : step.undo) {
    if (action.kind == Action::Kind::check && !any_holds(action.done)) check(action);
  }
}

void Runner::run_all(const plan::Step& step, std::span<const Action> actions,
                     std::span<const plan::Fact> done, bool probe) {
  if (actions.empty()) return;
  if (!step.atomic) {
    for (const Action& action : actions) {
      if (probe && any_holds(action.done)) continue;
      // A mutation that fails has still changed the table's definition.
      changed_ |= step.rewrites && action.kind == Action::Kind::change;
      perform(action);
      changed_ |= action.kind == Action::Kind::change || action.kind == Action::Kind::backfill;
    }
    return;
  }
  if (probe && any_holds(done)) return;
  const size_t before = statements.size();
  try {
    bench_.warehouse.transact([&] {
      statements.resize(before);
      for (const Action& action : actions) perform(action);
    });
  } catch (const Error&) {
    statements.resize(before);
    throw;
  }
  if (bench_.observer) bench_.observer("committed");
}

void Runner::perform(const Action& action) {
  if (!action.unless.empty() && count(bench_.warehouse, action.unless) > 0) return;
  switch (action.kind) {
    case Action::Kind::change:
    case Action::Kind::attached:
      execute(action.sql.starts_with("INSERT INTO ") ? limited(action.sql) : action.sql);
      break;
    case Action::Kind::backfill: backfill(action); break;
    case Action::Kind::check:
    case Action::Kind::settle: check(action); break;
    case Action::Kind::canary: canary(); break;
  }
}

void Runner::execute(const std::string& sql) { run_observed(bench_, sql, statements); }

void Runner::check(const Action& action) {
  int64_t found = count(bench_.warehouse, limited(action.sql));
  for (int tries = 0; found > 0 && action.kind == Action::Kind::settle && tries < settle_tries;
       ++tries) {
    std::this_thread::sleep_for(settle_pause);
    found = count(bench_.warehouse, action.sql);
  }
  checks.push_back({"no " + action.problem, found == 0, fmt::format("found {}", found)});
  if (found == 0) return;
  throw Error({.code = action.code,
               .message = fmt::format("{} has {}: {}", to_string(table_), action.problem, found),
               .next_step = next_step_for(action.code),
               .evidence = action.sql});
}

void Runner::backfill(const Action& action) {
  const plan::Backfill& limits = bench_.policy.backfill;
  const int64_t slices =
      std::clamp<int64_t>((rows - 1) / std::max<int64_t>(limits.batch_rows, 1) + 1, 1, buckets);
  if (action.bucket.empty() || slices == 1) return execute(limited(action.sql));
  // A slice of buckets has to read the whole table, so that is the second choice.
  if (const auto conditions = stretches(bench_.warehouse, table_, slices); !conditions.empty()) {
    return fill_stretches(bench_, action.sql, conditions, statements);
  }
  const int width = static_cast<int>(buckets / slices);
  while (*bucket_ < buckets) {
    if (*bucket_ > 0) std::this_thread::sleep_for(limits.pause);
    stop_if_interrupted();
    const int end = std::min(*bucket_ + width, buckets);
    execute(fmt::format("{}\n  AND {} BETWEEN {} AND {}", action.sql, action.bucket, *bucket_,
                        end - 1));
    *bucket_ = end;
    advanced_();
  }
}

// A query written for the table as it will be may not run yet, and has its turn at the end.
void Runner::canary() {
  if (!with_canary) return;
  for (auto& result :
       run_user_queries(bench_, plan::UserQuery::Kind::canary, table_, table_, true)) {
    result.name += " on the first slice";
    checks.push_back(result);
    if (!result.passed) {
      throw Error("migrate.canary-failed", fmt::format("{} failed: {}", result.name, result.detail),
                  "find the cause, and approve the plan again");
    }
  }
}

bool Runner::any_holds(std::span<const plan::Fact> facts) const {
  if (facts.empty()) return false;
  const Dialect& dialect = bench_.warehouse.dialect();
  std::vector<TableName> names;
  for (const plan::Fact& fact : facts) names.push_back(fact.table);
  const std::vector<std::optional<Table>> tables = bench_.warehouse.describe(names);
  for (size_t at = 0; at < facts.size(); ++at) {
    const plan::Fact& fact = facts[at];
    bool present = tables[at].has_value();
    if (present && !fact.column.empty()) {
      const Column* column = dialect.find_column(*tables[at], fact.column);
      present = column && (fact.type.empty() || dialect.ddl().type_of(*column) == fact.type);
    } else if (present && !fact.type.empty()) {
      present = tables[at]->storage.engine == fact.type;
    }
    if (present == fact.present) return true;
  }
  return false;
}

std::string Runner::limited(std::string sql) const {
  const plan::Backfill& limits = bench_.policy.backfill;
  return bench_.warehouse.dialect().ddl().limited(std::move(sql), limits.max_threads,
                                                  limits.max_memory_bytes);
}

void Runner::on_backfill_compute(const std::function<void()>& work) {
  Warehouse& warehouse = bench_.warehouse;
  const Ddl& ddl = warehouse.dialect().ddl();
  if (bench_.policy.backfill.warehouse.empty() || ddl.current_compute().empty()) return work();
  const std::string name = warehouse.dialect().stored_name(
      warehouse.dialect().parse_name(bench_.policy.backfill.warehouse).back());
  const Cell usual = warehouse.query(ddl.current_compute()).at(0).at(0);
  if (usual == name) return work();
  const auto go_back = [&] {
    if (usual) statements.push_back(ddl.use_compute(*usual));
    statements.push_back(ddl.suspend_compute(name));
    // Suspending fails if the warehouse is not running, which is as good.
    for (const std::string& sql : std::span(statements).last(usual ? 2 : 1))
      warehouse.clean_up(sql);
  };
  execute(ddl.use_compute(name));
  try {
    work();
  } catch (const Error&) {
    go_back();
    throw;
  }
  go_back();
}

}  // namespace drumlin::migrate

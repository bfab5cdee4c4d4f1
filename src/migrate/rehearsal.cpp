#include "migrate/rehearsal.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "migrate/aim.h"
#include "migrate/copies.h"
#include "migrate/stand_ins.h"
#include "migrate/trial.h"
#include "plan/diff.h"

namespace drumlin::migrate {
namespace {

// Only a volatile function may write, and those in C are the engine's or an extension's.
constexpr std::string_view writing_functions_sql =
    "SELECT proname FROM pg_proc JOIN pg_language l ON l.oid = prolang WHERE provolatile = 'v'\n"
    "AND lanname NOT IN ('c', 'internal') AND pronamespace <> 'pg_catalog'::regnamespace";

// These read every row of the table itself, where a copy may have only some.
Rehearsal probe(const Bench& bench, const plan::Plan& plan) {
  Runner runner(bench, plan.table);
  try {
    for (const plan::Step& step : plan.steps) {
      for (const plan::Action& action : step.actions) {
        if (action.code == "migrate.values-do-not-convert" ||
            action.code == "migrate.mutations-pending" || action.code == "migrate.column-taken" ||
            action.code == "migrate.old-column-in-use") {
          runner.check(action);
        }
      }
    }
  } catch (const Error& error) {
    if (is_passing(error)) throw;
    if (runner.checks.empty() || runner.checks.back().passed) {
      runner.checks.push_back({"the checks run", false, error.what()});
    }
    return {runner.checks, error.diagnostic()};
  }
  return {};
}

class Rehearser {
 public:
  explicit Rehearser(const Bench& bench)
      : real_(bench),
        stand_ins_(bench),
        bench_(stand_ins_.bench()),
        warehouse_(bench_.warehouse),
        dialect_(warehouse_.dialect()) {}

  std::vector<Rehearsal> run(std::span<const Act> acts) {
    std::vector<Rehearsal> results(acts.size());
    try {
      for (const auto& [act, result] : std::views::zip(acts, results)) {
        result = perform(act);
        incomplete_ |= !result.passed() || !result.skipped.empty();
      }
      if (!incomplete_) assert_on_rows(results);
    } catch (const Error&) {
      stand_ins_.remove(false);
      throw;
    }
    stand_ins_.remove(true);
    return results;
  }

 private:
  Rehearsal perform(const Act& act) {
    result_ = {};
    doubt_ = incomplete_ ? "it may need an earlier statement that did not run there" : "";
    try {
      if (act.plan == nullptr) {
        try_statement(act.statement, nullptr);
      } else if (const auto& statement = act.plan->request.statement) {
        try_statement(statement->text, act.plan);
      } else if (!act.plan->steps.empty()) {
        try_plan(*act.plan);
      }
    } catch (const Error& error) {
      if (is_passing(error)) throw;
      if (!doubt_.empty()) return {.skipped = "it failed on the copies, but " + doubt_};
      std::string detail = error.what();
      for (const auto& [copy, table] : real_names_) detail = replace_all(detail, copy, table);
      result_.checks.push_back({"the steps run on the copy", false, detail});
    }
    return std::move(result_);
  }

  // Null, with the reason in the result, if nothing can stand in for the table.
  const StandIn* stand_in(const TableName& table, std::span<const std::string> key = {}) {
    const bool is_new = stand_ins_.find(table) == nullptr;
    const StandIn& made = stand_ins_.of(table, key);
    real_names_[made.name.name] = table.name;
    if (made.source) return &made;
    if (is_new && real_.staging != nullptr && real_.warehouse.describe_table(table)) {
      fail_in_staging(fmt::format("it has no table {}", to_string(stand_ins_.source_name(table))));
      return nullptr;
    }
    if (!made.name.schema.empty() &&
        count(warehouse_, dialect_.ddl().count_schema(made.name)) == 0) {
      result_.skipped = fmt::format("the schema {} does not exist yet", made.name.schema);
      return nullptr;
    }
    return &made;
  }

  void fail_in_staging(const std::string& why) {
    const std::string& name = real_.staging->name;
    result_.checks.push_back({fmt::format("the table in {} is like this one", name), false, why});
    result_.problem = {.code = "migrate.staging-differs",
                       .message = fmt::format("nothing can be rehearsed in {}: {}", name, why),
                       .next_step = fmt::format("bring {} in step, and try again", name)};
  }

  // Staging may have some of the changes already, but none of its own to the same columns.
  bool suits_staging(const plan::Plan& plan, const Table& copy) {
    if (real_.staging == nullptr || plan.request.suspicion) return true;
    for (const plan::Gap& gap : plan::find_gaps(plan.request, copy, dialect_).gaps) {
      for (const plan::Change& theirs : plan::describe(gap, copy, dialect_)) {
        const auto is_same = [&](const plan::Change& ours) {
          return ours.kind == theirs.kind && ours.column == theirs.column &&
                 ours.from == theirs.from && ours.to == theirs.to;
        };
        const auto is_near = [&](const plan::Change& ours) {
          return ours.column == theirs.column || ours.to == theirs.column;
        };
        if (std::ranges::any_of(plan.changes, is_near) &&
            std::ranges::none_of(plan.changes, is_same)) {
          fail_in_staging("its table needs another change, " + plan::in_words(theirs));
          return false;
        }
      }
    }
    return true;
  }

  plan::Layout lay_out(const plan::Plan& plan, const TableName& name,
                       const std::optional<Table>& copy, std::span<const plan::Gap> gaps) {
    const Ddl& ddl = dialect_.ddl();
    Need need = plan.request.need;
    need.table = name;
    const auto attached = [&](const std::string& column) {
      return attachments_of(warehouse_, *copy, column);
    };
    plan::Layout layout = plan::lay_out(gaps, {dialect_, need, copy, attached, "r"});
    std::vector<std::string> removals;
    if (!copy) removals.push_back(ddl.drop_table(name));
    for (const TableName& table : layout.copies) {
      if (!is_aside(table)) removals.push_back(ddl.drop_table(table));
    }
    for (const plan::KeptColumn& kept : layout.kept) {
      removals.append_range(ddl.drop_trigger(name, kept.name));
      if (kept.renamed)
        stand_ins_.will_make_view(plan::compatibility_view(name, kept.name, dialect_));
    }
    stand_ins_.will_make(removals);
    return layout;
  }

  void try_plan(const plan::Plan& plan) {
    if (stand_ins_.find(plan.table) == nullptr &&
        (!incomplete_ || real_.warehouse.describe_table(plan.table))) {
      result_ = probe(real_, plan);
      if (!result_.passed()) return;
      doubt_.clear();
    }
    const StandIn* made = stand_in(plan.table, plan.request.need.key);
    if (made == nullptr) return;
    const std::optional<Table> copy = warehouse_.describe_table(made->name);
    if (copy && !suits_staging(plan, *copy)) return;
    const std::vector<plan::Gap> gaps = plan::gaps_left(plan, copy, dialect_);
    const plan::Layout layout = lay_out(plan, made->name, copy, gaps);
    std::optional<Table> changed;
    if (copy) {
      std::vector<plan::Change> changes;
      for (const plan::Gap& gap : gaps) changes.append_range(plan::describe(gap, copy, dialect_));
      changed = try_steps(bench_, plan.table, *copy, layout.steps, changes, result_.checks);
    } else {
      run_steps(bench_, made->name, layout.steps);
      changed = warehouse_.describe_table(made->name);
    }
    if (plan.request.suspicion) return;
    const size_t left = plan::gaps_left(plan, changed, dialect_).size();
    result_.checks.push_back(
        {"no gap remains in the copy", left == 0, fmt::format("found {}", left)});
  }

  // Makes the stand-ins that the statement needs. False if it cannot be kept to them.
  bool prepare(const Survey& found) {
    using enum Survey::Kind;
    for (const TableName& named : found.writes) {
      const StandIn* made = stand_in(real_.warehouse.qualify(named));
      if (made == nullptr) return false;
      const std::optional<Table>& source = made->source;
      if (found.kind == creates_view) {
        stand_ins_.will_make_view(made->name);
      } else if ((source && source->kind != TableKind::table) ||
                 (found.kind != removes && is_view(made->name))) {
        result_.skipped = "a view has no copy";
      } else if (source && !source->storage.cluster.empty()) {
        result_.skipped = "a table on a cluster has no copy like it";
      } else if (found.kind == creates_table) {
        const std::string drop = dialect_.ddl().drop_table(made->name);
        stand_ins_.will_make(std::span(&drop, 1));
      } else if (found.kind == changes_rows && source && !is_faithful(*made)) {
        doubt_ = "a copy lacks the table's triggers, or some of its keys";
      }
    }
    for (const TableName& named : found.reads) {
      const TableName table = real_.warehouse.qualify(named);
      const StandIn* made = stand_ins_.find(table);
      if (made == nullptr && found.kind != creates_view && is_large(table)) made = stand_in(table);
      if (made != nullptr && made->sampled) doubt_ = "it reads a table of which they have a sample";
    }
    return result_.skipped.empty() && result_.passed();
  }

  // One that an earlier statement made reads real tables, and would pass a write on to them.
  bool is_view(const TableName& stand_in) const {
    const std::optional<Table> made = warehouse_.describe_table(stand_in);
    return made && made->kind != TableKind::table;
  }

  // A function that the statement or a default of its tables calls, and that may write to a real
  // table. Only an engine with triggers has such functions. Empty if there is none.
  std::string writing_function(const std::string& text, const Survey& found) const {
    if (dialect_.ddl().abilities().following != Following::trigger) return {};
    std::vector<std::string> called = called_names(dialect_, text);
    for (const TableName& named : found.writes) {
      const std::optional<Table> copy =
          warehouse_.describe_table(stand_ins_.find(real_.warehouse.qualify(named))->name);
      if (!copy || found.kind != Survey::Kind::changes_rows) continue;
      for (const Column& column : copy->columns) {
        if (!column.expression.contains('(')) continue;
        called.append_range(called_names(dialect_, "SELECT " + column.expression));
      }
    }
    if (called.empty()) return {};
    for (const Row& row : warehouse_.query(writing_functions_sql)) {
      if (std::ranges::contains(called, *row.at(0))) return *row.at(0);
    }
    return {};
  }

  bool is_large(const TableName& table) const {
    const std::optional<Table> source = warehouse_.describe_table(stand_ins_.source_name(table));
    return source && source->kind == TableKind::table &&
           source->rows.value_or(0) > bench_.policy.rehearsal_rows;
  }

  bool is_faithful(const StandIn& made) const {
    const std::optional<Table> copy = warehouse_.describe_table(made.name);
    return copy && copy->unique_keys.size() >= made.source->unique_keys.size() &&
           !std::ranges::contains(attachments_of(warehouse_, *made.source, ""), "trigger",
                                  &Attachment::kind);
  }

  // `plan` is null for a statement that changes only rows.
  void try_statement(const std::string& text, const plan::Plan* plan) {
    const Survey found = survey(dialect_, text);
    result_.skipped = found.obstacle;
    if (!found.obstacle.empty() || !prepare(found)) return;
    if (const std::string name = writing_function(text, found); !name.empty()) {
      result_.skipped = fmt::format("the function {} may write to a real table", name);
      return;
    }
    const std::string sql = aimed(dialect_, text, [&](const TableName& named) {
      const TableName table = real_.warehouse.qualify(named);
      if (const StandIn* made = stand_ins_.find(table)) return made->name;
      return real_.staging != nullptr ? stand_ins_.source_name(table) : named;
    });
    const TableName table = real_.warehouse.qualify(found.writes.front());
    const TableName name = stand_ins_.find(table)->name;
    std::vector<plan::Step> steps{{.actions = {{.sql = sql}}}};
    if (plan != nullptr && found.kind == Survey::Kind::alters) {
      if (const std::optional<Table> copy = warehouse_.describe_table(name)) {
        // Staging may have had the statement already.
        const bool has_run = plan::find_gaps(plan->request, copy, dialect_).gaps.empty();
        try_steps(bench_, table, *copy, std::span(steps).first(has_run ? 0 : 1),
                  std::span(plan->changes).first(has_run ? 0 : plan->changes.size()),
                  result_.checks);
        return;
      }
    }
    const bool is_there =
        found.kind == Survey::Kind::creates_table && plan != nullptr &&
        plan::find_gaps(plan->request, warehouse_.describe_table(name), dialect_).gaps.empty();
    if (!is_there) run_steps(bench_, name, steps);
    result_.checks.push_back({"the statement runs on the copies", true, ""});
    if (found.kind == Survey::Kind::changes_rows) rewritten_.insert(table);
  }

  // Between two statements, the rows may well break a rule that they keep at the end.
  void assert_on_rows(std::vector<Rehearsal>& results) const {
    for (const TableName& table : rewritten_) {
      const TableName& name = stand_ins_.find(table)->name;
      if (!warehouse_.describe_table(name)) continue;
      const auto last = std::ranges::find_last_if(
          results, [](const Rehearsal& it) { return !it.checks.empty(); });
      last.front().checks.append_range(
          run_user_queries(bench_, plan::UserQuery::Kind::assertion, table, name));
    }
  }

  const Bench& real_;
  StandIns stand_ins_;
  const Bench& bench_;
  Warehouse& warehouse_;
  const Dialect& dialect_;
  /// By a stand-in's name, that of its table.
  std::map<std::string, std::string> real_names_;
  std::set<TableName> rewritten_;
  /// Something was skipped.
  bool incomplete_ = false;
  /// These are of the act at hand. With a doubt, a failure on the copies proves nothing.
  Rehearsal result_;
  std::string doubt_;
};

}  // namespace

bool Rehearsal::passed() const { return std::ranges::all_of(checks, &state::CheckResult::passed); }

std::vector<Rehearsal> rehearse_in_turn(const Bench& bench, std::span<const Act> acts) {
  return Rehearser(bench).run(acts);
}

Rehearsal rehearse_on_copy(const Bench& bench, const plan::Plan& plan,
                           const std::optional<Table>& live) {
  if (!live || plan.steps.empty()) return {};
  if (const auto& statement = plan.request.statement) {
    // By itself, one that makes or removes a whole table either works or changes nothing.
    const Survey found = survey(bench.warehouse.dialect(), statement->text);
    if (!found.obstacle.empty()) return {.skipped = found.obstacle};
    if (found.kind != Survey::Kind::alters) return {};
  }
  const Act act{&plan};
  return std::move(rehearse_in_turn(bench, std::span(&act, 1)).front());
}

}  // namespace drumlin::migrate

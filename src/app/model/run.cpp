#include "app/model/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "app/model/rehearse.h"
#include "app/recovery.h"
#include "app/regression.h"
#include "base/digest.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "dialect/dml.h"
#include "load/scd/reversal.h"
#include "migrate/copies.h"
#include "sql/model/graph.h"

namespace drumlin::app {
namespace {

class ModelRunner {
 public:
  ModelRunner(Session& session, const sql::Model& model, const RunOptions& options)
      : session_(session), model_(model), options_(options), run_{.model = model.name} {}

  ModelRun run(KnownTables& tables) {
    std::set<TableName> written;
    for (const TableName& table : written_tables(session_.dialect(), model_)) {
      written.insert(session_.qualify(table));
    }
    const std::vector names(std::from_range, written);
    try {
      std::vector<state::Lease> leases;  // Taken in order of name, so two runs cannot deadlock.
      leases.reserve(names.size());
      for (const TableName& table : names) leases.push_back(session_.store().lease(table));
      for (const TableName& table : names) session_.require_writable(table);
      tables.refresh(names);
      carry_out(plan_model(session_, tables, model_, options_.at));
    } catch (const Error& error) {
      stop_if_interrupted();
      run_.status = RunStatus::failed;
      run_.diagnostics.push_back(error.diagnostic());
      if (error.diagnostic().place.file.empty()) run_.diagnostics.back().place.file = model_.file();
      if (error.code() == "scd.duplicate-key") advise_on_sources(tables, run_.diagnostics.back());
      if (!wrote_) roll_back_breaking_changes(error);
    }
    if (std::ranges::any_of(names, [&](auto& name) { return tables.is_supposed(name); })) {
      tables.refresh(names);
    }
    return run_;
  }

 private:
  // A source's engine may show rows that it has replaced, and no change of key would help then.
  void advise_on_sources(const KnownTables& tables, Diagnostic& refusal) const {
    for (const TableName& name : model_.tables.reads) {
      const std::optional<Table> source = tables.find(session_.qualify(name));
      const std::string advice = source ? session_.dialect().dml().advice(*source) : "";
      if (advice.empty()) continue;
      refusal.next_step = fmt::format("if they come from {}, {}. Otherwise {}",
                                      to_string(source->name), advice, refusal.next_step);
      return;
    }
  }

  // No statement of a script runs unless all can: a DELETE must not outrun an INSERT that waits.
  void carry_out(ModelPlan planned) {
    run_.diagnostics = diagnostics_for_running(planned);
    if (has_error(run_.diagnostics)) {
      run_.status = RunStatus::failed;
      return;
    }
    for (state::StoredPlan& stored : planned.plans) {
      if (options_.proposed && !stored.plan.changes.empty()) options_.proposed(stored);
    }
    std::ranges::copy_if(planned.plans, std::back_inserter(run_.blocking), [&](auto& stored) {
      return !stored.plan.changes.empty() && !session_.reconciler().may_start(stored);
    });
    if (!run_.blocking.empty()) {
      run_.status = RunStatus::waiting;
      return;
    }
    if (!rehearse(planned)) {
      run_.status = RunStatus::failed;
      return;
    }
    auto proposed = planned.plans.begin();
    for (const Task& task : planned.tasks) {
      const bool is_ddl = !task.requests.empty() && task.requests.front().statement;
      if (is_ddl || task.load) execute_pending();
      for (const plan::Request& request : task.requests) {
        const bool met = (proposed++)->plan.changes.empty();
        if (!met && !reconcile(request)) return;
      }
      if (!task.statement.empty()) pending_.push_back(task.statement);
      if (task.load) load(*task.load);
      ++reached_;
      if (is_ddl && options_.reached) options_.reached(reached_);
    }
    execute_pending();
  }

  // A migration file, or a script whose own DDL someone approved, is first tried as a whole, so
  // that it does not stop half way. Each plan is rehearsed again when its turn comes.
  bool rehearse(const ModelPlan& planned) {
    const std::vector<migrate::Act> acts = acts_of(planned.tasks, planned.plans);
    const bool approved = std::ranges::any_of(planned.plans, [](const state::StoredPlan& it) {
      return it.plan.request.statement && it.status == state::Status::approved;
    });
    const bool is_file = static_cast<bool>(options_.reached);
    if (!is_file && !(approved && acts.size() > 1)) return true;
    for (const auto& [act, rehearsal] :
         std::views::zip(acts, session_.reconciler().rehearse(acts))) {
      if (auto verdict = verdict_on(act, rehearsal, model_.file(), model_.script.source().text())) {
        run_.diagnostics.push_back(std::move(*verdict));
      }
    }
    return !has_error(run_.diagnostics);
  }

  bool reconcile(const plan::Request& request) {
    return add_outcome(run_, session_.reconciler().reconcile(request));
  }

  // Runs the data statements since the last change of schema, as one transaction.
  void execute_pending() {
    if (pending_.empty()) return;
    std::optional<int64_t> rows;
    session_.warehouse().transact([&] {
      rows = run_.rows;
      for (const std::string& statement : pending_) {
        if (const auto more = session_.warehouse().execute(statement)) {
          rows = rows.value_or(0) + *more;
        }
      }
      if (options_.reached) options_.reached(reached_);
    });
    run_.rows = rows;
    wrote_ = true;
    if (!model_.tables.writes.empty()) {
      record(session_.qualify(model_.tables.writes.back()), pending_);
    }
    pending_.clear();
  }

  void load(load::Model model) {
    const auto history = load::history_table(session_.dialect(), model);
    for (const TableName& table : {model.target, history.value_or(model.target)}) {
      for (std::string& name : session_.reconciler().kept_columns(table)) {
        model.superseded.push_back({table, std::move(name)});
      }
    }
    load::LoadOptions options{.at = options_.at,
                              .journal = migrate::journal_name(
                                  model.target, random_id().substr(0, 12), session_.dialect())};
    load::LoadOutcome outcome = load::load(session_.warehouse(), model, options);
    while (outcome.needs_approval) {
      const plan::CloseKeys closing{outcome.counts.deleted, outcome.current_keys};
      const Need need{.table = model.target, .origin = {Origin::Kind::model, model.name}};
      if (!reconcile({.need = need, .close_keys = closing})) return;
      options.approved_deletes = closing.closing;
      outcome = load::load(session_.warehouse(), model, options);
    }
    wrote_ = true;
    run_.target = model.target;
    run_.counts = outcome.counts;
    if (outcome.counts != load::LoadCounts{.unchanged = outcome.counts.unchanged}) {
      record(model.target, {}, undo_id(model, outcome));
    }
  }

  // Empty unless the load is of a kind that can be rolled back.
  std::string undo_id(const load::Model& model, const load::LoadOutcome& outcome) {
    if (model.strategy.mode != WriteMode::scd2) return {};
    const load::LiveTables live = load::describe(session_.warehouse(), model);
    const auto reversal = load::reversal(session_.dialect(), model, live, outcome);
    if (!reversal) return {};
    return session_.reconciler().record_load({Origin::Kind::model, model_.name}, *live.target,
                                             *reversal);
  }

  void roll_back_breaking_changes(const Error& failure) {
    try {
      while (!run_.applied.empty()) {
        auto undone = roll_back_if_to_blame(session_, run_.applied.back().plan, failure);
        if (!undone) return;
        run_.blocking.push_back(std::move(*undone));
        run_.applied.pop_back();
      }
    } catch (const Error& error) {
      run_.diagnostics.push_back(error.diagnostic());
    }
  }

  void record(const TableName& table, const std::vector<std::string>& sql,
              std::string plan_id = {}) {
    session_.store().record({.actor = session_.actor(),
                             .event = "loaded",
                             .plan_id = std::move(plan_id),
                             .table = table,
                             .origin = {Origin::Kind::model, model_.name},
                             .why = summary(run_),
                             .sql = sql});
  }

  Session& session_;
  const sql::Model& model_;
  const RunOptions& options_;
  ModelRun run_;
  std::vector<std::string> pending_;
  bool wrote_ = false;
  /// The statements that have run, or are pending.
  size_t reached_ = 0;
};

}  // namespace

std::string_view to_string(RunStatus status) {
  switch (status) {
    case RunStatus::loaded: return "loaded";
    case RunStatus::deployed: return "deployed";
    case RunStatus::waiting: return "waiting";
    case RunStatus::failed: return "failed";
    case RunStatus::skipped: break;
  }
  return "skipped";
}

std::string summary(const ModelRun& run) {
  if (!run.target) return run.rows ? counted(*run.rows, "row") + " written" : "ran";
  const load::LoadCounts& counts = run.counts;
  std::vector<std::string> parts;
  for (const auto& [count, words] : {std::pair{counts.adopted, "adopted"},
                                     {counts.inserted, "new"},
                                     {counts.updated, "changed"},
                                     {counts.deleted, "deleted"},
                                     {counts.filled, "filled in place"},
                                     {counts.late, "late"},
                                     {counts.unchanged, "unchanged"}}) {
    if (count > 0) parts.push_back(fmt::format("{} {}", fmt::group_digits(count), words));
  }
  return parts.empty() ? "no rows" : fmt::to_string(fmt::join(parts, ", "));
}

bool add_outcome(ModelRun& run, const migrate::Outcome& outcome) {
  run.applied.append_range(outcome.applied);
  for (const auto* plans : {&outcome.waiting, &outcome.refused, &outcome.failed}) {
    run.blocking.append_range(*plans);
  }
  if (!outcome.ready())
    run.status = outcome.failed.empty() ? RunStatus::waiting : RunStatus::failed;
  return outcome.ready();
}

ModelRun run_model(Session& session, KnownTables& tables, const sql::Model& model,
                   const RunOptions& options) {
  return ModelRunner(session, model, options).run(tables);
}

RunReport run_models(Session& session, const ModelRequest& request,
                     const std::function<void(const ModelRun&)>& finished) {
  const ModelSet set = read_models(session, request.models);
  RunReport report{.diagnostics = set.errors};
  if (set.models.empty() || !set.errors.empty()) return report;

  const sql::ModelGraph graph(session.dialect(), set.models, session.qualify({}));
  recover(session);
  KnownTables tables(session, set.models);
  std::vector<bool> loaded(set.models.size());
  for (const size_t index : graph.order()) {
    const sql::Model& model = set.models[index];
    const auto parents = graph.parents(index);
    const auto stopped = std::ranges::find_if(parents, [&](size_t each) { return !loaded[each]; });
    report.models.push_back(stopped == parents.end()
                                ? run_model(session, tables, model, {request.at})
                                : ModelRun{.model = model.name,
                                           .status = RunStatus::skipped,
                                           .blocked_by = set.models[*stopped].name});
    loaded[index] = report.models.back().status == RunStatus::loaded;
    finished(report.models.back());
  }
  return report;
}

}  // namespace drumlin::app

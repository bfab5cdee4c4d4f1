#include "app/gitops/deploy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/gitops/migrations.h"
#include "app/recovery.h"
#include "app/registry/watch_connector.h"
#include "app/review.h"

namespace drumlin::app {
namespace {

bool has_effect(const plan::Request& request, std::initializer_list<plan::Effect::Kind> kinds) {
  return request.statement &&
         std::ranges::any_of(request.statement->effects, [&](const plan::Effect& effect) {
           return std::ranges::contains(kinds, effect.kind);
         });
}

class Deployer {
 public:
  Deployer(Session& session, const std::string& approver)
      : session_(session),
        deployments_(session.warehouse(), session.environment().name),
        merge_(session.dialect(), session.store(), without_approvers(session.policy()), approver) {}

  migrate::Deployments& deployments() { return deployments_; }

  ModelRun deploy(const PendingFile& pending) {
    KnownTables tables(session_, {});
    ModelRun run = pending.file.request ? generated(pending, tables) : by_hand(pending, tables);
    if (run.status != RunStatus::loaded) return run;
    run.status = RunStatus::deployed;
    deployments_.record(pending.file, 0, true);
    session_.store().record({.actor = session_.actor(),
                             .event = "deployed",
                             .table = deployments_.table(),
                             .why = pending.file.name});
    return run;
  }

 private:
  // The forge decides who may merge, in place of the stewards and the second person.
  static plan::Policy without_approvers(plan::Policy policy) {
    policy.stewards.clear();
    policy.second_person = false;
    return policy;
  }

  void approve(state::StoredPlan& stored, const PendingFile& pending) {
    const bool open =
        stored.status == state::Status::pending || stored.status == state::Status::failed;
    if (open && stored.plan.verdict.decision != plan::Decision::refuse) {
      stored = merge_.approve(stored.plan.id, pending.file.name);
    }
  }

  // A model's statement that fills, replaces or drops its table makes sense only within that
  // model's run, once its sources are loaded. So does whatever builds on such a table.
  bool is_made_by_a_run(const PendingFile& pending) const {
    using enum plan::Effect::Kind;
    const plan::Request& request = *pending.file.request;
    const std::optional<sql::Model> script = statement_of(session_, pending);
    const auto waits = [&](const TableName& table) {
      return made_by_a_run_.contains(session_.qualify(table));
    };
    if (waits(request.need.table) || has_effect(request, {replace_table, drop_table})) return true;
    if (!script || script->tables.reads.empty()) return false;
    const auto* view = script->script.statements().front().as<sql::ast::CreateView>();
    return has_effect(request, {create_table}) || (view != nullptr && view->materialized) ||
           std::ranges::any_of(script->tables.reads, waits);
  }

  ModelRun generated(const PendingFile& pending, KnownTables& tables) {
    ModelRun run{.model = pending.file.name};
    for (const auto& [name, table] : made_by_a_run_) tables.suppose(name, table);
    std::optional<state::StoredPlan> stored = plan_of(session_, pending, tables);
    if (!stored) return run;
    approve(*stored, pending);
    const bool remade = is_made_by_a_run(pending);
    if (remade) made_by_a_run_[stored->plan.table] = tables.find(stored->plan.table);
    using enum plan::Effect::Kind;
    const bool left_to_a_run = remade || has_effect(stored->plan.request, {truncate, other});
    if (stored->status != state::Status::approved || !left_to_a_run) {
      add_outcome(run, apply(session_, stored->plan.id).outcome);
    }
    return run;
  }

  ModelRun by_hand(const PendingFile& pending, KnownTables& tables) {
    const sql::Model script = script_of(session_, pending);
    std::vector<state::StoredPlan> refused = row_changes(session_, script);
    std::erase_if(refused, [](const state::StoredPlan& stored) {
      return stored.plan.verdict.decision != plan::Decision::refuse;
    });
    if (!refused.empty()) {
      return {.model = script.name, .status = RunStatus::waiting, .blocking = std::move(refused)};
    }
    tables.include(script);
    const RunOptions options{
        .proposed =
            [&](state::StoredPlan& stored) {
              // What the reviewers saw is approved; a gap that its DML runs into is not.
              if (stored.plan.request.statement) approve(stored, pending);
            },
        .reached =
            [&](size_t statements) {
              deployments_.record(
                  pending.file, pending.statements_done + static_cast<int64_t>(statements), false);
            }};
    return run_model(session_, tables, script, options);
  }

  Session& session_;
  migrate::Deployments deployments_;
  migrate::Reconciler merge_;
  /// The tables whose plans are approved but left to the next run, as that will leave them.
  std::map<TableName, std::optional<Table>> made_by_a_run_;
};

void restart_connectors(Session& session, RunReport& report) {
  Subjects subjects(session);
  for (const project::Watch& watch : session.config().watches) {
    ModelRun run{.model = "connector " + watch.connector, .status = RunStatus::deployed};
    try {
      if (!refresh_connector(session, watch, subjects)) continue;
    } catch (const Error& error) {
      run.status = RunStatus::failed;
      run.diagnostics = {error.diagnostic()};
    }
    report.models.push_back(std::move(run));
  }
}

}  // namespace

RunReport deploy(Session& session, bool from_working_tree) {
  forge::Files files;
  std::string approver = session.actor();
  if (from_working_tree) {
    files = local_migrations(session);
  } else {
    const forge::Git git(session.config().root, session.config().gitops.remote);
    const std::string base = fetch_base(session, git);
    files = git.read(base, migrations_folder(session));
    approver = fmt::format("{} at {}", session.config().gitops.base, base.substr(0, 12));
  }

  Deployer deployer(session, approver);
  const state::Lease lease = session.store().lease(deployer.deployments().table());
  recover(session);
  RunReport report;
  for (const PendingFile& pending : pending_migrations(session, files)) {
    deployer.deployments().prepare();
    try {
      report.models.push_back(deployer.deploy(pending));
    } catch (const Error& error) {
      report.models.push_back({.model = pending.file.name,
                               .status = RunStatus::failed,
                               .diagnostics = {error.diagnostic()}});
    }
    if (report.models.back().status != RunStatus::deployed) break;
  }
  restart_connectors(session, report);
  return report;
}

}  // namespace drumlin::app

#include "app/model/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/file.h"
#include "base/interrupt.h"
#include "sql/model/graph.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

// The planner knows what a statement of the user's does, but only the analysis knows its columns.
void suppose_declared(KnownTables& tables, const sql::StatementAnalysis& analysis,
                      const std::optional<Table>& before) {
  if (!analysis.declares) return;
  const sql::Declaration& declaration = *analysis.declares;
  if (!before || declaration.or_replace || declaration.temporary) {
    tables.suppose(declaration.table.name, declaration.table);
  }
}

void propose_task(Session& session, KnownTables& tables, const Task& task, ModelPlan& result) {
  for (const plan::Request& request : task.requests) {
    const std::optional<Table> live = tables.find(request.need.table);
    migrate::Proposal proposal = session.reconciler().propose(request, live);
    if (proposal.planned != live) tables.suppose(request.need.table, std::move(proposal.planned));
    std::ranges::move(proposal.plans, std::back_inserter(result.plans));
  }
}

std::vector<Diagnostic> suppose_view(Session& session, KnownTables& tables,
                                     const sql::Model& model) {
  sql::Catalog catalog = tables.catalog().overlay();
  const sql::Analysis analysis = sql::analyze(model.script, catalog);
  Table view{.name = session.qualify(*model.tags.target), .kind = TableKind::view};
  for (const sql::OutputColumn& column : analysis.statements.back().columns) {
    view.columns.push_back({column.name, column.type, column.nullable});
  }
  tables.suppose(view.name, view);
  return analysis.diagnostics();
}

}  // namespace

ModelPlan plan_model(Session& session, KnownTables& tables, const sql::Model& model,
                     std::optional<Instant> at) {
  stop_if_interrupted();
  ModelPlan result{.model = model.name};
  sql::Catalog catalog = tables.catalog().overlay();
  const sql::Analysis analysis = sql::analyze(model.script, catalog);
  TaskMaker maker(session, tables, model, at);
  try {
    for (const auto& [each, statement] :
         std::views::zip(analysis.statements, model.script.statements())) {
      result.tasks.push_back(maker.make(each, statement));
      const std::optional<Table> before = each.declares ? tables.find(*each.target) : std::nullopt;
      propose_task(session, tables, result.tasks.back(), result);
      suppose_declared(tables, each, before);
      if (const auto& obstacle = result.tasks.back().obstacle)
        result.diagnostics.push_back(*obstacle);
      // Where such a statement matters, its plan says that it is not analysed.
      if (each.kind == sql::StatementKind::other) continue;
      std::ranges::copy_if(each.diagnostics, std::back_inserter(result.diagnostics),
                           [](const Diagnostic& d) { return d.severity == Severity::warning; });
    }
    result.tasks.append_range(maker.clean_up());
  } catch (const Error& error) {
    stop_if_interrupted();
    Diagnostic diagnostic = error.diagnostic();
    if (diagnostic.place.file.empty()) diagnostic.place.file = model.file();
    result.diagnostics.push_back(std::move(diagnostic));
  }
  return result;
}

std::vector<Diagnostic> diagnostics_for_running(const ModelPlan& planned) {
  std::vector<Diagnostic> diagnostics = planned.diagnostics;
  for (Diagnostic& each : diagnostics) {
    const auto is_its_obstacle = [&](const Task& task) {
      return task.obstacle && task.obstacle->code == each.code;
    };
    if (std::ranges::any_of(planned.tasks, is_its_obstacle)) each.severity = Severity::error;
  }
  return diagnostics;
}

PlanReport plan_models(Session& session, const ModelRequest& request) {
  const ModelSet set = read_models(session, request.models);
  if (set.models.empty() || !set.errors.empty()) return {.diagnostics = set.errors};
  KnownTables tables(session, set.models);
  return plan_models(session, set, tables, request.at);
}

PlanReport plan_models(Session& session, const ModelSet& set, KnownTables& tables,
                       std::optional<Instant> at) {
  PlanReport report;
  const sql::ModelGraph graph(session.dialect(), set.models, session.qualify({}));
  const std::set dbt_views(std::from_range, set.dbt_views);
  const auto plan_all = [&] {
    for (const size_t index : graph.order()) {
      const sql::Model& model = set.models[index];
      if (dbt_views.contains(model.name)) {
        report.diagnostics.append_range(suppose_view(session, tables, model));
        continue;
      }
      ModelPlan planned = plan_model(session, tables, model, at);
      for (const auto& stored : planned.plans) report.files[stored.plan.origin.name] = model.file();
      std::ranges::move(planned.plans, std::back_inserter(report.plans));
      report.diagnostics.append_range(planned.diagnostics);
    }
  };
  // One transaction is quicker, but other writers of the state must not wait for a warehouse. A
  // proposal that is lost is made again.
  if (session.offline()) {
    session.store().connection().transact(plan_all);
  } else {
    session.store().connection().without_waiting(plan_all);
  }
  return report;
}

std::vector<fs::path> write_plan_files(const PlanReport& report, const fs::path& folder) {
  std::vector<fs::path> files;
  for (size_t number = 1; const state::StoredPlan& stored : report.plans) {
    const plan::Plan& plan = stored.plan;
    for (const auto& [part, statements] :
         {std::pair{"ddl", plan::ddl(plan)}, {"dml", plan.request.dml}}) {
      if (statements.empty()) continue;
      std::string text;
      for (const std::string& statement : statements) {
        text += fmt::format("{}{};\n", text.empty() ? "" : "\n", statement);
      }
      files.push_back(folder / fmt::format("{:03}_{}.{}.sql", number, file_stem(plan.table), part));
      write_file(files.back(), text);
    }
    ++number;
  }
  return files;
}

}  // namespace drumlin::app

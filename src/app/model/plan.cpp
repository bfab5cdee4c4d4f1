#include "app/model/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <queue>
#include <ranges>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/interrupt.h"
#include "load/scd/load.h"
#include "sql/model/graph.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

constexpr size_t models_in_a_batch = 32;
constexpr size_t most_batches_behind = 4;

// The planner knows what a statement of the user's does, but only the analysis knows its columns.
void suppose_declared(KnownTables& tables, const sql::StatementAnalysis& analysis,
                      const std::optional<Table>& before) {
  if (!analysis.declares) return;
  const sql::Declaration& declaration = *analysis.declares;
  if (!before || declaration.or_replace || declaration.temporary) {
    tables.suppose(declaration.table.name, declaration.table);
  }
}

// A model's plans go through three stages. Each model is drafted on the tables that those before it
// leave. Writing a load's statements needs nothing else, so it can overlap. Then all is recorded.
struct ModelDraft {
  const sql::Model* model = nullptr;
  ModelPlan planned;
  /// One for each request of each task.
  std::vector<migrate::Draft> drafts;
};

void draft_task(Session& session, KnownTables& tables, const Task& task, ModelDraft& result) {
  for (const plan::Request& request : task.requests) {
    const std::optional<Table> live = tables.find(request.need.table);
    std::optional<Table>& planned =
        result.drafts.emplace_back(session.reconciler().draft(request, live)).proposal.planned;
    if (planned != live) tables.suppose(request.need.table, std::move(planned));
  }
}

void add_failure(ModelDraft& draft, const Error& error) {
  Diagnostic& diagnostic = draft.planned.diagnostics.emplace_back(error.diagnostic());
  if (diagnostic.place.file.empty()) diagnostic.place.file = draft.model->file();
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

ModelDraft draft_model(Session& session, KnownTables& tables, const sql::Model& model) {
  stop_if_interrupted();
  ModelDraft draft{&model, {.model = model.name}};
  ModelPlan& result = draft.planned;
  sql::Catalog catalog = tables.catalog().overlay();
  const sql::Analysis analysis = sql::analyze(model.script, catalog);
  TaskMaker maker(session, tables, model);
  try {
    for (const auto& [each, statement] :
         std::views::zip(analysis.statements, model.script.statements())) {
      result.tasks.push_back(maker.make(each, statement));
      const std::optional<Table> before = each.declares ? tables.find(*each.target) : std::nullopt;
      draft_task(session, tables, result.tasks.back(), draft);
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
    add_failure(draft, error);
  }
  return draft;
}

// Gives the first plan of a model's load its statements. It may be called on any thread.
void add_load_script(const Dialect& dialect, std::optional<Instant> at, ModelDraft& draft) {
  size_t first = 0;
  for (const Task& task : draft.planned.tasks) {
    if (task.load && first < draft.drafts.size()) {
      try {
        draft.drafts[first].proposal.plans.front().plan.request.dml =
            load::script(dialect, *task.load, task.live, at);
      } catch (const Error& error) {
        add_failure(draft, error);
        draft.drafts.resize(first);
      }
    }
    first += task.requests.size();
  }
}

// The models' plans, in order, as the state now has them.
std::vector<state::StoredPlan> record(Session& session, std::span<ModelDraft> models) {
  std::vector<migrate::Draft> drafts;
  for (ModelDraft& model : models) drafts.append_range(model.drafts | std::views::as_rvalue);
  if (session.keeps_state()) session.reconciler().record(drafts);
  std::vector<state::StoredPlan> plans;
  plans.reserve(drafts.size());
  for (migrate::Draft& draft : drafts) {
    plans.append_range(draft.proposal.plans | std::views::as_rvalue);
  }
  return plans;
}

void add_to_report(Session& session, std::vector<ModelDraft> models, PlanReport& report) {
  for (const ModelDraft& each : models) {
    report.diagnostics.append_range(each.planned.diagnostics);
    for (const migrate::Draft& draft : each.drafts) {
      report.files[draft.proposal.plans.front().plan.origin.name] = each.model->file();
    }
  }
  report.plans.append_range(record(session, models) | std::views::as_rvalue);
}

}  // namespace

ModelPlan plan_model(Session& session, KnownTables& tables, const sql::Model& model,
                     std::optional<Instant> at) {
  ModelDraft draft = draft_model(session, tables, model);
  add_load_script(session.dialect(), at, draft);
  ModelPlan& result = draft.planned;
  result.plans = record(session, std::span(&draft, 1));
  // A run proposes each request again, which must leave its plan the DML.
  auto requests = result.tasks | std::views::transform(&Task::requests) | std::views::join;
  for (const auto& [request, stored] : std::views::zip(requests, result.plans)) {
    if (request.dml.empty()) request.dml = stored.plan.request.dml;
  }
  return std::move(result);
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
  const Session::SettledNames names = settle_names(session, set.models);
  KnownTables tables(session, set.models);
  return plan_models(session, set, tables, request.at);
}

PlanReport plan_models(Session& session, const ModelSet& set, KnownTables& tables,
                       std::optional<Instant> at) {
  const Dialect& dialect = session.dialect();
  const sql::ModelGraph graph(dialect, set.models, session.qualify({}));
  const std::set dbt_views(std::from_range, set.dbt_views);
  const bool loads = !session.options().dbt_manifest;
  const auto add_scripts = [&](std::vector<ModelDraft> drafts) {
    for (ModelDraft& draft : drafts) {
      if (loads) add_load_script(dialect, at, draft);
    }
    return drafts;
  };
  tables.describe_ahead(set.models);

  PlanReport report;
  report.plans.reserve(set.models.size());
  // A proposal that a power cut loses is made again.
  session.store().connection().without_waiting([&] {
    std::queue<std::future<std::vector<ModelDraft>>> behind;
    const auto catch_up_to = [&](size_t left) {
      for (; behind.size() > left; behind.pop())
        add_to_report(session, behind.front().get(), report);
    };
    for (const auto batch : graph.order() | std::views::chunk(models_in_a_batch)) {
      std::vector<ModelDraft> drafts;
      for (const size_t index : batch) {
        const sql::Model& model = set.models[index];
        drafts.push_back(
            dbt_views.contains(model.name)
                ? ModelDraft{&model, {.diagnostics = suppose_view(session, tables, model)}}
                : draft_model(session, tables, model));
      }
      behind.push(std::async(std::launch::async, add_scripts, std::move(drafts)));
      catch_up_to(most_batches_behind);
    }
    catch_up_to(0);
  });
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

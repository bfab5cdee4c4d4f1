#include "app/registry/watch.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/model/plan.h"
#include "app/recovery.h"
#include "app/registry/subjects.h"
#include "app/registry/watch_connector.h"
#include "app/registry/watch_manual.h"
#include "app/registry/watch_need.h"
#include "base/interrupt.h"

namespace drumlin::app {
namespace {

class Pass {
 public:
  Pass(Session& session, const WatchRequest& request)
      : session_(session), request_(request), subjects_(session) {}

  WatchReport run() && {
    if (!request_.plan_only) recover(session_);
    const std::vector<project::Watch>& watches = session_.config().watches;
    std::vector<TableName> tables;
    for (const project::Watch& each : watches) {
      TableName table = session_.table_named(each.table);
      // Each would ask to relax the other's required columns, and supersede the other's plans.
      if (std::ranges::contains(tables, table)) {
        throw Error("watch.shared-table",
                    fmt::format("two subjects are mapped to {}", to_string(table)),
                    "give each subject a table of its own");
      }
      tables.push_back(std::move(table));
    }
    report_.diagnostics = notice_manual_ddl(session_, tables);

    const std::vector<std::optional<Table>> live = session_.warehouse().describe(tables);
    for (size_t at = 0; at < watches.size(); ++at) {
      attempt(watches[at].subject, [&] { watch_subject(watches[at], tables[at], live[at]); });
    }
    // So that this pass's own changes cannot hide a later one by hand to the same columns.
    if (std::ranges::any_of(report_.subjects, [](const auto& s) { return !s.applied.empty(); })) {
      report_.diagnostics.append_range(notice_manual_ddl(session_, tables));
    }
    attempt("models", [&] { replan_models(); });
    if (request_.propose && report_.waits) {
      attempt("pull request", [&] { report_.proposal = propose(session_, {}); });
    }
    return std::move(report_);
  }

 private:
  void attempt(std::string_view what, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      stop_if_interrupted();
      Diagnostic& diagnostic = report_.diagnostics.emplace_back(error.diagnostic());
      diagnostic.message = fmt::format("{}: {}", what, diagnostic.message);
    }
  }

  void watch_subject(const project::Watch& watch, const TableName& table,
                     const std::optional<Table>& live) {
    const state::SchemaVersion version = subjects_.latest(watch);
    const plan::Request request{
        .need = need_of(subjects_.registry(), version, watch, table, live, session_.dialect())};
    WatchedSubject result{watch.subject, table, version.version};
    if (request_.plan_only) {
      result.open = session_.reconciler().propose(request, live).plans;
    } else {
      migrate::Outcome outcome = session_.reconciler().reconcile(request, live);
      result.applied = std::move(outcome.applied);
      for (auto* plans : {&outcome.waiting, &outcome.refused, &outcome.failed}) {
        result.open.append_range(*plans);
      }
    }
    report_.waits |= std::ranges::any_of(result.open, [&](const state::StoredPlan& stored) {
      return !request_.plan_only || !session_.reconciler().may_start(stored);
    });

    std::vector<std::string> plan_ids;
    for (const auto* plans : {&result.applied, &result.open}) {
      for (const state::StoredPlan& stored : *plans) plan_ids.push_back(stored.plan.id);
    }
    if (!plan_ids.empty() || version.deployment != state::Deployment::deployed) {
      subjects_.registry().state().set_plans(version, table, plan_ids);
    }
    WatchedSubject& shown = report_.subjects.emplace_back(std::move(result));
    if (!request_.plan_only && refresh_connector(session_, watch, subjects_)) {
      shown.restarted_connector = watch.connector;
    }
  }

  void replan_models() {
    PlanReport planned = plan_models(session_, {});
    report_.diagnostics.append_range(planned.diagnostics);
    for (state::StoredPlan& stored : planned.plans) {
      if (stored.plan.changes.empty()) continue;
      report_.waits |= !session_.reconciler().may_start(stored);
      report_.model_gaps.push_back(std::move(stored));
    }
  }

  Session& session_;
  const WatchRequest& request_;
  Subjects subjects_;
  WatchReport report_;
};

}  // namespace

WatchReport watch(Session& session, const WatchRequest& request) {
  return Pass(session, request).run();
}

}  // namespace drumlin::app

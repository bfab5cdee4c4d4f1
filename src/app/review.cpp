#include "app/review.h"

#include "app/feed/ingest.h"
#include "app/feed/unfolded_view.h"
#include "app/window_wait.h"

namespace drumlin::app {

ApplyReport apply(Session& session, std::string_view plan_id) {
  ApplyReport report{session.reconciler().apply(plan_id)};
  // Also when the plan was applied before: the run that did so may have stopped short of this.
  const state::StoredPlan stored = session.store().find(plan_id);
  if (stored.status == state::Status::applied) report.unparked = unpark(session, stored.plan.table);
  return report;
}

migrate::Rollback roll_back(Session& session, std::string_view plan_id, bool dry_run,
                            std::string_view comment) {
  migrate::Rollback done;
  const auto run = [&] { done = session.reconciler().rollback(plan_id, dry_run, comment); };
  dry_run ? run() : without_unfolded_view(session, session.store().find(plan_id).plan.table, run);
  return done;
}

StatusReport status(Session& session) {
  std::vector<state::StoredPlan> plans = session.store().open_plans();
  note_window_waits(session, plans);
  return {session.environment().name, std::move(plans), state::count_dead_letters(session.store()),
          figures(session)};
}

std::vector<state::Entry> history(Session& session, const std::optional<std::string>& table,
                                  int64_t limit) {
  const auto name = table.transform([&](const auto& text) { return session.table_named(text); });
  return session.store().history(name, limit);
}

}  // namespace drumlin::app

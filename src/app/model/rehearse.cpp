#include "app/model/rehearse.h"

#include <fmt/format.h>

#include <algorithm>

namespace drumlin::app {

std::vector<migrate::Act> acts_of(const std::vector<Task>& tasks,
                                  const std::vector<state::StoredPlan>& plans) {
  std::vector<migrate::Act> acts;
  auto stored = plans.begin();
  for (const Task& task : tasks) {
    for (size_t left = task.requests.size(); left > 0 && stored != plans.end(); --left, ++stored) {
      if (!stored->plan.changes.empty()) acts.push_back({&stored->plan});
    }
    if (!task.statement.empty()) acts.push_back({.statement = task.statement});
  }
  return acts;
}

std::optional<Diagnostic> verdict_on(const migrate::Act& act, const migrate::Rehearsal& rehearsal,
                                     const std::string& file, std::string_view text) {
  std::string_view statement = act.statement;
  if (act.plan != nullptr && act.plan->request.statement) {
    statement = act.plan->request.statement->text;
  }
  Place place{file};
  if (const size_t start = text.find(statement); !statement.empty() && start != text.npos) {
    place.line = static_cast<int>(std::ranges::count(text.substr(0, start), '\n')) + 1;
  }
  if (!rehearsal.skipped.empty()) {
    return Diagnostic{.code = "migrate.not-rehearsed",
                      .message = "this is not rehearsed: " + rehearsal.skipped,
                      .place = place,
                      .severity = Severity::warning};
  }
  const auto failure = std::ranges::find(rehearsal.checks, false, &state::CheckResult::passed);
  if (failure == rehearsal.checks.end()) return std::nullopt;
  Diagnostic problem = rehearsal.problem.value_or(
      Diagnostic{.code = "migrate.rehearsal-failed",
                 .message = fmt::format("the rehearsal failed at \"{}\"", failure->name),
                 .next_step = "no table has changed; find the cause, and try again",
                 .evidence = failure->detail});
  problem.place = place;
  return problem;
}

}  // namespace drumlin::app

#include "plan/plan.h"

#include <ranges>

namespace drumlin::plan {

std::vector<std::string> statements(const std::vector<Action>& actions) {
  using enum Action::Kind;
  std::vector<std::string> sql;
  for (const Action& action : actions) {
    if (action.kind == change || action.kind == backfill || action.kind == attached) {
      sql.push_back(action.sql);
    }
  }
  return sql;
}

std::vector<std::string> ddl(const Plan& plan) {
  std::vector<std::string> sql;
  for (const Step& step : plan.steps) sql.append_range(statements(step.actions));
  return sql;
}

std::vector<std::string> undo_ddl(const Plan& plan) {
  std::vector<std::string> sql;
  for (const Step& step : std::views::reverse(plan.steps)) {
    // The runner drops a copy or a masked column only if it holds nothing. Run by hand, that
    // statement would drop any.
    std::vector<Action> actions = step.undo;
    std::erase_if(actions, [](const Action& action) {
      return !action.unless.empty() &&
             (action.sql.starts_with("DROP TABLE") || action.sql.contains(" DROP COLUMN "));
    });
    sql.append_range(statements(actions));
  }
  return sql;
}

}  // namespace drumlin::plan

// Trying a script on copies of its tables, before any of it runs.
#pragma once

#include <vector>

#include "app/model/plan.h"

namespace drumlin::app {

/// The script's plans that have changes, and its data statements, in running order. They refer to
/// `plans`, which has one for each request of each task.
std::vector<migrate::Act> acts_of(const std::vector<Task>& tasks,
                                  const std::vector<state::StoredPlan>& plans);

/// An error if the act failed, or a warning if it could not be tried. `text` is that of its file.
std::optional<Diagnostic> verdict_on(const migrate::Act& act, const migrate::Rehearsal& rehearsal,
                                     const std::string& file, std::string_view text);

}  // namespace drumlin::app

// Trying a plan on a copy of the table's rows.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "migrate/runner.h"

namespace drumlin::migrate {

struct Rehearsal {
  /// Empty if there is nothing to try, or no way to.
  std::vector<state::CheckResult> checks;
  /// Set if a check of the table itself failed.
  std::optional<Diagnostic> problem;
  /// Why a user's own statement could not be tried.
  std::string skipped;

  bool passed() const;
};

/// One of several things that will run in turn: a plan, or a user's statement that changes rows.
struct Act {
  const plan::Plan* plan = nullptr;
  std::string statement;
};

/// Tries them in order on one set of copies, and gives a result for each. An act with neither a
/// plan nor a statement stands for something that cannot be tried.
std::vector<Rehearsal> rehearse_in_turn(const Bench& bench, std::span<const Act> acts);

/// The caller holds the table's lease. Other writers cannot disturb it, as the copy is its own.
Rehearsal rehearse_on_copy(const Bench& bench, const plan::Plan& plan,
                           const std::optional<Table>& live);

/// Removes the copies of runs that died, but for tables on which another run is at work.
void remove_leftovers(const Bench& bench);

}  // namespace drumlin::migrate

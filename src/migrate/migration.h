// One plan's journalled run: forwards, or backwards from wherever it stands.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "migrate/runner.h"

namespace drumlin::migrate {

/// A ledger entry about a plan, with nothing yet about what was run.
state::Entry entry_for(const plan::Plan& plan, std::string actor, std::string event,
                       std::string why);

/// Throws migrate.cannot-undo if a step has no undo.
void require_reversible(const plan::Plan& plan);

/// The caller holds the table's lease. Each call ends with `stored` saved and in the ledger, unless
/// it throws for an interrupt or a passing failure: the journal then lets resume() take it up.
class Migration {
 public:
  Migration(const Bench& bench, state::StoredPlan& stored);

  /// Rehearses, runs and checks. Afterwards the plan is applied, failed or rolled back.
  /// If its undo fails too, it throws migrate.undo-failed.
  void start(const std::optional<Table>& live);
  /// Goes on with a plan that is running or being undone.
  void resume();
  /// Undoes an applied plan, or throws.
  void roll_back(std::string_view comment, bool regressed);

  const std::vector<std::string>& statements() const { return runner_.statements; }
  /// Where an undo put values, in words.
  const std::vector<std::string>& set_aside() const { return set_aside_; }

 private:
  /// The rows, then the values of each column whose type changes.
  using Counts = std::vector<int64_t>;

  Counts take_counts() const;
  void forwards(bool again, const Counts& before);
  void check_afterwards(const Counts& before);
  void give_up(const Diagnostic& problem);
  void backwards();
  void end(state::Status status, plan::Ending ending, std::string why);

  const Bench& bench_;
  state::StoredPlan& stored_;
  const plan::Plan& plan_;
  Runner runner_;
  Instant began_;
  std::string comment_;
  std::vector<std::string> set_aside_;
};

}  // namespace drumlin::migrate

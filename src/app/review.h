// The life of a recorded plan, past what the reconciler does by itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/monitor/figures.h"
#include "app/session.h"
#include "state/feeds.h"

namespace drumlin::app {

struct ApplyReport {
  migrate::Outcome outcome;
  /// Values that now fit their columns, and were moved out of `_extra`.
  int64_t unparked = 0;
};

ApplyReport apply(Session& session, std::string_view plan_id);

/// See Reconciler::rollback. It also sees to a feed's unfolded view.
migrate::Rollback roll_back(Session& session, std::string_view plan_id, bool dry_run,
                            std::string_view comment);

struct StatusReport {
  std::string environment;
  /// What waits or is under way, oldest first.
  std::vector<state::StoredPlan> plans;
  int64_t dead_letters = 0;
  Figures figures;
};

/// Reads only the state.
StatusReport status(Session& session);

/// The latest entries of the ledger, oldest first: all, or those of the table that the user typed.
std::vector<state::Entry> history(Session& session, const std::optional<std::string>& table,
                                  int64_t limit);

}  // namespace drumlin::app

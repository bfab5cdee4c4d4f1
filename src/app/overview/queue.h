// The open plans, sorted by whom they wait for, and the drift that they are the latest of.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/overview/page.h"
#include "app/session.h"
#include "state/activity.h"

namespace drumlin::app {

enum class Lane {
  review,     ///< It goes no further until a person decides.
  under_way,  ///< It is allowed, and runs or waits for a window or a run.
  refused,    ///< By policy, or because a change is blocked.
};

constexpr auto lane_names = std::to_array<std::string_view>({"review", "under_way", "refused"});

/// A plan that has ended is never for review.
Lane lane_of(const state::StoredPlan& stored);
plan::ChangeClass riskiest_class(const plan::Plan& plan);

struct Queue {
  /// By Lane, whatever the search.
  std::array<int64_t, 3> sizes{};
  /// How many of the plans for review touch a column that something reads.
  int64_t with_impact = 0;
  /// How many in the lane match the search.
  int64_t total = 0;
  /// Those that failed, then by the size of their impact, then by class, then the oldest.
  std::vector<state::StoredPlan> plans;
};

/// The search looks at the table, the origin, the columns and the id. With `feed`, only the plans
/// for what that declared feed needs are there. Reads only the state.
Queue queue(Session& session, Lane lane, const PageRequest& page,
            const std::optional<std::string>& feed = {});

struct DayOfChanges {
  /// In UTC.
  std::string day;
  state::ClassCounts applied{};
  /// Changes that were proposed on that day, and are still open.
  int64_t open = 0;
};

/// Each of the last `days` days, ending with today. Reads only the state.
std::vector<DayOfChanges> changes_by_day(Session& session, int64_t days);

}  // namespace drumlin::app

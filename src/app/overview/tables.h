// The tables that Drumlin has changed, loaded or planned for, and what happened to them.
// All of this reads only the state.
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
#include "state/registry.h"

namespace drumlin::app {

enum class TableOrder {
  recent,  ///< Those that wait for review, then by their latest entry.
  name,
  changes,
};

constexpr auto table_order_names = std::to_array<std::string_view>({"recent", "name", "changes"});

struct ListedTable {
  state::TableActivity activity;
  /// Its plans that wait for a person.
  int64_t for_review = 0;
  /// Its latest entry other than a load or a rehearsal.
  std::optional<state::Entry> last;
};

struct TableList {
  /// How many match the search.
  int64_t total = 0;
  std::vector<ListedTable> tables;
};

TableList list_tables(Session& session, TableOrder order, const PageRequest& page);

struct TimelineEntry {
  state::Entry entry;
  /// It applied a plan that still stands and has an undo.
  bool can_roll_back = false;
};

struct Timeline {
  /// Newest first.
  std::vector<TimelineEntry> entries;
  /// The filter's `before` for the next page, if there is one.
  std::optional<int64_t> next;
};

Timeline timeline(Session& session, state::EntryFilter filter);

struct TableDetail {
  state::TableActivity activity;
  std::vector<state::StoredPlan> open;
  /// The registry's subjects whose versions it follows.
  std::vector<std::string> subjects;
};

/// `table` is a name that list_tables gives. Throws state.unknown-table.
TableDetail table_detail(Session& session, const std::string& table);

struct VersionPage {
  /// Newest first.
  std::vector<state::SchemaVersion> versions;
  /// The `before` of the next page, if there is one.
  std::optional<int64_t> next;
};

VersionPage versions_before(Session& session, const std::string& subject, int64_t before,
                            int64_t limit);

}  // namespace drumlin::app

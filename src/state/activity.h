// An index of the ledger, so that browsing it costs no more as it grows. It holds nothing that the
// ledger does not. docs/dashboard.md gives the format.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

/// By plan::ChangeClass.
using ClassCounts = std::array<int64_t, 4>;

void count_by_class(const std::vector<plan::Change>& changes, ClassCounts& counts);

/// "2026-01-02", in UTC.
std::string day_of(Instant instant);

struct AppliedOnDay {
  std::string day;
  ClassCounts changes{};
};

struct TableActivity {
  /// As to_string(TableName) gives it, here and in the parameters below.
  std::string table;
  /// The changes that have been applied to it.
  int64_t changes = 0;
  /// The number of its latest entry other than a load or a rehearsal. 0 if it has none.
  int64_t last_entry = 0;
};

struct EntryFilter {
  /// Empty: every table.
  std::string table;
  /// Loads and rehearsals too.
  bool with_routine = false;
  /// Only entries with a lower number.
  int64_t before = INT64_MAX;
  int64_t limit = 50;
};

class Activity {
 public:
  /// Takes in the entries that were recorded since the last time.
  explicit Activity(Store& store);

  /// Only days that have changes, in order.
  std::vector<AppliedOnDay> applied_since(const std::string& day);
  /// Every table in the ledger.
  std::vector<TableActivity> tables();
  std::optional<TableActivity> table(const std::string& name);

  /// Newest first.
  std::vector<Entry> entries(const EntryFilter& filter);
  std::vector<Entry> entries_of_plan(const std::string& plan_id);
  std::optional<Entry> entry(int64_t number);

  /// As Store::open_plans(), but only the table's.
  std::vector<StoredPlan> open_plans(const std::string& table);

  /// The registry's subjects that have versions for the table.
  std::vector<std::string> subjects(const std::string& table);

 private:
  std::vector<Entry> select_entries(std::string_view rest, Values parameters);
  std::vector<TableActivity> select_tables(std::string_view rest, Values parameters);

  Store& store_;
};

}  // namespace drumlin::state

// How plans stand, for monitoring: which wait, and which failed and have not been dealt with. No
// query here reads more as the history grows. docs/monitoring.md gives the format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

struct WaitingCounts {
  int64_t all = 0;
  int64_t breaking = 0;
  /// When the one that has waited longest was proposed.
  std::optional<Instant> oldest;
};

class Standing {
 public:
  explicit Standing(Store& store);

  /// The ledger's entries after that number, oldest first.
  std::vector<Entry> entries_after(int64_t number, int64_t limit);
  /// When the entry's plan, or one that it superseded with some of the same changes, was proposed.
  std::optional<Instant> first_proposed(const Entry& entry);

  /// Plans that wait for a person, or that policy refuses.
  WaitingCounts count_waiting();
  std::vector<std::string> waiting_since(Instant proposed);

  /// The entry takes the place of its plan's earlier one.
  void add_failure(const Entry& entry);
  void remove_failure(const std::string& plan_id);
  /// Oldest first. A superseded plan's does not count, nor, after a day, an applied plan's.
  std::vector<Entry> failures(const std::optional<TableName>& table = std::nullopt);

 private:
  Store& store_;
};

}  // namespace drumlin::state

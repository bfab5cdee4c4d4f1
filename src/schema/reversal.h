// How to take back one load of a table of versions. Predicates and values are in the engine's SQL.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "schema/name.h"

namespace drumlin {

/// A table with a row for each version that a load wrote: its key, `_drumlin_start`, whether it was
/// there before as `_drumlin_existed`, 1 or 0, and what the columns then held.
struct LoadJournal {
  TableName table;
  std::vector<std::string> key;
  std::string start;
  std::vector<std::string> columns;
};

struct Reversal {
  /// For a load that its time does not identify. The next four are then empty.
  std::optional<LoadJournal> journal;
  /// The versions that the load opened, those that it closed, and those that a later load touched.
  std::string opened;
  std::string closed;
  std::string later;
  /// The columns and values that make a closed version current again. The one that `closed` reads
  /// comes last.
  std::vector<std::pair<std::string, std::string>> reopen;
  /// Why the load cannot be taken back. Empty if it can.
  std::string irreversible;
};

}  // namespace drumlin

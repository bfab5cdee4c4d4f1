// The load of an empty table, whose rows have nothing to be compared with. No I/O.
#pragma once

#include <string>
#include <string_view>

#include "load/scd/staged.h"

namespace drumlin::load {

struct FirstLoad {
  /// Gives a row unless the table is empty.
  std::string occupied;
  /// Adds each row of the snapshot as its key's first, if the table is empty.
  std::string insert;
};

/// Whether one INSERT could do all that a comparison would, if the table were empty. Its count of
/// rows plays no part, so that a script is the same offline.
bool allows_first_load(const Layout& layout);

/// `now` is the load's time in the type of a start, for a table of versions.
FirstLoad first_load(const Terms& terms, const Snapshot& snapshot, std::string_view now);

}  // namespace drumlin::load

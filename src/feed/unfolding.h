// The query of the view that shows a feed's nested and parked values as columns. No I/O.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "dialect/dialect.h"
#include "feed/drift/habits.h"
#include "feed/targeting.h"

namespace drumlin::feed {

struct Unfolded {
  std::string query;
  /// Those that the view had before keep their places.
  std::vector<std::string> columns;
};

/// `removed` has the columns whose removal someone has confirmed, which it leaves out.
Unfolded unfold(const Dialect& dialect, const Target& target, const FieldColumns& fields,
                const Habits& habits, const std::set<std::string>& removed);

}  // namespace drumlin::feed

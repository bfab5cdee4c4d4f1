// Which fields seem to have been renamed or removed. docs/drift.md gives the rules.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "feed/drift/habits.h"
#include "feed/drift/likeness.h"
#include "feed/target.h"

namespace drumlin::feed {

struct Suspect {
  std::string field;
  /// Its new name. Empty for a removal.
  std::string successor;
  /// The evidence, without values.
  std::string reason;
};

struct Suspects {
  std::vector<Suspect> raised;
  /// Fields that were suspected, and have come back.
  std::vector<std::string> returned;
};

struct Scene {
  const Target& target;
  /// The records that had been counted before the latest batch.
  int64_t counted_before = 0;
  /// The fields that the batch's schemas declare, and that so are not gone.
  std::set<std::string> declared;
  /// Gives values of a field that has a column. It is called only once all else points to a rename.
  std::function<const ValueSample&(const std::string& field)> values;
};

/// Gives each suspicion once, and marks it in `habits`.
Suspects find_suspects(Habits& habits, const Scene& scene);

}  // namespace drumlin::feed

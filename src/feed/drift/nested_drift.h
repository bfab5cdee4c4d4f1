// Following the shape of nested values, from a sample of each batch.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "feed/drift/habits.h"
#include "feed/target.h"

namespace drumlin::feed {

/// Brings the fields' paths up to date, and gives what changed in each: "geo.lat added". A field's
/// first values are no change, nor are the first members of what was always empty.
std::map<std::string, std::vector<std::string>> follow_nested(Habits& habits,
                                                              const Records& records,
                                                              std::span<const Record> part,
                                                              const Target& target);

}  // namespace drumlin::feed

// Columns of arrays, maps and structures. A cell holds its value as JSON, and a loader takes the
// cells apart into columns of their members.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "batch/value_fit.h"

namespace drumlin {

/// Whether every member at every depth is of a type that a loader can write there.
bool can_unfold(const Type& type);

/// Whether the array or object fits the type, and each of its members its own. A structure's member
/// that is left out is NULL.
Misfit check_nested(const Type& type, std::string_view json, const ValueRules& rules);

struct Unfolded {
  /// Of an array or a map: where each row's items start in `members`, and then where the last end.
  std::vector<int32_t> offsets;
  /// The elements; the keys and the values; or a column for each of a structure's members.
  std::vector<BatchColumn> members;
};

/// For a column of a Batch whose type can be unfolded. Its members may be unfolded in turn.
Unfolded unfold(const BatchColumn& column);

}  // namespace drumlin

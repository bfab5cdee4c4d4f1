// Statements on the rows of a store's own environment.
#pragma once

#include <string_view>
#include <vector>

#include "state/connection.h"
#include "state/store.h"

namespace drumlin::state {

/// Runs `sql` with the environment as $1, and `parameters` from $2 on.
inline std::vector<Values> run_in(Store& store, std::string_view sql, Values parameters = {}) {
  parameters.emplace(parameters.begin(), store.environment());
  return store.connection().run(sql, parameters);
}

}  // namespace drumlin::state

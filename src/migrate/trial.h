// Running steps on a stand-in, and comparing it before and after.
#pragma once

#include <span>
#include <vector>

#include "migrate/runner.h"

namespace drumlin::migrate {

/// Runs the steps on `copy`, which stands in for `table`, and adds a result for its rows, the
/// checksum of the columns that the changes leave alone, and the user's assertions and timed
/// queries. Returns the copy as it is afterwards.
Table try_steps(const Bench& bench, const TableName& table, const Table& copy,
                std::span<const plan::Step> steps, std::span<const plan::Change> changes,
                std::vector<state::CheckResult>& checks);

/// Runs them, and compares nothing.
void run_steps(const Bench& bench, const TableName& copy, std::span<const plan::Step> steps);

}  // namespace drumlin::migrate

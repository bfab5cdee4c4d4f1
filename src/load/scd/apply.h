// Writing a table of changes to its target, for a model's load or a feed's batch.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "load/scd/layout.h"
#include "warehouse/warehouse.h"

namespace drumlin::load {

/// A table of changes, summed up.
struct Tally {
  std::map<std::string, int64_t> by_action;
  std::map<std::string, int64_t> by_outcome;
  int64_t adopted = 0;

  int64_t count(const std::vector<RowAction>& actions) const;
};

Tally tally(Warehouse& warehouse, const TableName& changes);

/// Runs each step as often as the changes need it.
void run_steps(Warehouse& warehouse, const std::vector<WriteStep>& steps, const Tally& changes);

/// Applies changes that another process made, and drops their tables.
void finish_changes(Warehouse& warehouse, const Layout& layout, const ChangeTables& tables);

/// Throws scd.needs-unmet unless the live table is as the layout takes it to be.
void require_needs_met(const Layout& layout, const std::optional<Table>& live);

}  // namespace drumlin::load

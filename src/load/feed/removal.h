// Taking rows out of a feed's table, at a cost that follows their number and not the table's size.
#pragma once

#include <span>
#include <string>

#include "warehouse/warehouse.h"

namespace drumlin::load {

/// The predicate names columns without a prefix, and may read a stage.
void remove_matching(Warehouse& warehouse, const Table& table, const std::string& predicate);

/// In a ReplacingMergeTree sorted by `key`: removes those of the predicate's rows that a later one
/// has replaced, so that a plain SELECT shows what FINAL does.
void remove_replaced(Warehouse& warehouse, const Table& table, std::span<const std::string> key,
                     const std::string& predicate);

}  // namespace drumlin::load

// The tables in which migrations keep rows of another table.
#pragma once

#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "warehouse/warehouse.h"

namespace drumlin::migrate {

/// Every table that holds rows of this one: what rollbacks set aside, backups, the originals and
/// unfinished copies of rebuilds, and the journals of loads. They are found by their names, so it
/// needs no state, and the table itself may be gone. A copy has the columns that the table had
/// then, which may differ in name and type from today's.
std::vector<Table> copies_of(Warehouse& warehouse, const TableName& table);

/// Whether this copy is one to which a rollback moves values.
bool is_aside(const TableName& copy);
/// Those that a rollback of the plan may make.
std::vector<TableName> asides_of(const plan::Plan& plan);

/// Where the load with this id, 12 hex digits, keeps what it replaced.
TableName journal_name(const TableName& table, std::string_view id, const Dialect& dialect);

}  // namespace drumlin::migrate

// What a warehouse's user lacks for Drumlin's work, learnt by asking and never by trying.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "warehouse/warehouse.h"

namespace drumlin {

/// Qualified names. A table need not exist.
struct TablesUsed {
  std::set<TableName> reads;
  std::set<TableName> writes;
};

struct Lack {
  std::string problem;
  /// The statement with which an administrator cures it. Empty if none does.
  std::string grant;
};

/// Each is listed once. None: this engine cannot be asked.
std::optional<std::vector<Lack>> missing_privileges(Warehouse& warehouse, const TablesUsed& tables);

std::vector<Lack> missing_on_postgres(Warehouse& warehouse, const TablesUsed& tables);
std::vector<Lack> missing_on_clickhouse(Warehouse& warehouse, const TablesUsed& tables);

}  // namespace drumlin

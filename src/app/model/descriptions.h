// The warehouse's descriptions of many models' queries, asked for side by side.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sql/catalog.h"
#include "sql/model/model.h"
#include "warehouse/warehouse.h"

namespace drumlin::app {

/// By a query's text.
using Descriptions = std::unordered_map<std::string, std::vector<Column>>;

/// Of the tagged SELECTs whose tables are all in `catalog`. It leaves out any that fails: whoever
/// needs that one asks again, and reports why. Many queries get a few more connections.
Descriptions describe_selects(Warehouse& warehouse, std::span<const sql::Model> models,
                              const sql::Catalog& catalog);

}  // namespace drumlin::app

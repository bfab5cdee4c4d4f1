// Keeping a feed's unfolded view in the warehouse.
#pragma once

#include <functional>
#include <string>

#include "app/session.h"

namespace drumlin::app {

/// Creates the view or replaces it, and keeps its grants.
void make_view(Warehouse& warehouse, const TableName& view, const std::string& query);

/// Runs a change that takes columns from a table, and then brings its unfolded view, if it has one,
/// up to date. Where the view would stand in the way, it is gone meanwhile.
void without_unfolded_view(Session& session, const TableName& table,
                           const std::function<void()>& change);

}  // namespace drumlin::app

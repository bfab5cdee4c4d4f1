// A row that moves to another key without its large values, which the source did not send again.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "feed/routing.h"
#include "warehouse/warehouse.h"

namespace drumlin::app {

/// The record that creates the new key, with the fields that it lacks as the table has them under
/// the old one. `only` is a predicate on that row, `t`. None if there is no such row. The result
/// points into `text`.
std::optional<feed::Records> with_former_values(Warehouse& warehouse, const feed::Routing& routing,
                                                const feed::Record& creation,
                                                const std::string& former_key,
                                                const std::string& only, std::string& text);

}  // namespace drumlin::app

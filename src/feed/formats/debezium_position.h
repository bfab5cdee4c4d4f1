// Where a Debezium event stands in its database's log.
#pragma once

#include <string>
#include <string_view>

#include "feed/formats/json_object.h"

namespace drumlin::feed {

/// What the event's `source` tells of it. Its order, if there is one, is written to `order`, which
/// the result does not refer to.
Event read_debezium_source(const JsonObject& source, std::string_view op, std::string& order);

}  // namespace drumlin::feed

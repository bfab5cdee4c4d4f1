// Debezium's change events: with or without a schema block, flattened, or decoded from Avro.
#pragma once

#include <memory>

#include "feed/format.h"

namespace drumlin::feed {

std::unique_ptr<Format> make_debezium(const FeedSettings& settings);

}  // namespace drumlin::feed

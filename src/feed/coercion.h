// Bringing a value to the type that a feed declares for its field.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "batch/value.h"
#include "schema/feed_shape.h"

namespace drumlin::feed {

/// The value as one of the type. None if it is best left as it is: it is one already, or cannot
/// be one and will be parked as it was sent. New text goes into `texts`.
std::optional<Value> coerced(Value value, const Coercion& coercion, std::deque<std::string>& texts);

}  // namespace drumlin::feed

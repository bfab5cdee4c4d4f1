// The output of Singer taps and Airbyte sources: records of many streams, with their schemas and
// with states between them.
#pragma once

#include <memory>

#include "feed/format.h"

namespace drumlin::feed {

std::unique_ptr<Format> make_singer(const FeedSettings& settings);
std::unique_ptr<Format> make_airbyte(const FeedSettings& settings);

}  // namespace drumlin::feed

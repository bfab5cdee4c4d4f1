// The keys of [feed.NAME] that speak of the feed's fields.
#pragma once

#include <span>
#include <string>

#include "project/section.h"
#include "schema/feed_shape.h"

namespace drumlin::project {

/// `key` is the feed's, which may not be excluded.
FeedShape read_shape(Section& feed, std::span<const std::string> key);

}  // namespace drumlin::project

// [feed.NAME] of drumlin.toml.
#pragma once

#include <string>

#include "project/config.h"
#include "project/section.h"
#include "schema/feed_settings.h"

namespace drumlin::project {

/// Reads each [feed.NAME] of `all`.
void read_feeds(Section& all, Config& config);

/// By FeedMode.
const std::vector<std::string>& mode_names();
/// `name` is one of those.
FeedMode mode_named(const std::string& name);

/// Throws feed.unknown-feed.
const FeedSettings& feed_named(const Config& config, const std::string& name);

}  // namespace drumlin::project

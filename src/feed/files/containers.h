// Choosing how to read a file: by the feed's format, its first bytes and its name.
#pragma once

#include <string>

#include "feed/files/input.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// The records in these bytes as JSON Lines. Positions are stored in terms of that text, so the
/// same bytes must give the same text in every release. It waits for a pipe's first bytes.
InputPtr open_lines(InputPtr bytes, const std::string& name, const FeedSettings& settings);

}  // namespace drumlin::feed

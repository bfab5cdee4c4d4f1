// CSV as JSON Lines.
#pragma once

#include <string>

#include "feed/files/input.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// Each row becomes an object of strings and nulls, on the line where the row starts. What the
/// strings spell is left to the format, so that a row's line never depends on the rows after it.
/// Reading throws feed.no-header, feed.bad-csv or feed.bad-encoding.
InputPtr open_csv(InputPtr text, const std::string& name, const FeedSettings& settings);

}  // namespace drumlin::feed

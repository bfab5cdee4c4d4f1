// What the cells of CSV spell: numbers, truths, dates.
#pragma once

#include "feed/chunk.h"
#include "feed/records.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// Marks the values of an untyped chunk as such, and gives each the kind that it spells. Only the
/// settings for dates and decimal marks change a value's text. In a source's first chunk, it warns
/// of columns that they would change, and of those that a few cells keep from being numbers.
void read_cells(const Chunk& chunk, const FeedSettings& settings, Records& records);

}  // namespace drumlin::feed

// Keeping apart the streams of a source that numbers each one's records from the start.
#pragma once

#include "app/feed/feed_table.h"
#include "app/feed/intake.h"

namespace drumlin::app {

/// A deal and a contact may have one id, so in a table that keeps rows by key one would overwrite
/// or delete the other. Such a table is the first stream's: this makes rejects of the part's
/// records of any other, unless the settings send it there by name, and says whether there were
/// any.
bool reject_other_streams(FeedTable& table, const FeedSettings& settings,
                          const feed::Records& records, Part& part);

}  // namespace drumlin::app

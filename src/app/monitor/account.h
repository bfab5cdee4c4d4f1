// Which CRM account or tenant a record belongs to, for counting drift.
#pragma once

#include <string>

#include "feed/records.h"
#include "schema/feed_settings.h"

namespace drumlin::app {

/// As text that the state takes. Empty if the feed names none.
std::string account_of(const FeedSettings& settings, const feed::Records& records,
                       const feed::Record& record);

}  // namespace drumlin::app

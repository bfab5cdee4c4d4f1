// Kafka's topics, as a source.
#pragma once

#include <stop_token>

#include "app/feed/feed_tables.h"

namespace drumlin::app {

/// Loads until `stop` or, with the request's `until_idle`, until the group has loaded all that the
/// topics held when it began. Throws kafka.*.
void load_topics(FeedTables& tables, const IngestRequest& request, const std::stop_token& stop);

/// Makes the feed's tables and the state forget which messages were loaded.
void forget_topics(FeedTables& tables);

/// Tells the state the lag of a feed that is not reading.
void look_at_topics(Session& session, const FeedSettings& settings);

}  // namespace drumlin::app

// A feed's Kafka settings, as librdkafka takes them.
#pragma once

#include "app/session.h"
#include "feed/kafka/client.h"
#include "schema/feed_settings.h"

namespace drumlin::app {

/// With their secrets filled in. Throws kafka.bad-setting or config.unset-variable.
feed::KafkaProperties kafka_properties(const Session& session, const FeedSettings& settings);

}  // namespace drumlin::app

// librdkafka's objects with owners. Only the files of this folder include it.
#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "feed/kafka/client.h"

namespace drumlin::feed {

template <auto destroy>
struct KafkaDeleter {
  void operator()(auto* object) const { destroy(object); }
};

template <class Object, auto destroy>
using KafkaOwned = std::unique_ptr<Object, KafkaDeleter<destroy>>;

using PartitionList =
    KafkaOwned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

constexpr int kafka_timeout_ms = 10'000;

struct KafkaClient::Handle {
  std::string brokers;
  /// The library's last complaint, and the first that ends the client.
  std::string complaint;
  std::optional<Error> failure;
  std::function<void(bool assigned, rd_kafka_topic_partition_list_t&)> on_rebalance;
  /// Last, since it calls back while it is destroyed.
  KafkaOwned<rd_kafka_t, rd_kafka_destroy> kafka;
};

PartitionList list_of(const Offsets& offsets);

}  // namespace drumlin::feed

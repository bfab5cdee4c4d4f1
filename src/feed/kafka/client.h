// A connection to a Kafka cluster, and what can be asked of it without joining a group.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.h"

namespace drumlin::feed {

/// librdkafka's settings.
using KafkaProperties = std::map<std::string, std::string>;

struct Partition {
  std::string topic;
  /// Tells a topic from another of its name. Empty if the brokers are too old to give one.
  std::string topic_id;
  int32_t number = 0;

  auto operator<=>(const Partition&) const = default;
};

/// For each partition, an offset: that of a message, or of the next to come.
using Offsets = std::map<Partition, int64_t>;

/// For one thread at a time. A call throws kafka.login, kafka.tls or, with Retry::may_help,
/// kafka.unreachable.
class KafkaClient {
 public:
  /// Throws kafka.bad-setting.
  explicit KafkaClient(const KafkaProperties& properties);
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  ~KafkaClient();

  /// All that the user may see, in order, but for the brokers' own.
  std::vector<std::string> topics();
  std::vector<Partition> partitions(std::span<const std::string> topics);

  Offsets beginnings(std::span<const Partition> partitions);
  /// A partition ends before its first open transaction.
  Offsets ends(std::span<const Partition> partitions);
  /// The group's. A partition for which it has none is left out.
  Offsets committed(std::span<const Partition> partitions);

  /// Those of the topics that the brokers' rules do not let this user read.
  std::vector<std::string> unreadable(std::span<const std::string> topics);
  /// Whether they let it be a member of the group. It does not join.
  bool may_join(const std::string& group);

 private:
  friend class KafkaConsumer;
  struct Handle;

  Offsets offsets_at(std::span<const Partition> partitions, int64_t time);
  /// Throws if the library has met a failure that no retry gets past.
  void check();
  Error unreachable(std::string_view problem);

  std::unique_ptr<Handle> handle_;
};

/// Those of `topics` that are named in `wanted`, or match a pattern there, which starts with ^.
/// Throws kafka.bad-setting.
std::vector<std::string> matching_topics(std::span<const std::string> wanted,
                                         std::span<const std::string> topics);

}  // namespace drumlin::feed

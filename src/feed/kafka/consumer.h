// A member of a consumer group, whose owner says where each partition starts.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "feed/kafka/client.h"

namespace drumlin::feed {

/// A key or a value as it arrived.
struct Payload {
  std::optional<std::string_view> bytes;
  /// The header that names its schema, if it has one.
  std::optional<std::string_view> schema_header;
};

struct KafkaMessage {
  /// It lives as long as the consumer. The rest lasts until the next poll.
  const Partition* partition = nullptr;
  int64_t offset = 0;
  /// No message: the partition has been read up to `offset`, which is its end for now.
  bool is_end = false;
  Payload value;
  Payload key;
  std::optional<Instant> time;
};

/// For one thread at a time. It throws as its client does, which must outlive it.
class KafkaConsumer {
 public:
  /// Gives the first offset to read of each partition that the group has just assigned.
  using Starts = std::function<Offsets(std::span<const Partition>)>;

  KafkaConsumer(KafkaClient& client, Starts starts);
  KafkaConsumer(const KafkaConsumer&) = delete;
  KafkaConsumer& operator=(const KafkaConsumer&) = delete;
  /// Leaves the group.
  ~KafkaConsumer();

  /// In place of the earlier ones.
  void subscribe(std::span<const std::string> topics);

  /// Null if nothing came in time. It calls Starts, and throws what that does, or kafka.denied.
  const KafkaMessage* poll(std::chrono::milliseconds wait);

  /// Whether the group has settled which partitions are this member's.
  bool joined() const { return joined_; }
  bool owns(const Partition& partition) const;
  /// Where its partitions ended when they were last fetched.
  Offsets known_ends() const;
  /// Stops fetching the partition until it is assigned anew.
  void set_aside(const Partition& partition);
  /// Those of its own partitions. A commit may fail unseen, so nothing may depend on one.
  void commit(Offsets offsets, bool wait);

 private:
  struct Current;
  using Place = std::pair<std::string_view, int32_t>;

  Offsets assign(const std::vector<Place>& places);
  const Partition* find(Place place) const;

  KafkaClient& client_;
  Starts starts_;
  /// Every partition that it has had. Messages and `owned_` point into it.
  std::set<Partition> known_;
  std::map<Place, const Partition*> owned_;
  bool joined_ = false;
  bool closing_ = false;
  /// From a callback, which cannot throw through the library.
  std::exception_ptr failure_;
  std::unique_ptr<Current> current_;
};

}  // namespace drumlin::feed

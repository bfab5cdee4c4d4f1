// Fills hauls from a feed's topics, as one member of its consumer group.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "app/kafka/positions.h"
#include "app/kafka/unframer.h"
#include "feed/kafka/consumer.h"

namespace drumlin::app {

/// For one thread at a time. It has a session of its own.
class GroupReader {
 public:
  /// Joins the group. Throws kafka.*.
  GroupReader(FeedTables& tables, const IngestRequest& request, std::optional<TableName> only);

  Positions& positions() { return positions_; }

  /// As Intake::read.
  bool read(Haul& haul, const std::stop_token& stop);
  /// Tells the state and the group how far each partition is stored.
  void save(bool last);

 private:
  using Time = std::chrono::steady_clock::time_point;
  struct Reading {
    /// Points into `next_`.
    int64_t* next = nullptr;
    int64_t end = 0;
  };

  void subscribe(bool first);
  feed::Offsets starts_of(std::span<const feed::Partition> partitions);
  void require_kept(const feed::Partition& partition, int64_t start, int64_t beginning,
                    int64_t end);
  void do_chores(Time now);
  void take(Haul& haul, const feed::KafkaMessage& message);
  bool is_at_end(bool ask_group);
  void describe(Haul& haul);

  const FeedSettings& settings_;
  const IngestRequest& request_;
  Tally& tally_;
  std::unique_ptr<Session> session_;
  Positions positions_;
  Unframer unframer_;
  feed::KafkaClient client_;
  std::vector<std::string> topics_;

  /// The next offset to read, of each partition that it has had, and where it began.
  feed::Offsets next_;
  feed::Offsets began_;
  /// With until_idle: the ends, at the start, that have not been reached.
  feed::Offsets unreached_;
  feed::Offsets committed_;
  /// The partitions of the haul that is being filled.
  std::map<const feed::Partition*, Reading> reading_;
  bool promised_more_ = false;
  Time handed_over_;
  Time saved_at_;
  Time committed_at_;
  Time asked_group_at_;
  Time listed_at_;
  /// Last, since it calls back until it is destroyed.
  feed::KafkaConsumer consumer_;
};

}  // namespace drumlin::app

#include "feed/kafka/consumer.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "contract/framing.h"
#include "feed/kafka/handle.h"

namespace drumlin::feed {
namespace {

std::optional<std::string_view> bytes_of(const void* data, size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(data), size);
}

// `name` ends in a zero byte.
std::optional<std::string_view> last_header(const rd_kafka_headers_t* headers,
                                            std::string_view name) {
  const void* data = nullptr;
  size_t size = 0;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  if (headers != nullptr) rd_kafka_header_get_last(headers, name.data(), &data, &size);
  return bytes_of(data, size);
}

// Null takes all of an eager member's partitions away.
void hand_over(rd_kafka_t* kafka, bool assigned, const rd_kafka_topic_partition_list_t* list) {
  if (std::string_view(rd_kafka_rebalance_protocol(kafka)) != "COOPERATIVE") {
    rd_kafka_assign(kafka, assigned ? list : nullptr);
    return;
  }
  const KafkaOwned<rd_kafka_error_t, rd_kafka_error_destroy> ignored(
      assigned ? rd_kafka_incremental_assign(kafka, list)
               : rd_kafka_incremental_unassign(kafka, list));
}

bool is_denial(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
         error == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
         error == RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT ||
         error == RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL;
}

}  // namespace

struct KafkaConsumer::Current {
  KafkaOwned<rd_kafka_message_t, rd_kafka_message_destroy> owner;
  KafkaMessage message;
};

KafkaConsumer::KafkaConsumer(KafkaClient& client, Starts starts)
    : client_(client), starts_(std::move(starts)), current_(std::make_unique<Current>()) {
  client_.handle_->on_rebalance = [this](bool assigned, rd_kafka_topic_partition_list_t& list) {
    rd_kafka_t* kafka = client_.handle_->kafka.get();
    std::vector<Place> places;
    for (const auto& each : std::span(list.elems, list.cnt))
      places.emplace_back(each.topic, each.partition);
    joined_ = assigned;
    if (!assigned) {
      for (const Place& place : places) owned_.erase(place);
      return hand_over(kafka, false, &list);
    }
    Offsets starts;
    try {
      if (!closing_) starts = assign(places);
    } catch (...) {
      failure_ = std::current_exception();
    }
    hand_over(kafka, true, list_of(starts).get());
  };
}

KafkaConsumer::~KafkaConsumer() {
  closing_ = true;
  current_.reset();
  rd_kafka_consumer_close(client_.handle_->kafka.get());
  client_.handle_->on_rebalance = [](bool, rd_kafka_topic_partition_list_t&) {};
}

Offsets KafkaConsumer::assign(const std::vector<Place>& places) {
  const std::set<Place> wanted(places.begin(), places.end());
  const auto topics = std::views::keys(wanted) | std::ranges::to<std::set<std::string_view>>() |
                      std::ranges::to<std::vector<std::string>>();
  std::vector<Partition> partitions = client_.partitions(topics);
  std::erase_if(partitions, [&](const Partition& partition) {
    return !wanted.contains({partition.topic, partition.number});
  });
  if (partitions.size() < wanted.size()) throw client_.unreachable("a topic is changing");
  Offsets starts = starts_(partitions);
  for (const Partition& partition : partitions) {
    const Partition& kept = *known_.insert(partition).first;
    owned_[{kept.topic, kept.number}] = &kept;
  }
  return starts;
}

void KafkaConsumer::subscribe(std::span<const std::string> topics) {
  rd_kafka_t* kafka = client_.handle_->kafka.get();
  Offsets names;
  for (const std::string& topic : topics) names[{topic, "", RD_KAFKA_PARTITION_UA}] = 0;
  const auto error = topics.empty() ? rd_kafka_unsubscribe(kafka)
                                    : rd_kafka_subscribe(kafka, list_of(names).get());
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw client_.unreachable(rd_kafka_err2str(error));
}

const Partition* KafkaConsumer::find(Place place) const {
  const auto found = owned_.find(place);
  return found == owned_.end() ? nullptr : found->second;
}

bool KafkaConsumer::owns(const Partition& partition) const {
  const Partition* owned = find({partition.topic, partition.number});
  return owned != nullptr && *owned == partition;
}

const KafkaMessage* KafkaConsumer::poll(std::chrono::milliseconds wait) {
  current_->owner.reset(
      rd_kafka_consumer_poll(client_.handle_->kafka.get(), static_cast<int>(wait.count())));
  if (failure_) std::rethrow_exception(failure_);
  const rd_kafka_message_t* raw = current_->owner.get();
  if (raw == nullptr) {
    client_.check();
    return nullptr;
  }
  // A member that was slow to poll has left the group, and joins it again by itself.
  if (raw->err == RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED) return nullptr;
  if (is_denial(raw->err)) {
    throw Error(
        "kafka.denied", fmt::format("Kafka refused the consumer: {}", rd_kafka_message_errstr(raw)),
        "the user needs Read on the topics and the group, which no other program may be in");
  }
  const bool is_end = raw->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  if (raw->err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end)
    throw client_.unreachable(rd_kafka_message_errstr(raw));

  KafkaMessage& message = current_->message;
  message = {find({rd_kafka_topic_name(raw->rkt), raw->partition}), raw->offset, is_end};
  if (message.partition == nullptr) return nullptr;
  if (is_end) return &message;
  rd_kafka_headers_t* headers = nullptr;
  rd_kafka_message_headers(raw, &headers);
  message.value = {bytes_of(raw->payload, raw->len),
                   last_header(headers, contract::value_schema_header)};
  message.key = {bytes_of(raw->key, raw->key_len),
                 last_header(headers, contract::key_schema_header)};
  if (const int64_t time = rd_kafka_message_timestamp(raw, nullptr);
      time >= 0 && time < INT64_MAX / 1000) {
    message.time = Instant(std::chrono::milliseconds(time));
  }
  return &message;
}

Offsets KafkaConsumer::known_ends() const {
  Offsets ends;
  for (const Partition* partition : std::views::values(owned_)) {
    int64_t low = -1;
    int64_t high = -1;
    rd_kafka_get_watermark_offsets(client_.handle_->kafka.get(), partition->topic.c_str(),
                                   partition->number, &low, &high);
    if (high >= 0) ends[*partition] = high;
  }
  return ends;
}

void KafkaConsumer::set_aside(const Partition& partition) {
  rd_kafka_pause_partitions(client_.handle_->kafka.get(), list_of({{partition, 0}}).get());
}

void KafkaConsumer::commit(Offsets offsets, bool wait) {
  std::erase_if(offsets, [&](const auto& entry) { return !owns(entry.first); });
  if (offsets.empty()) return;
  rd_kafka_t* kafka = client_.handle_->kafka.get();
  // The library's own wait has no limit.
  const KafkaOwned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(kafka));
  rd_kafka_commit_queue(kafka, list_of(offsets).get(), queue.get(), nullptr, nullptr);
  const KafkaOwned<rd_kafka_event_t, rd_kafka_event_destroy> answer(
      rd_kafka_queue_poll(queue.get(), wait ? kafka_timeout_ms : 0));
}

}  // namespace drumlin::feed

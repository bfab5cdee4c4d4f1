#include "feed/kafka/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <regex>
#include <set>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "feed/kafka/handle.h"

namespace drumlin::feed {
namespace {

Error bad_setting(std::string_view problem) {
  return {"kafka.bad-setting", fmt::format("the Kafka consumer cannot start: {}", problem)};
}

// A broker that drops a connection shows as an SSL error too, so only a refusal counts.
std::optional<Error> lasting_failure(int code, std::string_view reason) {
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION && !reason.contains("Broker transport failure")) {
    return Error("kafka.login", fmt::format("Kafka refused the user: {}", reason),
                 "check the user, password and mechanism in the URL");
  }
  if (code == RD_KAFKA_RESP_ERR__SSL && reason.contains("certificate")) {
    return Error("kafka.tls", fmt::format("TLS with Kafka failed: {}", reason),
                 "if a private authority signed the brokers' certificates, add ?ca_file=PATH");
  }
  return std::nullopt;
}

Offsets offsets_in(std::span<const Partition> partitions,
                   const rd_kafka_topic_partition_list_t& list) {
  Offsets offsets;
  for (const Partition& partition : partitions) {
    const auto* found =
        rd_kafka_topic_partition_list_find(&list, partition.topic.c_str(), partition.number);
    if (found->err == RD_KAFKA_RESP_ERR_NO_ERROR && found->offset >= 0)
      offsets[partition] = found->offset;
  }
  return offsets;
}

PartitionList list_at(std::span<const Partition> partitions, int64_t offset) {
  Offsets offsets;
  for (const Partition& partition : partitions) offsets[partition] = offset;
  return list_of(offsets);
}

std::string id_of(const rd_kafka_Uuid_t* id) {
  const auto high = static_cast<uint64_t>(rd_kafka_Uuid_most_significant_bits(id));
  const auto low = static_cast<uint64_t>(rd_kafka_Uuid_least_significant_bits(id));
  return (high | low) == 0 ? "" : fmt::format("{:016x}{:016x}", high, low);
}

}  // namespace

PartitionList list_of(const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)
        ->offset = offset;
  }
  return list;
}

KafkaClient::KafkaClient(const KafkaProperties& properties) : handle_(std::make_unique<Handle>()) {
  handle_->brokers = properties.at("bootstrap.servers");
  KafkaOwned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  std::array<char, 512> problem{};
  for (const auto& [name, value] : properties) {
    const rd_kafka_conf_res_t outcome =
        rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), problem.data(), problem.size());
    // The library's own words would repeat the value, which may be a secret.
    if (outcome == RD_KAFKA_CONF_UNKNOWN)
      throw bad_setting(fmt::format("librdkafka has no property {}", name));
    if (outcome != RD_KAFKA_CONF_OK)
      throw bad_setting(fmt::format("librdkafka does not take the value of {}", name));
  }
  rd_kafka_conf_set_opaque(conf.get(), handle_.get());
  if (!properties.contains("debug")) rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* own) {
    Handle& handle = *static_cast<Handle*>(own);
    if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) handle.complaint = reason;
    if (!handle.failure) handle.failure = lasting_failure(code, reason);
  });
  rd_kafka_conf_set_rebalance_cb(conf.get(), [](rd_kafka_t*, rd_kafka_resp_err_t event,
                                                rd_kafka_topic_partition_list_t* list, void* own) {
    static_cast<Handle*>(own)->on_rebalance(event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS, *list);
  });
  handle_->kafka.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), problem.data(), problem.size()));
  if (!handle_->kafka) throw bad_setting(problem.data());
  std::ignore = conf.release();
}

KafkaClient::~KafkaClient() = default;

void KafkaClient::check() {
  stop_if_interrupted();
  rd_kafka_poll(handle_->kafka.get(), 0);
  if (handle_->failure) throw Error(*handle_->failure);
}

Error KafkaClient::unreachable(std::string_view problem) {
  check();
  return Error(
      {.code = "kafka.unreachable",
       .message = fmt::format("cannot read from Kafka at {}: {}", handle_->brokers, problem),
       .next_step = "check the address, and whether the brokers want kafkas:// or a user",
       .evidence = printable(handle_->complaint)},
      Retry::may_help);
}

std::vector<std::string> KafkaClient::topics() {
  const rd_kafka_metadata_t* found = nullptr;
  // Short waits come first, so that a refusal or Ctrl-C is soon noticed.
  for (int wait = 250; found == nullptr; wait *= 2) {
    check();
    const auto error = rd_kafka_metadata(handle_->kafka.get(), 1, nullptr, &found, wait);
    if (found == nullptr && 4 * wait > kafka_timeout_ms) throw unreachable(rd_kafka_err2str(error));
  }
  const KafkaOwned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(found);
  handle_->complaint.clear();
  std::vector<std::string> names;
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    if (!std::string_view(topic.topic).starts_with("__")) names.emplace_back(topic.topic);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<Partition> KafkaClient::partitions(std::span<const std::string> topics) {
  if (topics.empty()) return {};
  auto names = topics | std::views::transform(&std::string::c_str) | std::ranges::to<std::vector>();
  rd_kafka_t* kafka = handle_->kafka.get();
  const KafkaOwned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> collection(
      rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
  const KafkaOwned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(kafka));
  rd_kafka_DescribeTopics(kafka, collection.get(), nullptr, queue.get());
  const KafkaOwned<rd_kafka_event_t, rd_kafka_event_destroy> event(
      rd_kafka_queue_poll(queue.get(), kafka_timeout_ms));
  if (!event) throw unreachable("it did not describe the topics in time");
  if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw unreachable(rd_kafka_event_error_string(event.get()));

  size_t count = 0;
  const auto** described = rd_kafka_DescribeTopics_result_topics(
      rd_kafka_event_DescribeTopics_result(event.get()), &count);
  std::vector<Partition> partitions;
  for (const rd_kafka_TopicDescription_t* topic : std::span(described, count)) {
    const std::string name = rd_kafka_TopicDescription_name(topic);
    if (const rd_kafka_error_t* error = rd_kafka_TopicDescription_error(topic))
      throw unreachable(fmt::format("{}: {}", name, rd_kafka_error_string(error)));
    size_t size = 0;
    rd_kafka_TopicDescription_partitions(topic, &size);
    const std::string id = id_of(rd_kafka_TopicDescription_topic_id(topic));
    for (int32_t number = 0; std::cmp_less(number, size); ++number)
      partitions.push_back({name, id, number});
  }
  return partitions;
}

// The protocol takes the marks for the beginning and the end in place of a time.
Offsets KafkaClient::offsets_at(std::span<const Partition> partitions, int64_t time) {
  if (partitions.empty()) return {};
  const PartitionList list = list_at(partitions, time);
  const auto error = rd_kafka_offsets_for_times(handle_->kafka.get(), list.get(), kafka_timeout_ms);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw unreachable(rd_kafka_err2str(error));
  Offsets offsets = offsets_in(partitions, *list);
  if (offsets.size() < partitions.size()) throw unreachable("a partition has no leader");
  return offsets;
}

Offsets KafkaClient::beginnings(std::span<const Partition> partitions) {
  return offsets_at(partitions, RD_KAFKA_OFFSET_BEGINNING);
}

Offsets KafkaClient::ends(std::span<const Partition> partitions) {
  return offsets_at(partitions, RD_KAFKA_OFFSET_END);
}

Offsets KafkaClient::committed(std::span<const Partition> partitions) {
  if (partitions.empty()) return {};
  const PartitionList list = list_at(partitions, RD_KAFKA_OFFSET_INVALID);
  const auto error = rd_kafka_committed(handle_->kafka.get(), list.get(), kafka_timeout_ms);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw unreachable(rd_kafka_err2str(error));
  return offsets_in(partitions, *list);
}

std::vector<std::string> matching_topics(std::span<const std::string> wanted,
                                         std::span<const std::string> topics) {
  std::set<std::string> found;
  for (const std::string& each : wanted) {
    if (!each.starts_with('^')) {
      if (std::ranges::contains(topics, each)) found.insert(each);
      continue;
    }
    try {
      const std::regex pattern(each);
      for (const std::string& topic : topics) {
        if (std::regex_search(topic, pattern)) found.insert(topic);
      }
    } catch (const std::regex_error&) {
      throw bad_setting(fmt::format("'{}' is not a regular expression", each));
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace drumlin::feed

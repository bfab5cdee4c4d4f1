// What the brokers say that a client's user may do.
#include <algorithm>
#include <ranges>

#include "feed/kafka/client.h"
#include "feed/kafka/handle.h"

namespace drumlin::feed {
namespace {

using AdminAnswer = KafkaOwned<rd_kafka_event_t, rd_kafka_event_destroy>;

// Null if it does not come in time.
AdminAnswer ask_with_operations(rd_kafka_t* kafka, rd_kafka_admin_op_t kind, const auto& send) {
  const KafkaOwned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(kafka, kind));
  rd_kafka_AdminOptions_set_include_authorized_operations(options.get(), 1);
  const KafkaOwned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(kafka));
  send(options.get(), queue.get());
  return AdminAnswer(rd_kafka_queue_poll(queue.get(), kafka_timeout_ms));
}

// Brokers before Kafka 2.3 list no operations, which refuses nothing.
bool allows_reading(const auto* description, const auto& operations_of) {
  size_t count = 0;
  const rd_kafka_AclOperation_t* operations = operations_of(description, &count);
  return operations == nullptr ||
         std::ranges::contains(std::span(operations, count), RD_KAFKA_ACL_OPERATION_READ);
}

}  // namespace

std::vector<std::string> KafkaClient::unreadable(std::span<const std::string> topics) {
  if (topics.empty()) return {};
  auto names = topics | std::views::transform(&std::string::c_str) | std::ranges::to<std::vector>();
  const KafkaOwned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> collection(
      rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
  rd_kafka_t* kafka = handle_->kafka.get();
  const AdminAnswer answer =
      ask_with_operations(kafka, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS, [&](auto* options, auto* queue) {
        rd_kafka_DescribeTopics(kafka, collection.get(), options, queue);
      });
  if (!answer) throw unreachable("it did not describe the topics in time");
  if (rd_kafka_event_error(answer.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw unreachable(rd_kafka_event_error_string(answer.get()));

  size_t count = 0;
  const auto** described = rd_kafka_DescribeTopics_result_topics(
      rd_kafka_event_DescribeTopics_result(answer.get()), &count);
  std::vector<std::string> refused;
  for (const rd_kafka_TopicDescription_t* topic : std::span(described, count)) {
    if (rd_kafka_TopicDescription_error(topic) != nullptr ||
        !allows_reading(topic, rd_kafka_TopicDescription_authorized_operations)) {
      refused.emplace_back(rd_kafka_TopicDescription_name(topic));
    }
  }
  return refused;
}

bool KafkaClient::may_join(const std::string& group) {
  rd_kafka_t* kafka = handle_->kafka.get();
  const char* name = group.c_str();
  const AdminAnswer answer = ask_with_operations(
      kafka, RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS, [&](auto* options, auto* queue) {
        rd_kafka_DescribeConsumerGroups(kafka, &name, 1, options, queue);
      });
  if (!answer) throw unreachable("it did not describe the group in time");
  if (rd_kafka_event_error(answer.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw unreachable(rd_kafka_event_error_string(answer.get()));

  size_t count = 0;
  const rd_kafka_ConsumerGroupDescription_t* described =
      *rd_kafka_DescribeConsumerGroups_result_groups(
          rd_kafka_event_DescribeConsumerGroups_result(answer.get()), &count);
  // Any other error, such as that the group does not exist yet, is no refusal.
  if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(described))
    return rd_kafka_error_code(error) != RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
  return allows_reading(described, rd_kafka_ConsumerGroupDescription_authorized_operations);
}

}  // namespace drumlin::feed

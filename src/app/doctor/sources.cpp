// The doctor's checks of where records and their schemas come from.
#include <fmt/format.h>
#include <unistd.h>

#include "app/doctor/checks.h"
#include "app/feed/feed_files.h"
#include "app/kafka/kafka_properties.h"
#include "base/text.h"
#include "driver/web.h"

namespace drumlin::app {
namespace {

void examine_topics(const Session& session, const FeedSettings& settings, Examined& found) {
  const feed::KafkaProperties properties = kafka_properties(session, settings);
  found.detail = "Kafka at " + properties.at("bootstrap.servers");
  feed::KafkaClient client(properties);
  const std::vector<std::string> visible = client.topics();
  for (const std::string& wanted : settings.kafka.topics) {
    if (!feed::matching_topics(std::span(&wanted, 1), visible).empty()) continue;
    found.problems.push_back(
        not_there_yet(fmt::format("no topic that the user may see matches '{}'", wanted),
                      "check the name, and grant Read on the topic"));
  }
  const std::vector<std::string> topics = feed::matching_topics(settings.kafka.topics, visible);
  found.detail += ": " + counted(std::ssize(topics), "topic");
  for (const std::string& topic : client.unreadable(topics)) {
    found.problems.push_back(
        lacks_privilege("the user may not read the topic " + topic, "grant Read on the topic"));
  }
  if (const std::string& group = properties.at("group.id"); !client.may_join(group)) {
    found.problems.push_back(lacks_privilege("the user may not join the group " + group,
                                             "grant Read on it, or set the feed's `group`"));
  }
}

void examine_globs(const Session& session, const FeedSettings& settings, Examined& found) {
  int64_t count = 0;
  for (const std::string& pattern : settings.files) {
    const std::vector<std::string> files = matching_files(session.config().root, pattern);
    count += std::ssize(files);
    if (files.empty()) {
      found.problems.push_back(not_there_yet(fmt::format("no file matches '{}'", pattern),
                                             "a pattern starts from the project's folder"));
    }
    for (const std::string& file : files) {
      if (access(file.c_str(), R_OK) == 0) continue;
      found.problems.push_back(
          lacks_privilege("this user cannot read " + file, "have its writer allow that"));
    }
  }
  found.detail = counted(count, "file");
}

}  // namespace

void examine_feed(const Session& session, const FeedSettings& feed, Examined& found) {
  if (!feed.kafka.topics.empty()) return examine_topics(session, feed, found);
  if (!feed.http) return examine_globs(session, feed, found);
  found.detail = "takes records through `drumlin serve`";
  project::expand_variables(feed.hubspot_secret);
}

void examine_service(const std::string& written, std::string_view path, Examined& found) {
  std::string url = project::expand_variables(written);
  found.detail = without_secrets(url);
  while (url.ends_with('/')) url.pop_back();
  const long status = driver::send({.url = url.append(path), .service = found.subject}).status;
  if (status == 200) return;
  throw Error("doctor.bad-answer", fmt::format("it answered GET {} with status {}", path, status),
              "check the URL's user, password and path");
}

}  // namespace drumlin::app

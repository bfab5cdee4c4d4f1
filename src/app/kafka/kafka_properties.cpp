#include "app/kafka/kafka_properties.h"

#include <fmt/format.h>

#include <array>
#include <ranges>

#include "base/text.h"
#include "driver/url.h"

namespace drumlin::app {
namespace {

// Loading each message once rests on these.
const feed::KafkaProperties fixed{{"enable.auto.commit", "false"},
                                  {"enable.auto.offset.store", "false"},
                                  {"enable.partition.eof", "true"},
                                  {"auto.offset.reset", "error"}};

const feed::KafkaProperties usual{{"client.id", "drumlin"},
                                  {"isolation.level", "read_committed"},
                                  {"fetch.wait.max.ms", "100"},
                                  // The default second would leave a quick reader idle.
                                  {"fetch.queue.backoff.ms", "10"},
                                  {"fetch.max.bytes", "33554432"},
                                  {"max.partition.fetch.bytes", "8388608"},
                                  {"queued.max.messages.kbytes", "32768"},
                                  {"socket.keepalive.enable", "true"}};

// A killed process's partitions wait this long. Under the newer protocol, the brokers decide.
const feed::KafkaProperties usual_in_classic_group{{"session.timeout.ms", "10000"},
                                                   {"heartbeat.interval.ms", "500"}};

Error bad_brokers(const FeedSettings& settings, std::string_view problem,
                  const std::string& next_step) {
  return {"kafka.bad-setting", fmt::format("the feed {} {}", settings.name, problem), next_step};
}

driver::Url url_of(const Session& session, const FeedSettings& settings) {
  const std::string& written =
      settings.kafka.brokers.empty() ? session.environment().kafka : settings.kafka.brokers;
  const std::string text = project::expand_variables(written);
  if (text.empty()) {
    throw bad_brokers(settings, "has no Kafka brokers",
                      fmt::format(R"(set kafka = "kafka://HOST:9092" in [env.{}] or in the feed)",
                                  session.environment().name));
  }
  try {
    driver::Url url = driver::Url::parse(text.contains("://") ? text : "kafka://" + text);
    url.allow_only(std::array<std::string, 4>{"mechanism", "ca_file", "cert_file", "key_file"});
    if (url.scheme != "kafka" && url.scheme != "kafkas")
      throw driver::bad_url("", "start it with kafka://, or with kafkas:// for TLS");
    if (url.scheme == "kafka" && url.options.size() > url.options.count("mechanism"))
      throw driver::bad_url("", "certificates need TLS: start it with kafkas://");
    return url;
  } catch (const Error& error) {
    const std::string& advice = error.diagnostic().next_step;
    throw bad_brokers(settings, "has a Kafka URL that is not valid",
                      advice.empty() ? "write it as kafka://USER:PASSWORD@HOST:PORT" : advice);
  }
}

feed::KafkaProperties connection_of(driver::Url url, const std::filesystem::path& root) {
  feed::KafkaProperties properties;
  std::string& servers = properties["bootstrap.servers"];
  for (const auto& [name, port] : url.hosts) {
    servers +=
        fmt::format("{}{}:{}", servers.empty() ? "" : ",",
                    name.contains(':') ? "[" + name + "]" : name, port.empty() ? "9092" : port);
  }
  const bool tls = url.scheme == "kafkas";
  const bool sasl = !url.user.empty() || url.options.contains("mechanism");
  properties["security.protocol"] =
      fmt::format("{}{}", sasl ? "sasl_" : "", tls ? "ssl" : "plaintext");
  if (sasl) properties["sasl.mechanism"] = upper(url.take("mechanism").value_or("plain"));
  if (!url.user.empty()) {
    properties["sasl.username"] = url.user;
    properties["sasl.password"] = url.password.value_or("");
  }
  for (const auto& [option, property] :
       {std::pair("ca_file", "ssl.ca.location"), std::pair("cert_file", "ssl.certificate.location"),
        std::pair("key_file", "ssl.key.location")}) {
    if (const auto path = url.take(option)) properties[property] = (root / *path).string();
  }
  return properties;
}

}  // namespace

feed::KafkaProperties kafka_properties(const Session& session, const FeedSettings& settings) {
  feed::KafkaProperties properties = fixed;
  properties["group.id"] =
      settings.kafka.group.empty()
          ? fmt::format("drumlin-{}-{}", session.environment().name, settings.name)
          : project::expand_variables(settings.kafka.group);
  for (const auto& [name, value] : settings.kafka.properties) {
    if (!properties.emplace(name, project::expand_variables(value)).second) {
      throw bad_brokers(settings, fmt::format("sets {}, which Drumlin must set itself", name),
                        "the feed's `group` and `start` choose the group and where it begins");
    }
  }
  // Of two values for one property, the first counts.
  properties.insert_range(connection_of(url_of(session, settings), session.config().root));
  properties.insert_range(usual);
  const auto protocol = properties.find("group.protocol");
  if (protocol == properties.end() || protocol->second == "classic")
    properties.insert_range(usual_in_classic_group);
  if (lower(properties["security.protocol"]).ends_with("ssl") && !properties.contains("ssl.ca.pem"))
    properties.emplace("ssl.ca.location", driver::system_ca_file());
  return properties;
}

}  // namespace drumlin::app

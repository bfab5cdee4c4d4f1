#include "project/feed_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "project/shape_section.h"

namespace drumlin::project {
namespace {

using Texts = std::vector<std::string>;

constexpr int64_t longest_wait = INT32_MAX;
constexpr int64_t longest_batch_ms = 3'600'000;

std::map<std::string, std::string> read_texts(Section& section, std::string_view key) {
  std::map<std::string, std::string> texts;
  section.section(key, [&](Section& inner) {
    for (const std::string& name : inner.keys()) texts[name] = inner.required_text(name);
  });
  return texts;
}

KafkaSettings read_kafka(Section& section) {
  const std::string start = section.text("start").value_or("earliest");
  KafkaSettings kafka{.topics = section.texts("topics").value_or(Texts()),
                      .brokers = section.text("kafka").value_or(""),
                      .registry = section.text("registry").value_or(""),
                      .group = section.text("group").value_or(""),
                      .from_latest = section.choice("start", start, {"earliest", "latest"}) == 1,
                      .properties = read_texts(section, "consumer")};
  if (const auto wait = section.count("batch_ms"))
    kafka.batch_wait = std::chrono::milliseconds(std::min(*wait, longest_batch_ms));
  for (const std::string& topic : kafka.topics) {
    const auto legal = [](char c) {
      return is_letter(c) || is_digit(c) || std::string_view("._-").contains(c);
    };
    if (topic.starts_with('^') || (!topic.empty() && std::ranges::all_of(topic, legal))) continue;
    throw section.bad_value("topics", fmt::format("has '{}', which no topic can be named", topic),
                            "a pattern is a regular expression that starts with ^");
  }
  for (const std::string& key : section.keys()) {
    const bool of_kafka = std::ranges::contains(
        Texts{"kafka", "registry", "group", "start", "batch_ms", "consumer"}, key);
    if (of_kafka && kafka.topics.empty())
      throw section.bad_value(key, "is for a feed from Kafka", "set `topics` too");
  }
  return kafka;
}

void read_source(Section& section, FeedSettings& feed) {
  feed.files = section.texts("files").value_or(Texts());
  feed.kafka = read_kafka(section);
  feed.http = section.flag("http").value_or(false);
  feed.hubspot_secret = section.text("hubspot_secret").value_or("");
  if (!feed.http && !feed.hubspot_secret.empty())
    throw section.bad_value("hubspot_secret", "is for a feed over HTTP", "set `http = true`");
  if (const auto seconds = section.count("give_up_after"))
    feed.give_up_after = std::chrono::seconds(std::min(*seconds, longest_wait));
}

void read_target(Section& section, FeedSettings& feed) {
  feed.table = section.required_text("table");
  feed.tables = read_texts(section, "tables");
  feed.key = section.texts("key").value_or(Texts());
  if (const auto mode = section.text("mode")) {
    feed.mode = static_cast<FeedMode>(section.choice("mode", *mode, mode_names()));
  }
  for (const auto& [key, fields] : {std::pair("track", &feed.track), {"ignore", &feed.ignore}}) {
    *fields = section.texts(key).value_or(Texts());
    if (!fields->empty() && feed.mode != FeedMode::history)
      throw section.bad_value(key, "is for a feed that keeps history", "set mode = \"history\"");
  }
  feed.unavailable_value = section.text("unavailable_value").value_or(feed.unavailable_value);
}

void read_format(Section& section, FeedSettings& feed) {
  feed.format = lower(section.text("format").value_or(feed.format));
  feed.metadata = section.texts("metadata").value_or(Texts());
  feed.records = section.text("records").value_or("");
  feed.encoding = section.text("encoding").value_or("");
  feed.delimiter = section.text("delimiter").value_or("");
  feed.header_line =
      static_cast<int>(std::min<int64_t>(section.count("header_line").value_or(0), INT32_MAX));
  feed.date_order = section.text("date_order").value_or("");
  feed.decimal_mark = section.text("decimal_mark").value_or("");
}

FeedSettings read_feed(Section& section, const std::string& name) {
  FeedSettings feed{.name = name};
  read_source(section, feed);
  read_target(section, feed);
  feed.account_field = section.text("account_field").value_or("");
  feed.account = section.text("account").value_or("");
  feed.shape = read_shape(section, feed.key);
  read_format(section, feed);
  return feed;
}

}  // namespace

void read_feeds(Section& all, Config& config) {
  for (const std::string& name : all.keys()) {
    const auto plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
    if (name.empty() || !std::ranges::all_of(name, plain)) {
      throw all.bad_value(name, "is not a name for a feed", "use letters, digits, _ and -");
    }
    FeedSettings feed;
    all.section(name, [&](Section& section) { feed = read_feed(section, name); });
    const std::array sources{!feed.files.empty(), !feed.kafka.topics.empty(), feed.http};
    if (std::ranges::count(sources, true) != 1) {
      throw all.bad_value(name, "must have one source",
                          "set one of `files`, `topics` and `http = true`");
    }
    for (std::string& path : feed.metadata) path = (config.root / path).string();
    config.feeds[name] = std::make_shared<const FeedSettings>(std::move(feed));
  }
}

const std::vector<std::string>& mode_names() {
  static const Texts names{"append", "current", "history"};
  return names;
}

FeedMode mode_named(const std::string& name) {
  return static_cast<FeedMode>(std::ranges::find(mode_names(), name) - mode_names().begin());
}

const FeedSettings& feed_named(const Config& config, const std::string& name) {
  if (const auto found = config.feeds.find(name); found != config.feeds.end())
    return *found->second;
  const std::string near =
      suggestion(name, std::views::keys(config.feeds) | std::ranges::to<std::vector>());
  throw Error("feed.unknown-feed", fmt::format("{} has no [feed.{}]", config_file, name),
              near.empty() ? "`drumlin feed list` shows those that it has" : near);
}

}  // namespace drumlin::project

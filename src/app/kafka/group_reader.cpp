#include "app/kafka/group_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/kafka/kafka_properties.h"
#include "base/text.h"

namespace drumlin::app {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto idle_wait = 50ms;
// A haul is handed over once nothing has come for this long.
constexpr auto lull = 5ms;
// Or, while messages keep coming, this long after its first.
constexpr auto longest_fill = 300ms;
constexpr auto save_every = 250ms;
constexpr auto commit_every = 2s;
constexpr auto list_every = 5s;
// The clock costs more than a message does.
constexpr int between_looks = 64;

Diagnostic missing_topic(const std::string& wanted, std::span<const std::string> topics) {
  const bool is_pattern = wanted.starts_with('^');
  const std::string near = is_pattern ? "" : suggestion(wanted, topics);
  return {.code = "kafka.unknown-topic",
          .message = fmt::format("Kafka has no topic {} {}", is_pattern ? "that matches" : "named",
                                 printable(wanted)),
          .next_step = near.empty() ? "check the name, and that this user may read it" : near,
          .severity = Severity::warning};
}

}  // namespace

GroupReader::GroupReader(FeedTables& tables, const IngestRequest& request,
                         std::optional<TableName> only)
    : settings_(tables.settings()),
      request_(request),
      tally_(tables.tally()),
      session_(tables.session().another()),
      positions_(*session_, settings_, std::move(only)),
      unframer_(*session_, settings_),
      client_(kafka_properties(*session_, settings_)),
      consumer_(client_, [this](auto partitions) { return starts_of(partitions); }) {
  subscribe(true);
}

void GroupReader::subscribe(bool first) {
  const std::vector<std::string> all = client_.topics();
  listed_at_ = steady_clock::now();
  std::vector<std::string> topics = feed::matching_topics(settings_.kafka.topics, all);
  if (!first && topics == topics_) return;
  topics_ = std::move(topics);
  for (const std::string& wanted : settings_.kafka.topics) {
    if (!first || !feed::matching_topics({&wanted, 1}, all).empty()) continue;
    Diagnostic missing = missing_topic(wanted, all);
    if (request_.until_idle && topics_.empty()) {
      missing.severity = Severity::error;
      throw Error(std::move(missing));
    }
    tally_.warn({{missing}});
  }

  const std::vector<feed::Partition> partitions = client_.partitions(topics_);
  if (first && settings_.kafka.from_latest && !request_.again)
    positions_.start_from_now(client_, partitions);
  if (request_.until_idle) unreached_ = client_.ends(partitions);
  note_lag(*session_, settings_, client_, partitions);
  consumer_.subscribe(topics_);
}

void GroupReader::require_kept(const feed::Partition& partition, int64_t start, int64_t beginning,
                               int64_t end) {
  const std::string name = fmt::format("{}/{}", partition.topic, partition.number);
  if (start > end) {
    throw Error("kafka.offsets-lost",
                fmt::format("{} was loaded up to offset {}, but now ends at {}: Kafka has lost its "
                            "last messages, and new ones take their offsets",
                            name, start, end),
                "load the topics anew into an empty table, with --again");
  }
  if (start >= beginning) return;
  Diagnostic lost{
      .code = "kafka.offsets-lost",
      .message = fmt::format("Kafka deleted offsets {} to {} of {} before they were loaded", start,
                             beginning - 1, name)};
  if (!request_.skip_lost) {
    lost.next_step = "have the source send them again if it can, and run once with --skip-lost";
    throw Error(std::move(lost));
  }
  lost.severity = Severity::warning;
  tally_.warn({{lost}});
}

feed::Offsets GroupReader::starts_of(std::span<const feed::Partition> partitions) {
  feed::Offsets stored = positions_.stored(partitions);
  const feed::Offsets beginnings = client_.beginnings(partitions);
  const feed::Offsets ends = client_.ends(partitions);
  feed::Offsets starts;
  for (const feed::Partition& partition : partitions) {
    const int64_t beginning = beginnings.at(partition);
    int64_t& level = stored.try_emplace(partition, beginning).first->second;
    // What this member has read of it before is on its way to the tables.
    const bool under_way = next_.contains(partition) && next_[partition] > level;
    require_kept(partition, under_way ? next_[partition] : level, beginning, ends.at(partition));
    if (!under_way) next_[partition] = level = std::max(level, beginning);
    starts[partition] = next_[partition];
    began_.try_emplace(partition, next_[partition]);
  }
  positions_.note(stored);
  positions_.save(ends);
  committed_.clear();
  return starts;
}

void GroupReader::save(bool last) {
  const feed::Offsets reached = positions_.save(consumer_.known_ends());
  saved_at_ = steady_clock::now();
  if (!last && reached == committed_ && saved_at_ < committed_at_ + commit_every) return;
  consumer_.commit(reached, last);
  committed_ = reached;
  committed_at_ = saved_at_;
}

void GroupReader::do_chores(Time now) {
  if (now >= saved_at_ + save_every) save(false);
  if (now < listed_at_ + list_every) return;
  if (!request_.until_idle) return subscribe(false);
  // The library would wait out an outage without a word.
  client_.topics();
  listed_at_ = steady_clock::now();
}

// Other members' partitions are done when the group says so. Until then, one could pass to this.
bool GroupReader::is_at_end(bool ask_group) {
  if (!request_.until_idle || !consumer_.joined()) return false;
  std::erase_if(unreached_, [&](const auto& end) {
    const auto next = next_.find(end.first);
    return next != next_.end() && next->second >= end.second;
  });
  const auto is_own = [&](const feed::Partition& partition) { return consumer_.owns(partition); };
  if (ask_group && steady_clock::now() >= asked_group_at_ + save_every &&
      std::ranges::none_of(std::views::keys(unreached_), is_own)) {
    asked_group_at_ = steady_clock::now();
    const auto others = std::views::keys(unreached_) | std::ranges::to<std::vector>();
    for (const auto& [partition, offset] : client_.committed(others)) {
      if (offset >= unreached_.at(partition)) unreached_.erase(partition);
    }
  }
  return unreached_.empty();
}

void GroupReader::take(Haul& haul, const feed::KafkaMessage& message) {
  auto [found, is_new] = reading_.try_emplace(message.partition);
  Reading& reading = found->second;
  if (is_new) {
    const feed::Partition& partition = *message.partition;
    const auto end = unreached_.find(partition);
    reading = {&next_.at(partition), end != unreached_.end() ? end->second
                                     : request_.until_idle   ? next_.at(partition)
                                                             : INT64_MAX};
    haul.first[partition] = *reading.next;
  }
  const bool is_wanted = !message.is_end && message.offset < reading.end;
  if (is_wanted && message.offset >= *reading.next) unframer_.add(haul, message);
  *reading.next =
      std::max(*reading.next, std::min(message.offset + (is_wanted ? 1 : 0), reading.end));
  if (!is_wanted && !message.is_end) consumer_.set_aside(*message.partition);
}

void GroupReader::describe(Haul& haul) {
  for (const auto& [partition, reading] : reading_) haul.reached[*partition] = *reading.next;
  haul.progress = {.source = settings_.name};
  for (const auto& [partition, began] : began_) haul.progress.done += next_.at(partition) - began;
  int64_t left = 0;
  for (const auto& [partition, end] : request_.until_idle ? unreached_ : consumer_.known_ends()) {
    if (consumer_.owns(partition)) left += std::max<int64_t>(0, end - next_.at(partition));
  }
  if (request_.until_idle) haul.progress.total = haul.progress.done + left;
  haul.more = promised_more_ = left > std::ssize(haul.chunk.messages) / 2;
  handed_over_ = steady_clock::now();
}

bool GroupReader::read(Haul& haul, const std::stop_token& stop) {
  haul.clear();
  reading_.clear();
  const Time called = steady_clock::now();
  Time first_at;
  for (int taken = 0; !haul.is_full();) {
    const feed::KafkaMessage* message = consumer_.poll(taken > 0 ? lull : idle_wait);
    if (message != nullptr) {
      take(haul, *message);
      if (taken++ == 0) first_at = steady_clock::now();
      if (taken % between_looks != 0 && !message->is_end) continue;
    }
    // What is read and not loaded is read again by the next run.
    if (stop.stop_requested()) return false;
    const Time now = steady_clock::now();
    do_chores(now);
    if ((message == nullptr || message->is_end) && is_at_end(taken == 0)) {
      if (taken == 0) return false;
      break;
    }
    // An empty haul takes back the promise of more, for which the table's lease is being kept.
    if (taken == 0 && promised_more_ && now >= called + longest_fill) break;
    if (taken > 0 && now >= handed_over_ + settings_.kafka.batch_wait &&
        (message == nullptr || now >= first_at + longest_fill)) {
      break;
    }
  }
  describe(haul);
  if (reading_.empty()) haul.more = promised_more_ = false;
  return true;
}

}  // namespace drumlin::app

#include "app/kafka/positions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/digest.h"

namespace drumlin::app {
namespace {

Error rewound(std::string_view table) {
  return Error(
      {.code = "feed.table-rewound",
       .message = fmt::format(
           "{} no longer has all that was loaded into it, so the feed reads that again", table)},
      Retry::may_help);
}

}  // namespace

std::string name_of(const feed::Partition& partition) {
  return fmt::format("{}:{}:{}", partition.topic, partition.topic_id, partition.number);
}

// Brokers that are upgraded give ids to topics that had none.
std::optional<int64_t> mark_of(const load::Marks& marks, const feed::Partition& partition) {
  auto found = marks.find(name_of(partition));
  if (found == marks.end()) found = marks.find(name_of({partition.topic, "", partition.number}));
  return found == marks.end() ? std::nullopt : std::optional(found->second);
}

std::string layout_of(const FeedSettings& settings) {
  return digest(fmt::format("{} {}", settings.table, settings.tables)).substr(0, 16);
}

void note_lag(Session& session, const FeedSettings& settings, feed::KafkaClient& client,
              std::span<const feed::Partition> partitions) {
  state::FeedRuns runs(session.store(), settings.name);
  std::map<std::string, state::PartitionRecord> known = runs.partitions(layout_of(settings));
  const feed::Offsets beginnings = client.beginnings(partitions);
  std::map<std::string, int64_t> lag;
  for (const auto& [partition, end] : client.ends(partitions)) {
    const int64_t next = known[name_of(partition)].next.value_or(beginnings.at(partition));
    lag[name_of(partition)] = std::max<int64_t>(0, end - next);
  }
  runs.set_lag(layout_of(settings), lag, true);
}

Positions::Positions(Session& session, const FeedSettings& settings, std::optional<TableName> only)
    : session_(session),
      runs_(session.store(), settings.name),
      layout_(layout_of(settings)),
      only_(only ? session.dialect().quote(*only) : "") {}

const load::Marks& Positions::marks_of(const std::string& table,
                                       std::map<std::string, load::Marks>& read) {
  if (!read.contains(table)) {
    const TableName name = session_.qualify(session_.dialect().parse_table_name(table));
    read[table] = load::stored_marks(session_.warehouse(), name);
  }
  return read[table];
}

void Positions::start_from_now(feed::KafkaClient& client,
                               std::span<const feed::Partition> partitions) {
  std::map<std::string, load::Marks> read;
  if (!runs_.partitions(layout_).empty() || (!only_.empty() && !marks_of(only_, read).empty()))
    return;
  feed::Offsets starts = client.committed(partitions);
  starts.merge(client.ends(partitions));
  std::map<std::string, state::PartitionRecord> records;
  for (const auto& [partition, start] : starts) records[name_of(partition)].next = start;
  session_.store().connection().transact([&] {
    // Another process may have been first, and later ends would pass over what it has yet to load.
    if (runs_.partitions(layout_).empty()) runs_.advance(layout_, records);
  });
}

feed::Offsets Positions::stored(std::span<const feed::Partition> partitions) {
  std::map<std::string, state::PartitionRecord> known = runs_.partitions(layout_);
  std::map<std::string, load::Marks> read;
  feed::Offsets starts;
  for (const feed::Partition& partition : partitions) {
    const std::string name = name_of(partition);
    state::PartitionRecord& record = known[name];
    const size_t behind = std::erase_if(record.tables, [&](const auto& written) {
      const std::optional<int64_t> mark = mark_of(marks_of(written.first, read), partition);
      if (mark >= written.second) return false;
      // What is under way from here would carry the position past what is missing.
      if (const std::scoped_lock lock(mutex_); reached_.contains(partition))
        throw rewound(written.first);
      record.next = std::min(record.next, mark);
      return true;
    });
    if (behind > 0) {
      session_.store().connection().transact([&] {
        runs_.forget(layout_, name);
        runs_.advance(layout_, {{name, record}});
      });
    }
    if (!only_.empty())
      record.next = std::max(record.next, mark_of(marks_of(only_, read), partition));
    if (record.next) starts[partition] = *record.next;
  }
  const std::scoped_lock lock(mutex_);
  for (auto& [table, marks] : read) expected_.try_emplace(table, std::move(marks));
  return starts;
}

void Positions::check(const std::string& table, const load::Marks& marks) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, offset] : expected_[table]) {
    const auto found = marks.find(name);
    if (found == marks.end() || found->second < offset) throw rewound(table);
  }
}

void Positions::note(const feed::Offsets& reached,
                     const std::map<std::string, load::Marks>& written) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [partition, offset] : reached) {
    if (const auto had = reached_.find(partition); had == reached_.end() || had->second < offset)
      unsaved_[name_of(partition)].next = reached_[partition] = offset;
  }
  for (const auto& [table, marks] : written) {
    for (const auto& [name, offset] : marks)
      expected_[table][name] = unsaved_[name].tables[table] = offset;
  }
}

feed::Offsets Positions::save(const feed::Offsets& ends) {
  std::unique_lock lock(mutex_);
  const auto records = std::exchange(unsaved_, {});
  feed::Offsets reached = reached_;
  lock.unlock();
  runs_.advance(layout_, records);
  std::map<std::string, int64_t> changed;
  for (const auto& [partition, end] : ends) {
    if (!reached.contains(partition)) continue;
    const int64_t lag = std::max<int64_t>(0, end - reached.at(partition));
    const auto [saved, is_new] = saved_lag_.try_emplace(name_of(partition), lag);
    if (is_new || std::exchange(saved->second, lag) != lag) changed.insert(*saved);
  }
  runs_.set_lag(layout_, changed, false);
  return reached;
}

}  // namespace drumlin::app

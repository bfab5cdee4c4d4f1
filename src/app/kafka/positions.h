// Where a feed stands in each of its partitions.
//
// Each table's marks, in the warehouse, are what keeps a message from being stored twice. The state
// adds how far the feed as a whole has read, which only saves reading again: it counts for as long
// as every table still has what it had then.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "app/feed/feed_tables.h"
#include "feed/kafka/client.h"
#include "load/feed/offsets.h"
#include "state/feed_runs.h"

namespace drumlin::app {

/// "topic:id:number", as marks and the state have it.
std::string name_of(const feed::Partition& partition);
std::optional<int64_t> mark_of(const load::Marks& marks, const feed::Partition& partition);

/// Changes with the tables that the feed's messages go to.
std::string layout_of(const FeedSettings& settings);

/// Asks Kafka how much of these partitions, which are all the feed's, is yet to be loaded, and
/// tells the state.
void note_lag(Session& session, const FeedSettings& settings, feed::KafkaClient& client,
              std::span<const feed::Partition> partitions);

class Positions {
 public:
  /// The session is its own. `only` is the feed's table, if it has one only.
  Positions(Session& session, const FeedSettings& settings, std::optional<TableName> only);

  // These use the session, on the thread that reads.

  /// For a feed that starts at the latest messages and has never run: fixes where those are.
  void start_from_now(feed::KafkaClient& client, std::span<const feed::Partition> partitions);
  /// The first offsets that may not be stored. A partition that was never read is left out.
  feed::Offsets stored(std::span<const feed::Partition> partitions);
  /// Writes what has been noted to the state, with the lag behind these ends. Returns how far each
  /// partition is stored.
  feed::Offsets save(const feed::Offsets& ends);

  // These are safe on any thread.

  /// Throws feed.table-rewound if the table has lost messages that were known to be in it.
  void check(const std::string& table, const load::Marks& marks);
  /// Every message before `reached` is stored, and by table these marks were written for that.
  void note(const feed::Offsets& reached, const std::map<std::string, load::Marks>& written = {});

 private:
  const load::Marks& marks_of(const std::string& table, std::map<std::string, load::Marks>& read);

  Session& session_;
  state::FeedRuns runs_;
  std::string layout_;
  /// As SQL has it. Empty: there are several.
  std::string only_;
  std::map<std::string, int64_t> saved_lag_;

  std::mutex mutex_;
  std::map<std::string, load::Marks> expected_;
  std::map<std::string, state::PartitionRecord> unsaved_;
  feed::Offsets reached_;
};

}  // namespace drumlin::app

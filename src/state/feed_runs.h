// What the state keeps of declared feeds: pauses, figures, their tables and how far they have read.
// docs/feeds.md gives the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

struct FeedRecord {
  /// Empty: it is not paused.
  std::string paused_by;
  int64_t rows = 0;
  int64_t values_parked = 0;
  std::optional<Instant> last_batch_at;
  /// When a run last said that it goes on. None once it has ended.
  std::optional<Instant> alive_at;
  std::optional<Diagnostic> problem;
};

struct FilledTable {
  /// As it would be typed in SQL.
  std::string table;
  /// The key that the source declared.
  std::vector<std::string> key;
};

struct PartitionRecord {
  /// Every message before this one is in its table, or a dead letter.
  std::optional<int64_t> next;
  /// By table: the mark that the warehouse had been given by then.
  std::map<std::string, int64_t> tables;
};

/// One feed's part of the state.
class FeedRuns {
 public:
  FeedRuns(Store& store, std::string feed);

  FeedRecord record();
  void set_paused_by(const std::string& actor);
  void set_alive(bool alive);
  void set_problem(const std::optional<Diagnostic>& problem);
  /// Also ends any problem.
  void add_batch(int64_t rows, int64_t values_parked);

  /// By the name that the feed's settings gave each.
  std::map<std::string, FilledTable> tables();
  void save_table(const std::string& destination, const FilledTable& table);

  /// `layout` changes with the tables that the messages go to, and then the positions are others.
  std::map<std::string, PartitionRecord> partitions(const std::string& layout);
  /// No offset is lowered.
  void advance(const std::string& layout, const std::map<std::string, PartitionRecord>& partitions);
  /// Forgets one partition or, with an empty name, all.
  void forget(const std::string& layout, const std::string& partition);

  /// By partition. With `all`, any other has none.
  void set_lag(const std::string& layout, const std::map<std::string, int64_t>& lag, bool all);
  std::optional<int64_t> lag(const std::string& layout);

 private:
  /// $1 is the environment, and $2 the feed.
  std::vector<Values> run(std::string_view sql, Values parameters = {});
  void update(std::string_view assignments, Values parameters);

  Store& store_;
  std::string feed_;
};

}  // namespace drumlin::state

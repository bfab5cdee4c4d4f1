// What a run has done, gathered from its threads into a result and into the state's figures.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/feed/ingest.h"
#include "app/feed/part_writer.h"
#include "state/feeds.h"

namespace drumlin::app {

struct StoredBatch {
  TableName table;
  int64_t rows = 0;
  Written written;
  std::vector<ParkedField> parked;
  /// Those of the parked values that their own column refused.
  int64_t misfits = 0;
  /// When its records were read.
  Instant came_at;
};

/// Threads may share it. It outlasts the connections of a run that meets an outage.
class Tally {
 public:
  /// The request must outlive it.
  Tally(std::string feed, const IngestRequest& request);

  void name_table(const TableName& table);
  /// What follows is of this file or feed.
  void begin_source(const std::string& name);
  void add_skipped(int64_t lines);
  void add_erased(int64_t records);
  void add(const StoredBatch& batch);
  void add(const TableName& table, std::span<const state::DeadLetter> letters,
           const std::string& source);
  void add_applied(std::vector<plan::Plan> plans);
  /// Each is kept once.
  void warn(std::span<const Diagnostic> warnings);
  void tell(IngestProgress progress);
  void tell(const Diagnostic& setback);
  void tell_checkpoints(std::span<const std::string> lines);
  int64_t rows();

  /// Adds what was counted since the last call to the state's figures.
  void record(Session& session);
  /// With the plans that wait.
  IngestResult finish(Session& session);

 private:
  struct Unrecorded {
    int64_t rows = 0;
    int64_t parked = 0;
    int64_t misfits = 0;
    int64_t dead_letters = 0;
    std::optional<Instant> came_at;
  };

  const IngestRequest& request_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  IngestResult result_;
  /// An index into the result's files.
  size_t source_ = 0;
  std::map<std::string, size_t> sources_;
  std::map<TableName, Unrecorded> unrecorded_;
};

}  // namespace drumlin::app

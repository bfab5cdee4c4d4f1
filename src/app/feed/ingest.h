// Loading records into a table, and evolving the table to hold them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "app/session.h"
#include "base/diagnostic.h"
#include "plan/plan.h"

namespace drumlin::app {

/// How far a run has come.
struct IngestProgress {
  /// The file or the feed.
  std::string source;
  int64_t rows = 0;
  /// Bytes of a file, or messages. `total` is 0 if it is not known.
  int64_t done = 0;
  int64_t total = 0;
};

/// How to run a feed this once.
struct IngestRequest {
  /// Paths, loaded in this order in place of the feed's own source. "-" is standard input.
  std::vector<std::string> files;
  /// --again: load each file or topic from its start, whatever the warehouse says was loaded.
  bool again = false;
  /// --adopt: go on with this state although another one has fed the table.
  bool adopt = false;
  /// --until-idle: end with what the source held at the start. Otherwise a declared feed goes on
  /// until `stop`, through outages.
  bool until_idle = false;
  /// --skip-lost: go on although Kafka has deleted messages that were never loaded.
  bool skip_lost = false;
  /// Ends the run after the batches under way.
  std::stop_token stop;
  /// These may be empty. They are called on any thread, one call at a time.
  std::function<void(const IngestProgress&)> on_progress;
  /// Told of each failure that the run outlasts, as it happens.
  std::function<void(const Diagnostic&)> on_setback;
  /// Given each line that a producer wants back once all before it is durable: Singer's STATE.
  std::function<void(const std::string&)> on_checkpoint;
};

struct IngestedFile {
  std::string file;
  /// Records stored by this run.
  int64_t rows = 0;
  /// Lines passed over because an earlier run loaded them.
  int64_t lines_skipped = 0;
};

/// The values of one field that went to `_extra`.
struct ParkedField {
  std::string field;
  int64_t values = 0;
  /// Why the first of them did: "text in a column of type BIGINT". It holds no record values.
  std::string reason;
  /// Where that one is: a file and a line.
  Place first;
};

struct IngestResult {
  /// Empty unless the feed is declared.
  std::string feed;
  /// With {stream} or {topic} still in its name, if the feed fills several.
  TableName table;
  /// Records stored, by table.
  std::map<TableName, int64_t> tables;
  std::vector<IngestedFile> files;
  /// Records stored, over all files.
  int64_t rows = 0;
  /// Of those: deletes that were applied, and changes that lost to later ones.
  int64_t deleted = 0;
  int64_t late = 0;
  /// Records that were left out, because their keys have been erased.
  int64_t erased = 0;
  std::chrono::duration<double> elapsed{};
  std::vector<plan::Plan> applied;
  std::vector<plan::Plan> waiting;
  int64_t values_parked = 0;
  /// The first 100 fields with parked values.
  std::vector<ParkedField> parked;
  int64_t dead_letters = 0;
  /// The first 10 dead letters, without their text. The state holds them all, whole.
  std::vector<Diagnostic> first_dead_letters;
  std::vector<Diagnostic> warnings;
  /// It ended because the feed is paused.
  bool paused = false;

  double rows_per_second() const { return static_cast<double>(rows) / elapsed.count(); }
};

/// Loads the request's files. What was committed before a failure stays, and the same request
/// resumes after it.
IngestResult ingest(Session& session, const FeedSettings& settings, const IngestRequest& request);

/// Moves the parked values that now fit their columns out of `_extra`, and returns how many.
/// Call it after a plan was applied. It does nothing to a table that no feed of this state writes.
int64_t unpark(Session& session, const TableName& table);

}  // namespace drumlin::app

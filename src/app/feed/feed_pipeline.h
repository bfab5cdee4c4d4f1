// One source into one table, on several threads.
//
// Each thread takes a chunk, decodes and routes it, waits for its turn, and writes it. Turns come
// in the source's order, and whatever touches the session or the result happens in one. A thread
// gives its turn up before it writes if the order of the writes does not matter.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <stop_token>
#include <string>

#include "app/feed/feed_table.h"
#include "app/feed/ingest.h"
#include "feed/files/line_source.h"
#include "feed/routing.h"

namespace drumlin::app {

class FeedPipeline {
 public:
  /// It adds to `result`, whose last file is this source. `start` has the source's name and load.
  FeedPipeline(Session& session, FeedTable& table, feed::LineSource& source, load::Position start,
               IngestResult& result);

  void run();

 private:
  struct Worker;
  /// The records of a chunk that make one batch, with the lines between them.
  struct Part {
    std::span<const feed::Record> records;
    std::string_view text;
    /// Counted within the chunk, from 0.
    int64_t first_line;
    int64_t end_line;
  };

  void work(Worker& worker);
  bool take_chunk(Worker& worker);
  void load_chunk(Worker& worker);
  bool load_part(Worker& worker, const Part& part, bool last);
  void settle(std::optional<feed::Routing>& routing, const Worker& worker, const Part& part);
  void check_key(const feed::Records& records) const;
  std::vector<state::DeadLetter> keep(const feed::Chunk& chunk,
                                      std::span<const feed::Reject> rejects);
  void count_rows(int64_t rows);
  void count_dead_letters(std::span<const state::DeadLetter> letters);
  void count(const feed::Routing& routing, int64_t first_line);
  std::optional<load::Position> position_of(const Worker& worker, const Part& part) const;
  bool await_turn(int64_t ticket);
  void pass_turn();
  std::shared_ptr<const feed::Target> latest_target();

  Session& session_;
  FeedTable& table_;
  feed::LineSource& source_;
  load::Position start_;
  IngestResult& result_;
  std::string file_;
  /// The source is one chunk, which needs no other thread or connection.
  bool alone_ = false;

  std::mutex reading_;
  int64_t next_ticket_ = 0;
  /// Shared by writes, and held alone to change the table.
  std::shared_mutex writing_;
  /// Guards the members below.
  std::mutex mutex_;
  std::condition_variable_any turn_changed_;
  int64_t turn_ = 0;
  std::shared_ptr<const feed::Target> target_;
  std::exception_ptr failure_;
  std::stop_source stop_;
};

}  // namespace drumlin::app

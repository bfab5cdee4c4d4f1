// One source into a feed's tables, on several threads.
//
// Each thread takes a haul, decodes and routes it, waits for its turn, and writes it. Turns come
// in the source's order, and whatever touches the session happens in one. A thread gives its turn
// up before it writes if the order of the writes does not matter. No more is read than the threads
// hold, so a slow warehouse slows the source.
#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <stop_token>
#include <string>

#include "app/feed/feed_tables.h"
#include "app/feed/intake.h"
#include "feed/format.h"
#include "feed/routing.h"
#include "feed/shaping.h"

namespace drumlin::app {

class FeedPipeline {
 public:
  /// Throws usage.unknown-format.
  explicit FeedPipeline(FeedTables& tables);

  /// Whether the format needs every haul, those that are stored already too.
  bool remembers() const { return format_->remembers(); }

  /// Until the source ends or `stop`. It leaves the tables released. After a failure, neither it
  /// nor they may be used again.
  void run(Intake& intake, const std::stop_token& stop = {});

 private:
  struct Worker;
  /// What the only table was when a turn last ended.
  struct Shape {
    std::shared_ptr<const feed::Target> target;
    FeedMode mode = FeedMode::append;
  };

  void work(Worker& worker);
  /// `untried`: the plans since which the write that failed was the first.
  void fail(std::vector<plan::Plan> untried = {});
  bool take_haul(Worker& worker);
  void decode(Worker& worker);
  void load_haul(Worker& worker);
  bool load_share(Worker& worker, Share& share, bool last);
  bool load_part(Worker& worker, FeedTable& table, const Part& part, bool last);
  void settle(Worker& worker, FeedTable& table, const Part& part);
  bool outlasts_strays() const;
  void keep_strays(const Worker& worker, FeedTable& table, Part& part);
  void check_key(const FeedTable& table, const feed::Records& records) const;
  void keep(const Haul& haul, FeedTable* table, std::span<const feed::Reject> rejects);
  void keep(FeedTable* table, std::span<const state::DeadLetter> letters, bool untyped = false);
  bool may_keep_lease(const Worker& worker, const FeedTable& table) const;
  bool await_turn(int64_t ticket);
  void pass_turn();

  FeedTables& tables_;
  Session& session_;
  Tally& tally_;
  std::unique_ptr<feed::Format> format_;
  feed::Shaping shaping_;
  Intake* intake_ = nullptr;
  /// The source is one haul, which needs no other thread or connection.
  bool alone_ = false;
  /// Set in a turn, and read after it.
  Shape next_shape_;

  std::mutex reading_;
  int64_t next_ticket_ = 0;
  std::stop_source stop_reading_;
  /// Shared by writes, and held alone to change or release the table.
  std::shared_mutex writing_;
  /// Guards the members below.
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  int64_t turn_ = 0;
  Shape shape_;
  std::exception_ptr failure_;
  std::vector<plan::Plan> suspects_;
};

}  // namespace drumlin::app

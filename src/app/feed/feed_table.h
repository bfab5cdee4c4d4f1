// A table while a feed works on it: its lease, its fields' columns and its changes.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/feed/drift_keeper.h"
#include "app/feed/feed_versions.h"
#include "app/session.h"
#include "feed/erased_keys.h"
#include "feed/evolution.h"
#include "load/feed/keeping.h"
#include "load/feed/log.h"
#include "load/feed/offsets.h"
#include "schema/feed_settings.h"
#include "state/erasures.h"
#include "state/feeds.h"

namespace drumlin::app {

/// For one thread at a time. It uses the session's connections.
class FeedTable {
 public:
  /// Waits for the table's lease.
  FeedTable(Session& session, TableName name, FeedSettings settings);

  const TableName& name() const { return name_; }
  feed::Evolution& evolution() { return *evolution_; }
  const std::shared_ptr<const feed::Target>& target() const { return evolution_->target(); }
  state::FeedState& state() { return state_; }

  /// Readies the table for loading. Throws feed.other-state unless `adopt`, and feed.not-a-table.
  void open(bool adopt);
  /// Only after open().
  load::FeedLog& log() { return *log_; }
  /// Settled on first use under each lease.
  load::OffsetLog& offsets();
  const feed::ErasedKeys& erased() const { return erased_; }

  /// Lets others have the table. Nothing may be writing, and nothing but hold() may follow.
  void release();
  /// Takes the lease again if it was released, and catches up with what others did meanwhile.
  void hold();
  bool is_held() const { return lease_.has_value(); }
  std::chrono::steady_clock::duration held_for() const;
  /// Throws state.unavailable if the lease has gone with the state's connection.
  void confirm_lease();

  /// Call it before records are routed, with the key that their source declares, if any.
  void expect_records(const std::vector<std::string>& declared_key);
  const load::Keeping& keeping() const { return keeping_; }
  /// The fields that identify a record, whatever the table keeps.
  const std::vector<std::string>& key() const { return key_; }
  /// See DriftKeeper.
  const std::string& claim(const std::string& stream) { return drift_.claim(stream); }
  /// Asks for the column by which an append that was cut off can be told. Gives the plan that is
  /// in its way, if one waits.
  std::optional<std::string> ask_for_batch_column();

  /// Takes in what the records' schemas and the feed's settings declare.
  void declare(const Sighting& sighting);
  /// Takes in what a routing found, and stores the names of new fields.
  void observe(const feed::Routing& routing, std::string_view file, int64_t first_line);
  /// Asks for what the feed wants, and applies what may be. Nothing may be writing meanwhile.
  void reconcile();
  /// Once the table has all that it can get for the records: looks for renames, removals and nested
  /// changes, which the next reconcile() proposes.
  void review(const Sighting& sighting, const feed::Routing& routing);
  /// Whether there is anything for reconcile() to ask for.
  bool has_news() const { return evolution_->has_news() || !suspicions_.empty(); }
  /// After that: tells the state and the registry what has changed.
  void record(const Sighting& sighting);
  void refresh_view();
  /// Throws feed.no-place if the routing cannot be written.
  void require_place(const feed::Routing& routing);

  /// Those since the last call.
  std::vector<plan::Plan> take_applied() { return std::exchange(applied_, {}); }
  /// The same, for whoever writes next.
  std::vector<plan::Plan> take_untried() { return std::exchange(untried_, {}); }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }

 private:
  feed::FieldColumns stored_fields();
  void start_from(std::optional<Table> live);
  void read_erased();
  void apply_approved();
  void take_in(migrate::Outcome outcome);
  void save_fields();

  Session& session_;
  TableName name_;
  FeedSettings settings_;
  std::vector<std::string> key_;
  load::Keeping keeping_;
  bool expects_records_ = false;
  std::optional<state::Lease> lease_;
  std::chrono::steady_clock::time_point lease_changed_ = std::chrono::steady_clock::now();
  /// When it last left the lease free for long enough that a waiting process would get it.
  std::chrono::steady_clock::time_point gave_way_ = lease_changed_;
  state::FeedState state_;
  state::Erasures erasures_{session_.store(), session_.dialect().name_key(name_)};
  feed::ErasedKeys erased_;
  int64_t erased_revision_ = 0;
  FeedVersions versions_{session_, name_, settings_};
  DriftKeeper drift_{session_, name_, settings_};
  std::vector<plan::Suspicion> suspicions_;
  feed::FieldColumns saved_;
  /// As the catalogue last described it.
  std::optional<Table> live_;
  std::optional<feed::Evolution> evolution_;
  std::optional<load::FeedLog> log_;
  std::optional<load::OffsetLog> offsets_;
  bool offsets_settled_ = false;
  bool asked_for_batch_column_ = false;
  std::vector<plan::Plan> applied_;
  std::vector<plan::Plan> untried_;
  std::vector<Diagnostic> warnings_;
  /// A change that had waited was applied, so parked values may fit now.
  bool released_ = false;
};

/// The feed's plans for the table that someone has yet to approve, from any run.
std::vector<plan::Plan> waiting_plans(Session& session, const TableName& table);

/// For rows that a batch without `_drumlin_batch` may have left in the table.
Diagnostic rows_in_doubt(std::string_view source, int64_t rows, const TableName& table);

}  // namespace drumlin::app

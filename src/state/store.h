// One environment's plans, approvals, journal, ledger and leases. docs/state.md gives the format.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "plan/plan.h"
#include "state/connection.h"

namespace drumlin::state {

enum class Status {
  pending,  ///< Proposed. Its verdict says whether it needs an approval, or is refused.
  approved,
  rejected,
  superseded,
  running,  ///< Started. If nobody holds the table's lease, the next run finishes it.
  undoing,
  applied,
  failed,  ///< It stopped, and left the table as it was.
  rolled_back,
};

std::string_view to_string(Status status);

struct StoredPlan {
  plan::Plan plan;
  Status status = Status::pending;
  std::string proposed_by;
  Instant proposed_at;
  /// Who approved or rejected it.
  std::string decided_by;
  /// This outlasts the status, as when a plan that was rolled back is proposed again.
  plan::Ending ending = plan::Ending::none;
  /// The journal: the steps before this one are finished, and this one may have begun.
  int step = 0;
  /// The buckets of that step's backfill that are finished.
  int bucket = 0;
  /// Why it failed, was rolled back, or cannot start yet.
  std::optional<Diagnostic> problem;
};

struct CheckResult {
  std::string name;
  bool passed = true;
  std::string detail;

  bool operator==(const CheckResult&) const = default;
};

/// A line of the ledger. It is never changed.
struct Entry {
  /// Set by the store, as is `at`.
  int64_t number = 0;
  Instant at;
  std::string actor;
  /// approved, rejected, rehearsed, applied, failed, rolled_back, undo_failed, or a caller's own
  /// word.
  std::string event;
  std::string plan_id;
  TableName table;
  Origin origin;
  /// The rule, the approval or the person's comment behind it.
  std::string why;
  std::vector<plan::Change> changes;
  std::vector<std::string> sql;
  std::vector<CheckResult> checks;
  /// For a rollback: where the values written since now are.
  std::vector<std::string> set_aside;
  int64_t bytes = 0;
  double cost = 0;
  int64_t milliseconds = 0;
  /// The code of what went wrong. Empty for a success, and for a rollback that a person asked for.
  std::string code;
};

class Store;

/// The right to change one table, until it is destroyed or its process ends.
class Lease {
 public:
  Lease(Lease&& other) noexcept;
  Lease& operator=(Lease&&) = delete;
  ~Lease();

 private:
  friend class Store;
  Lease(Store& store, std::string name) : store_(&store), name_(std::move(name)) {}

  Store* store_;
  std::string name_;
};

/// For one thread. Any number of stores, in any processes, may share a database.
class Store {
 public:
  /// See connect() for `url`. Throws state.newer-format if a later release wrote it.
  Store(std::string_view url, std::string environment, Clock clock = system_now);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const std::string& environment() const { return environment_; }
  /// Made at random when the environment is first used, and the same ever after.
  const std::string& id() const { return id_; }
  Instant now() const { return clock_(); }

  /// For other parts of the state. Their tables are named drumlin_* and have an environment column.
  Connection& connection() { return *connection_; }
  /// Brings a part's tables up to date. `statements` only ever grows, and the number that have run
  /// is the part's format version. Throws state.newer-format.
  void upgrade(std::string_view part, std::span<const std::string_view> statements);

  /// Adds the plan, or replaces the one with its id.
  void save(const StoredPlan& stored);
  /// Records how far a running plan has come.
  void journal(const StoredPlan& stored);
  std::optional<StoredPlan> with_id(std::string_view id);
  /// By id or unique prefix. Throws state.unknown-plan or state.ambiguous-plan.
  StoredPlan find(std::string_view id);
  /// What waits or is under way: pending, approved, running, undoing and failed plans, oldest
  /// first.
  std::vector<StoredPlan> open_plans();
  /// Those that are approved, and have not started.
  std::vector<StoredPlan> approved_plans();
  /// Those that are running or being undone.
  std::vector<StoredPlan> unfinished_plans();
  /// The table's open plans, and those applied ones that kept an old column.
  std::vector<StoredPlan> current_plans(const TableName& table);
  /// The table's plans that have an ending, in the order in which they ended.
  std::vector<StoredPlan> ended_plans(const TableName& table);

  void record(const Entry& entry);
  /// The latest entries, oldest first.
  std::vector<Entry> history(const std::optional<TableName>& table = {}, int64_t limit = 1000);

  /// Waits for the table's lease, or throws state.table-busy. A store may take one that it holds.
  Lease lease(const TableName& table, std::chrono::milliseconds patience = std::chrono::minutes(1));
  std::optional<Lease> try_lease(const TableName& table);

  /// The statements that remove a table's rehearsal copy, kept for a later run in case this one
  /// dies. With none, the table is forgotten.
  void set_leftovers(const TableName& table, const std::vector<std::string>& statements);
  std::map<TableName, std::vector<std::string>> leftovers();

 private:
  friend class Lease;

  std::vector<StoredPlan> select_plans(std::string_view condition, Values parameters);

  std::unique_ptr<Connection> connection_;
  std::string environment_;
  Clock clock_;
  std::string id_;
  /// How many Lease objects share each lock.
  std::map<std::string, int> leases_;
};

}  // namespace drumlin::state

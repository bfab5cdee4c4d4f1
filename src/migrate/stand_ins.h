// The copies that stand in for tables during one rehearsal.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "migrate/runner.h"

namespace drumlin::migrate {

struct StandIn {
  TableName name;
  /// What it is a copy of: the table or, with a staging environment, its namesake there.
  std::optional<Table> source;
  /// It has only some of the rows.
  bool sampled = false;
};

/// Holds the lease of each table that it copies. The state knows how to remove every copy before
/// that is made, so a later run does so if this one dies.
class StandIns {
 public:
  explicit StandIns(const Bench& bench);

  /// Works in the warehouse that has the copies.
  const Bench& bench() const { return bench_; }

  /// Where the rehearsal reads a table that has no stand-in.
  TableName source_name(const TableName& table) const;
  /// Null if it has none yet.
  const StandIn* find(const TableName& table) const;
  /// Copies the table, sampled by `key` if it is large. A view or a missing table gets only a name.
  const StandIn& of(const TableName& table, std::span<const std::string> key = {});

  /// Call these before making anything else. What is noted last is removed first.
  void will_make_view(const TableName& view);
  void will_make(std::span<const std::string> removals);

  /// After a failure that may pass, it only tries, and leaves the rest to a later run.
  void remove(bool surely);

 private:
  void copy(StandIn& stand_in, std::span<const std::string> key) const;

  const Bench& real_;
  Bench bench_;
  /// By name key.
  std::map<TableName, StandIn> stand_ins_;
  std::vector<state::Lease> leases_;
  /// The name under which the state has `removals_`.
  std::optional<TableName> filed_under_;
  std::vector<std::string> removals_;
};

}  // namespace drumlin::migrate

// Every statement of one load, in the groups in which it runs them. No I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "load/scd/checks.h"
#include "load/scd/first_load.h"
#include "load/scd/layout.h"

namespace drumlin::load {

/// Names a load's work tables. Where other sessions can see them, they are beside the target and
/// each load has its own `run`.
class WorkTables {
 public:
  WorkTables(const Dialect& dialect, const TableName& target, std::string_view run);

  /// What the names of all loads of the target start with, and what this load's do.
  const TableName& of_target() const { return of_target_; }
  const TableName& of_run() const { return of_run_; }

  TableName named(std::string_view word) const;
  /// One of those that each of a model's tables has.
  TableName named(const Layout& layout, std::string_view word) const;

 private:
  const Dialect* dialect_;
  TableName of_target_;
  TableName of_run_;
};

/// Statements, and the checks of what they made.
struct Phase {
  std::vector<std::string> statements;
  std::vector<Check> checks;
};

/// How one table changes.
struct Update {
  /// Where the comparison leaves the changes.
  TableName compared;
  std::vector<WriteStep> steps;
};

struct Procedure {
  Snapshot snapshot;
  Phase staging;
  Turn turn;
  /// Reads the warehouse's clock into a work table, if the load needs it.
  Phase clock;
  /// For a table that turns out to be empty, in place of the comparison and the updates.
  std::optional<FirstLoad> first;
  /// Writes only work tables.
  std::vector<Phase> comparison;
  /// Without transactions: after this, the load is finished by whichever comes next.
  std::string commit;
  /// One per layout.
  std::vector<Update> updates;
  std::vector<TableName> work_tables;
};

Procedure procedure(const Model& model, const std::vector<Layout>& layouts, const WorkTables& work,
                    std::optional<Instant> at);

/// TARGET_current, and the statement that makes it.
TableName current_view_name(const Layout& target);
std::string current_view(const Layout& target);

}  // namespace drumlin::load

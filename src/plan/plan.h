// A plan: the changes to one table, what policy says of them, and the steps that make them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/change.h"
#include "plan/policy.h"
#include "schema/need.h"

namespace drumlin::plan {

/// What a caller asks for. `need.table` must be qualified, and `need.origin` set.
/// A model's new plan supersedes its last for the table, so a file that writes one table twice
/// gives each statement an origin name of its own.
struct Request {
  Need need;
  /// With one of these four, `need` gives only the table, the origin and notes.
  std::optional<Statement> statement;
  std::optional<CloseKeys> close_keys;
  std::vector<KeptColumn> retire;
  std::optional<Suspicion> suspicion;
  /// Shown with the plan. An approval does not bind to them.
  std::vector<std::string> dml;
  std::vector<std::string> impact;

  bool operator==(const Request&) const = default;
};

/// Something that the catalogue says, or does not say, of a table.
struct Fact {
  TableName table;
  /// Empty: the fact is about the table itself.
  std::string column;
  bool present = true;
  /// The column's type as the dialect spells it, or else the table's engine. Empty: any.
  std::string type;

  bool operator==(const Fact&) const = default;
};

/// One statement. It is safe to run twice, or says how to tell that it has run.
struct Action {
  enum class Kind {
    change,
    backfill,  ///< An update that ends in its WHERE clause, run in slices of `bucket`.
    check,     ///< A count of what stands in the way, which must be 0.
    settle,    ///< The same, but given a few seconds to reach 0.
    attached,  ///< Takes off or puts back a view, an index or a grant.
    canary,    ///< The point at which the user's canary queries run. It has no SQL.
  };

  Kind kind = Kind::change;
  std::string sql;
  /// After an interruption and in an undo, it is skipped if any of these holds.
  std::vector<Fact> done;
  /// It is also skipped if this query counts more than 0.
  std::string unless;
  /// A backfill's expression that deals rows into the buckets 0 to 99.
  std::string bucket;
  /// A failed check's diagnostic code, and what it counted.
  std::string code;
  std::string problem;

  bool operator==(const Action&) const = default;
};

/// The unit of the journal. Its checks come first, and are its precondition.
struct Step {
  std::string title;
  std::vector<Action> actions;
  /// Takes back as much of the step as has run.
  std::vector<Action> undo;
  std::vector<std::string> hazards;
  /// Runs in one transaction, and so does its undo. Its actions' own facts are then not read:
  /// it has run if any of `done` holds, and there is nothing to undo if any of `undone` does.
  bool atomic = false;
  std::vector<Fact> done;
  std::vector<Fact> undone;
  /// The column whose attachments it takes off, and their kinds. A rollback looks them up anew.
  std::string detaches;
  std::vector<std::string> detached_kinds;
  /// It rewrites or backfills rows; `bytes` is the estimate, 0 if the engine gives none.
  bool rewrites = false;
  int64_t bytes = 0;
  /// The table in which the undo puts values written since, if there are any.
  std::optional<TableName> aside;
  /// Why it cannot be undone. Empty if it can.
  std::string irreversible;

  bool operator==(const Step&) const = default;
};

struct Plan {
  /// 12 hex digits, from the statements and the live state of the columns that they touch.
  std::string id;
  TableName table;
  Origin origin;
  /// A plan supersedes the open one with the same table, origin and subject.
  std::string subject;
  Verdict verdict;
  std::vector<Change> changes;
  std::vector<Step> steps;
  std::vector<KeptColumn> kept;
  /// The tables that it or its undo may make beside this one.
  std::vector<TableName> copies;
  std::vector<std::string> notes;
  /// Estimates: bytes rewritten, and what that costs.
  int64_t bytes = 0;
  double cost = 0;
  /// What it was planned from, with the caller's DML and impact lines.
  Request request;

  bool operator==(const Plan&) const = default;
};

/// How a plan last ended, which bears on the plans after it.
enum class Ending { none, applied, rejected, failed, rolled_back };

/// The statements among the actions that change something.
std::vector<std::string> statements(const std::vector<Action>& actions);
/// The plan's statements in order, and those of its rollback.
std::vector<std::string> ddl(const Plan& plan);
std::vector<std::string> undo_ddl(const Plan& plan);

}  // namespace drumlin::plan

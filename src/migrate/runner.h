// Runs one step, or its undo, on a warehouse.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"
#include "plan/steps/steps.h"
#include "state/store.h"
#include "warehouse/warehouse.h"

namespace drumlin::migrate {

/// Another environment, in whose warehouse plans are rehearsed.
struct Staging {
  std::string name;
  std::function<Warehouse&()> connect;
  /// Its name for each schema that it calls otherwise. Both are stored names.
  std::map<std::string, std::string> schemas;
};

/// What a migration works with.
struct Bench {
  Warehouse& warehouse;
  state::Store& store;
  const plan::Policy& policy;
  const std::string& actor;
  /// May be empty.
  const std::function<void(std::string_view)>& observer;
  /// May be null.
  const Staging* staging = nullptr;
};

/// The first cell of a query's first row, as a number.
int64_t count(Warehouse& warehouse, std::string_view select);

std::vector<Attachment> attachments_of(Warehouse& warehouse, const Table& table,
                                       std::string_view column);

/// Runs the user's queries of one kind that match `table`, on `subject`. Each passes if it returns
/// no rows. A query that the engine refuses fails, unless `lenient`: then it is left out.
std::vector<state::CheckResult> run_user_queries(const Bench& bench, plan::UserQuery::Kind kind,
                                                 const TableName& table, const TableName& subject,
                                                 bool lenient = false);

/// A user's query, on `subject`, as one that counts its rows.
std::string counting(const plan::UserQuery& query, const TableName& subject,
                     const Dialect& dialect);

/// Whether the run should stop here and be taken up again, rather than be undone.
bool is_passing(const Error& error);

/// A failed check throws an Error with the check's code.
class Runner {
 public:
  Runner(const Bench& bench, TableName table) : bench_(bench), table_(std::move(table)) {}

  /// `again`: the step may have begun before. `bucket` is how far its backfill has come, and
  /// `advanced` is called when that moves.
  void run(const plan::Step& step, bool again, int& bucket, const std::function<void()>& advanced);
  void undo(const plan::Step& step);
  void check(const plan::Action& action);
  /// Throws if a check in the step's undo fails.
  void check_undo(const plan::Step& step);

  /// Whether the last call of run() may have left something to undo.
  bool changed() const { return changed_; }

  std::vector<std::string> statements;
  std::vector<state::CheckResult> checks;
  /// Sets the number of a backfill's slices.
  int64_t rows = 0;
  bool with_canary = true;

 private:
  void run_all(const plan::Step& step, std::span<const plan::Action> actions,
               std::span<const plan::Fact> done, bool probe);
  void perform(const plan::Action& action);
  void execute(const std::string& sql);
  void backfill(const plan::Action& action);
  void canary();
  bool any_holds(std::span<const plan::Fact> facts) const;
  std::string limited(std::string sql) const;
  void on_backfill_compute(const std::function<void()>& work);

  const Bench& bench_;
  TableName table_;
  bool changed_ = false;
  int* bucket_ = nullptr;
  std::function<void()> advanced_;
};

}  // namespace drumlin::migrate

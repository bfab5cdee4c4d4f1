#include "load/scd/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/digest.h"
#include "load/scd/apply.h"
#include "load/scd/claim.h"
#include "load/scd/procedure.h"
#include "load/scd/reversal.h"

namespace drumlin::load {
namespace {

using namespace clauses;

constexpr int64_t harmless_deletes = 100;
constexpr int optimistic_attempts = 5;

std::vector<Layout> live_layouts(Warehouse& warehouse, const Model& model) {
  const LiveTables live = describe(warehouse, model);
  std::vector<Layout> tables = layouts(warehouse.dialect(), model, live);
  require_needs_met(tables.front(), live.target);
  if (tables.size() > 1) require_needs_met(tables.back(), live.history);
  return tables;
}

void keep_current_view(Warehouse& warehouse, const Layout& target) {
  const std::optional<Table> view = warehouse.describe_table(current_view_name(target));
  if (view && view->kind != TableKind::view) {
    throw Error("scd.view-name-taken",
                fmt::format("{} is a table, so it cannot become the view of current rows",
                            to_string(view->name)),
                "rename it, or do without the view");
  }
  const bool complete = view && std::ranges::all_of(target.table.columns, [&](const Column& it) {
                          return target.dialect->find_column(*view, it.name) != nullptr;
                        });
  if (!complete) warehouse.execute(current_view(target));
}

class Load {
 public:
  Load(Warehouse& warehouse, const Model& model, const LoadOptions& options)
      : warehouse_(warehouse),
        dialect_(warehouse.dialect()),
        options_(options),
        layouts_(live_layouts(warehouse, model)),
        work_(dialect_, layouts_.front().table.name, random_id().substr(0, 8)),
        steps_(procedure(model, layouts_, work_, options.at)) {
    if (model.strategy.current_view) keep_current_view(warehouse, layouts_.front());
  }

  LoadOutcome run() {
    std::optional<Claim> claim;
    if (const auto probes = dialect_.dml().probes(work_.of_target())) {
      claim.emplace(warehouse_, work_, *probes);
      finish_inherited(claim->inherited());
    }
    try {
      stage();
      if (claim) claim->confirm();
      layouts_.front().mode == WriteMode::append ? append() : update();
    } catch (...) {
      if (!unfinished_) tidy();
      throw;
    }
    if (options_.journal && layouts_.size() == 1) {
      keep_journal(warehouse_, layouts_.front(), work_, *options_.journal, outcome_);
    }
    tidy();
    return outcome_;
  }

 private:
  void finish_inherited(const std::vector<TableName>& inherited) {
    for (const Layout& layout : layouts_ | std::views::reverse) {
      const TableName changes = work_.named(layout, "unfinished");
      if (!std::ranges::contains(inherited, changes) || layout.mode == WriteMode::append) continue;
      finish_changes(warehouse_, layout, {changes, work_.named(layout, "lookup"), true});
    }
  }

  void stage() {
    run({steps_.staging.statements});
    const Select counts = census(Terms(layouts_.front()), steps_.snapshot);
    const Row found = warehouse_.query(dialect_.dml().settled(counts.text())).at(0);
    source_rows_ = std::stoll(*found.at(0));
    const bool keys_are_unique = found.size() > 1 && found[1] == found[0];
    for (const Check& check : steps_.staging.checks) {
      if (!check.of_keys || !keys_are_unique) enforce(warehouse_, check);
    }
  }

  void run(const Phase& phase) {
    for (const std::string& statement : phase.statements) warehouse_.execute(statement);
    for (const Check& check : phase.checks) enforce(warehouse_, check);
  }

  int64_t number(const Select& select) {
    return std::stoll(*warehouse_.query(dialect_.dml().settled(select.text())).at(0).at(0));
  }

  void append() {
    warehouse_.execute(steps_.updates.front().steps.front().statement);
    outcome_.counts.inserted = source_rows_;
  }

  void update() {
    const bool compares_first = !dialect_.traits().transactional_ddl;
    for (int attempt = 0; attempt < optimistic_attempts; ++attempt) {
      run({steps_.turn.prepare});
      if (compares_first && !compare()) return;
      bool done = false;
      warehouse_.transact([&] {
        done = take_turn();
        if (done && (compares_first || compare())) done = commit();
      });
      if (done) return;
    }
    throw Error({"scd.busy", "other loads kept changing this table while this one compared it",
                 "run it again when they have ended"},
                Retry::may_help);
  }

  bool take_turn() {
    return std::ranges::all_of(steps_.turn.take, [&](const std::string& statement) {
      return warehouse_.execute(statement) != 0 || !steps_.turn.optimistic;
    });
  }

  // Returns whether there is anything to write, and it may be written.
  bool compare() {
    run(steps_.clock);
    is_first_ = steps_.first && warehouse_.query(steps_.first->occupied).empty();
    if (is_first_) {
      outcome_ = {.counts = {.inserted = source_rows_}};
      return source_rows_ > 0;
    }
    for (const Phase& phase : steps_.comparison) run(phase);
    tallies_.clear();
    for (const Update& update : steps_.updates) {
      tallies_.push_back(tally(warehouse_, update.compared));
    }
    const Terms target(layouts_.front());
    auto& outcomes = tallies_.front().by_outcome;
    LoadCounts counts{.inserted = outcomes["inserted"],
                      .updated = outcomes["updated"],
                      .deleted = outcomes["deleted"],
                      .adopted = tallies_.back().adopted,
                      .filled = outcomes["filled"]};
    if (target.layout.updated_at) counts.late = number(late_rows(target, steps_.snapshot));
    counts.unchanged = std::max<int64_t>(
        0, source_rows_ - counts.inserted - counts.updated - counts.filled - counts.late);
    outcome_ = {counts};
    if (counts.deleted > harmless_deletes) {
      outcome_.current_keys = number(closable_rows(target));
      outcome_.needs_approval =
          counts.deleted * 2 > outcome_.current_keys && counts.deleted > options_.approved_deletes;
    }
    return !outcome_.needs_approval &&
           std::ranges::any_of(tallies_, [](const Tally& it) { return !it.by_action.empty(); });
  }

  // Returns false if it wrote nothing, and the table must be compared again.
  bool commit() {
    outcome_.at = options_.at;
    if (layouts_.back().audit && !outcome_.at) {
      const Select clock{{"effective_time"}, dialect_.quote(work_.named("clock"))};
      outcome_.at = parse_instant(*warehouse_.query(clock.text()).at(0).at(0));
    }
    if (is_first_) return insert_first_rows();
    if (!steps_.commit.empty()) {
      unfinished_ = true;
      warehouse_.execute(steps_.commit);
    }
    for (size_t at = tallies_.size(); at-- > 0;) {
      run_steps(warehouse_, steps_.updates[at].steps, tallies_[at]);
    }
    return true;
  }

  // Where a turn does not keep other writers out, one may have added a row since compare().
  bool insert_first_rows() {
    if (warehouse_.execute(steps_.first->insert) > 0) return true;
    steps_.first.reset();
    steps_.clock = {};
    return false;
  }

  void tidy() {
    std::vector<TableName> tables = steps_.work_tables;
    for (const Update& update : steps_.updates) {
      if (!unfinished_ && !std::ranges::contains(tables, update.compared)) {
        tables.push_back(update.compared);
      }
    }
    for (const TableName& table : tables)
      warehouse_.clean_up(dialect_.dml().drop_work_table(table));
  }

  Warehouse& warehouse_;
  const Dialect& dialect_;
  LoadOptions options_;
  std::vector<Layout> layouts_;
  WorkTables work_;
  Procedure steps_;

  int64_t source_rows_ = 0;
  /// The table is empty, and nothing was compared.
  bool is_first_ = false;
  std::vector<Tally> tallies_;
  LoadOutcome outcome_;
  /// Some changes may be written and others not, so the work tables must stay for the next load.
  bool unfinished_ = false;
};

}  // namespace

LiveTables describe(Warehouse& warehouse, const Model& model) {
  std::vector<TableName> names{model.target};
  if (const auto history = history_table(warehouse.dialect(), model)) names.push_back(*history);
  const auto tables = warehouse.describe(names);
  return {tables.front(), names.size() > 1 ? tables.back() : std::nullopt};
}

LoadOutcome load(Warehouse& warehouse, const Model& model, const LoadOptions& options) {
  return Load(warehouse, model, options).run();
}

}  // namespace drumlin::load

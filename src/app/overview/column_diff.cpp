#include "app/overview/column_diff.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "dialect/ddl.h"

namespace drumlin::app {
namespace {

class DiffBuilder {
 public:
  explicit DiffBuilder(const Dialect& dialect) : dialect_(dialect) {}

  void add_live(const Column& column) {
    ColumnPair& pair = pair_of(column.name);
    pair.before = pair.after = shown(column);
  }

  void add_created(const NeededColumn& needed) {
    ColumnPair& pair = pair_of(needed.name);
    pair.before.reset();
    pair.after = shown({.name = needed.name, .type = needed.type, .nullable = needed.nullable});
    pair.change_class = plan::ChangeClass::additive;
  }

  void add(const plan::Change& change) {
    ColumnPair& pair = pair_of(change.column);
    pair.change_class = std::max(pair.change_class, std::optional(change.change_class));
    if (!change.reason.empty()) pair.reasons.push_back(change.reason);
    if (change.kind == "add_column") {
      pair.before.reset();
      pair.after = {change.column, change.to};
    } else if (change.kind == "drop_column") {
      pair.after.reset();
    } else if (pair.before && pair.after) {
      alter(*pair.before, *pair.after, change);
    }
  }

  void add(const plan::KeptColumn& kept) {
    pair_of(kept.renamed ? kept.name : kept.successor).kept_as = kept.name;
  }

  std::vector<ColumnPair> take() { return std::move(pairs_); }

 private:
  static void alter(ShownColumn& before, ShownColumn& after, const plan::Change& change) {
    if (change.kind == "rename_column") {
      after.name = change.to;
    } else if (change.kind == "allow_null") {
      before.required = true;
      after.required = false;
    } else if (change.kind == "widen_column" || change.kind == "convert_column" ||
               change.kind == "retype_column") {
      if (!change.from.empty()) before.type = change.from;
      after.type = change.to;
    }
  }

  ShownColumn shown(const Column& column) const {
    return {column.name, dialect_.ddl().type_of(column), !column.nullable};
  }

  ColumnPair& pair_of(const std::string& name) {
    const auto [found, is_new] = places_.emplace(dialect_.name_key(name), pairs_.size());
    if (is_new) pairs_.push_back({ShownColumn{name}, ShownColumn{name}});
    return pairs_[found->second];
  }

  const Dialect& dialect_;
  std::vector<ColumnPair> pairs_;
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace

ColumnDiff column_diff(Session& session, std::string_view plan_id) {
  const state::StoredPlan stored = session.store().find(plan_id);
  const plan::Plan& plan = stored.plan;
  using enum state::Status;
  ColumnDiff diff;
  DiffBuilder builder(session.dialect());
  if (stored.status == pending || stored.status == approved || stored.status == failed) {
    try {
      const Table live = session.warehouse().describe_table(plan.table).value_or(Table{});
      for (const Column& column : live.columns) builder.add_live(column);
      diff.rows = live.rows;
      diff.bytes = live.bytes;
    } catch (const Error& error) {
      diff.problem = error.diagnostic();
    }
  }
  for (const plan::Change& change : plan.changes) {
    if (!change.column.empty()) builder.add(change);
    if (change.kind != "create_table") continue;
    for (const NeededColumn& column : plan.request.need.columns) builder.add_created(column);
  }
  for (const plan::KeptColumn& kept : plan.kept) builder.add(kept);
  diff.columns = builder.take();
  return diff;
}

}  // namespace drumlin::app

#include "plan/steps/writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/digest.h"
#include "dialect/types.h"

namespace drumlin::plan {

Action change(std::string sql, std::vector<Fact> done) {
  return {.sql = std::move(sql), .done = std::move(done)};
}

Actions changes(std::span<const std::string> statements) {
  Actions actions;
  for (const std::string& sql : statements) actions.push_back(change(sql));
  return actions;
}

Actions unless(const Fact& fact, Actions actions) {
  for (Action& action : actions) action.done.push_back(fact);
  return actions;
}

void surround(Actions& actions, const Step& step, std::span<const Attachment> attached) {
  std::erase_if(actions, [](const Action& it) { return it.kind == Action::Kind::attached; });
  for (const Attachment& each : attached) {
    if (!std::ranges::contains(step.detached_kinds, each.kind)) continue;
    if (!each.drop.empty()) actions.insert(actions.begin(), {Action::Kind::attached, each.drop});
    actions.push_back({Action::Kind::attached, each.restore});
  }
}

std::string bucket_of(std::span<const std::string> columns, const Dialect& dialect) {
  return fmt::format("abs({} % 100)", dialect.ddl().hash(dialect.quote_list(columns)));
}

Writer::Writer(const Site& site)
    : site(site),
      dialect(site.dialect),
      ddl(dialect.ddl()),
      table(site.live.value_or(Table{.name = site.need.table})) {}

Step Writer::atomic_step(std::string title) const {
  return {.title = std::move(title), .atomic = dialect.traits().transactional_ddl};
}

void Writer::add(Step step) {
  if (step.atomic && site.live && !lock().empty() && !step.actions.empty()) {
    step.hazards.emplace_back(step.rewrites ? "lock: readers and writers wait until it ends"
                                            : "lock: readers and writers wait for a moment");
  }
  if (step.rewrites) {
    step.bytes = table.bytes.value_or(0);
    step.hazards.emplace_back(
        ddl.abilities().mutations
            ? "mutation: parts are rewritten in the background, and TTL rules may run on them"
            : "rewrite: rows are written again");
  }
  layout.steps.push_back(std::move(step));
}

Column Writer::column(std::string_view name) const { return *dialect.find_column(table, name); }

Column& Writer::column_to_edit(std::string_view name) {
  return table.columns.at(dialect.find_column(table, name) - table.columns.data());
}

std::string Writer::free_name(std::string_view name, std::string_view suffix) const {
  const auto needed = [&](const std::string& candidate) {
    return std::ranges::any_of(site.need.columns, [&](const NeededColumn& column) {
      return dialect.same_name(column.name, candidate);
    });
  };
  std::string candidate = dialect.suffixed(name, suffix);
  for (int number = 2; dialect.find_column(table, candidate) || needed(candidate); ++number) {
    candidate = dialect.suffixed(name, fmt::format("{}{}", suffix, number));
  }
  return candidate;
}

TableName Writer::new_copy(std::string_view purpose) {
  const std::string suffix = fmt::format("__{}_{}", purpose, site.tag);
  TableName copy = sibling(table.name, dialect.suffixed(table.name.name, suffix));
  for (int number = 2; std::ranges::contains(layout.copies, copy); ++number) {
    copy.name = dialect.suffixed(table.name.name, fmt::format("{}_{}", suffix, number));
  }
  layout.copies.push_back(copy);
  return copy;
}

TableName Writer::scratch() const {
  return sibling(table.name,
                 dialect.own_name("_drumlin_lookup_" + digest(table.name.name).substr(0, 8)));
}

Actions Writer::alter(std::span<const std::string> clauses, const std::optional<Fact>& done) const {
  Actions actions;
  for (const TableName& layer : ddl.layers(table)) {
    for (const std::string& clause : clauses) {
      actions.push_back(change(ddl.alter(table, layer, clause)));
      if (done) actions.back().done.push_back({layer, done->column, done->present, done->type});
    }
  }
  return actions;
}

Actions Writer::alter(const std::string& clause, const std::optional<Fact>& done) const {
  return alter(std::span(&clause, 1), done);
}

Actions Writer::alter_inwards(const std::string& clause, const Fact& done) const {
  Actions actions = alter(clause, done);
  std::ranges::reverse(actions);
  return actions;
}

Action Writer::update(std::string_view column, std::string_view value,
                      std::string_view predicate) const {
  return change(ddl.update(table, column, value, predicate));
}

std::string Writer::count(std::string_view predicate) const {
  return fmt::format("SELECT count(*) FROM {}\nWHERE {}", name(), predicate);
}

Action Writer::check(std::string_view predicate, std::string code, std::string problem) const {
  return {.kind = Action::Kind::check,
          .sql = count(predicate),
          .code = std::move(code),
          .problem = std::move(problem)};
}

Action Writer::check_converts(const Column& from, const Type& to) const {
  return check(
      ddl.is_lost(quote(from.name), from.type, to), "migrate.values-do-not-convert",
      fmt::format("values of {} that {} cannot hold", from.name, dialect.types().name(to)));
}

// A delete that a foreign key passes on would destroy rows of which there is no copy.
Actions Writer::check_no_cascade(std::string_view predicate) const {
  if (lock().empty()) return {};
  return {check(fmt::format("({}) AND EXISTS (SELECT 1 FROM ({}) AS found WHERE kind = 'cascade')",
                            predicate, ddl.attachments(table, "")),
                "migrate.cannot-undo", "rows whose removal a foreign key would pass on")};
}

Actions Writer::lock() const {
  const std::string sql = ddl.lock(table.name);
  return sql.empty() ? Actions{} : Actions{change(sql)};
}

Actions Writer::await_mutations() const {
  const std::string sql = ddl.count_mutations(table);
  if (sql.empty()) return {};
  return {{.kind = Action::Kind::settle,
           .sql = sql,
           .code = "migrate.mutations-pending",
           .problem = "mutations that have not finished"}};
}

Actions Writer::check_unclaimed(std::span<const Column> columns) const {
  const std::string sql = ddl.count_disagreements(table, columns, false);
  if (sql.empty()) return {};
  return {{.kind = Action::Kind::check,
           .sql = sql,
           .code = "migrate.column-taken",
           .problem = "nodes that already have a new column, with another type"}};
}

Actions Writer::await_agreement(std::span<const Column> columns) const {
  const std::string sql = ddl.count_disagreements(table, columns, true);
  if (sql.empty()) return {};
  return {{.kind = Action::Kind::settle,
           .sql = sql,
           .code = "migrate.nodes-disagree",
           .problem = "nodes that do not show the change yet"}};
}

void Writer::detach(Step& step, const std::string& column, std::vector<std::string> kinds,
                    bool undo_only) const {
  if (!step.atomic) return;
  if (ddl.abilities().indexes_block_changes) kinds.emplace_back("index");
  if (kinds.empty()) return;
  step.detaches = column;
  step.detached_kinds = std::move(kinds);
  if (undo_only) return;
  const std::vector<Attachment> attached = site.attachments(column);
  surround(step.actions, step, attached);
  surround(step.undo, step, attached);
  for (const Attachment& each : attached) {
    if (!each.drop.empty() && std::ranges::contains(step.detached_kinds, each.kind)) {
      step.hazards.push_back(
          fmt::format("the {} {} is made again in the same transaction", each.kind, each.name));
    }
  }
}

void Writer::renew_triggers(Step& step, const Column& before, const Column& after) const {
  for (const KeptColumn& kept : site.kept) {
    if (kept.name != before.name && kept.successor != before.name) continue;
    const Column* other =
        dialect.find_column(table, kept.name == before.name ? kept.successor : kept.name);
    if (!other) continue;
    const auto renew = [&](Actions& actions, const Column& column) {
      const ColumnPair pair = kept.name == before.name
                                  ? ColumnPair{kept.name, column, *other, true}
                                  : ColumnPair{kept.name, *other, column, true};
      actions.insert_range(actions.begin(), changes(ddl.drop_trigger(table.name, kept.name)));
      actions.append_range(changes(ddl.create_trigger(table.name, pair)));
    };
    renew(step.actions, after);
    renew(step.undo, before);
  }
}

Action Writer::drop_if_none(const TableName& copy, std::string_view predicate) const {
  return {
      .sql = ddl.drop_table(copy),
      .done = {{copy, "", false}},
      .unless = fmt::format("SELECT count(*) FROM {} WHERE {}", dialect.quote(copy), predicate)};
}

void Writer::warn_of_new_column(Step& step) const {
  step.hazards.emplace_back("writers that give no column list will have a column too few");
}

void Writer::warn_of_readers(Step& step) const {
  for (const Dependent& view : table.dependents) {
    step.hazards.push_back(fmt::format("the view {} reads this table", to_string(view.name)));
  }
}

}  // namespace drumlin::plan

#include "load/scd/procedure.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/digest.h"
#include "load/scd/load.h"
#include "load/scd/strategies.h"
#include "warehouse/sql_text.h"

namespace drumlin::load {
namespace {

using namespace clauses;

// The user's text is not indented, as that would alter a string that spans lines.
std::string source_query(const Terms& terms, const Model& model, Snapshot& snapshot) {
  const std::string select(single_statement(terms.dialect, model.select));
  bool untyped = false;
  Items items;
  for (Column& column : snapshot.columns) {
    items.push_back(terms.of("", column));
    if (column.type.kind != TypeKind::null) continue;
    untyped = true;
    column.type = terms.dialect.find_column(terms.layout.table, column.name)->type;
    items.back() = as(terms.dml.null(column.type), items.back());
  }
  if (untyped) return fmt::format("{}\nFROM (\n{}\n) AS model", list("SELECT", items), select);
  // A comment on the last line would swallow the semicolon after it.
  const std::string_view last_line = std::string_view(select).substr(select.rfind('\n') + 1);
  return last_line.contains("--") || last_line.contains("//") || last_line.contains('#')
             ? select + "\n"
             : select;
}

class Builder {
 public:
  Builder(const Dialect& dialect, const WorkTables& work, std::optional<Instant> at)
      : dialect_(dialect), dml_(dialect.dml()), work_(work), at_(at) {}

  Procedure build(const Model& model, const std::vector<Layout>& layouts) {
    const Layout& target = layouts.front();
    result_.snapshot = {work_.named("source"), model.columns};
    const std::string source = source_query(Terms(target), model, result_.snapshot);
    result_.staging = {create(result_.snapshot.table, source, target.key),
                       source_checks(Terms(target), result_.snapshot)};
    if (target.mode == WriteMode::append) {
      add_append(Terms(target));
      return std::move(result_);
    }
    if (target.updated_at && layouts.size() > 1) {
      result_.staging.checks = source_checks(Terms(layouts.back()), result_.snapshot);
    }

    if (const auto check = flag_check(Terms(layouts.back()))) {
      result_.staging.checks.push_back(*check);
    }

    std::vector<TableName> tables;
    tables.reserve(layouts.size());
    for (const Layout& layout : layouts) tables.push_back(layout.table.name);
    result_.turn = dml_.turn(tables, work_.named("ticket"));
    if (result_.turn.optimistic) result_.work_tables.push_back(work_.named("ticket"));
    if (layouts.back().audit && !at_) {
      const std::string clock = fmt::format("SELECT {} AS effective_time", dml_.now());
      result_.clock = {create(work_.named("clock"), clock, {})};
    }
    if (layouts.size() == 1 && allows_first_load(target)) {
      result_.first = first_load(Terms(target), result_.snapshot,
                                 target.audit ? now(target.audit->start.type) : "");
    }
    for (const Layout& layout : layouts) add_update(Terms(layout));
    // The history first: a rerun can work out the target from the source, but not its old rows.
    std::ranges::reverse(renames_);
    if (!renames_.empty()) result_.commit = list("RENAME TABLE", renames_);
    return std::move(result_);
  }

 private:
  std::vector<std::string> create(const TableName& table, std::string_view query,
                                  const std::vector<Column>& key) {
    result_.work_tables.push_back(table);
    return dml_.create_work_table(table, query, key);
  }

  void compare(const TableName& table, const std::vector<Column>& joined_on,
               std::string_view purpose, std::string_view query, std::vector<Check> checks = {}) {
    result_.comparison.push_back(
        {create(table, dml_.settled(fmt::format("-- {}\n{}", purpose, query)), joined_on),
         std::move(checks)});
  }

  std::string now(const Type& type) const {
    if (at_) return dml_.time(*at_, type);
    return fmt::format("(SELECT {} FROM {})",
                       dml_.convert_time("effective_time", dml_.time_type(), type),
                       dialect_.quote(work_.named("clock")));
  }

  void add_append(const Terms& terms) {
    const std::string insert = dml_.append(terms.layout.table, names_of(terms.layout.values()),
                                           typed_rows(terms, result_.snapshot).text());
    result_.updates.push_back({result_.snapshot.table, {{insert, {RowAction::insert}}}});
  }

  void add_update(const Terms& terms) {
    const Layout& layout = terms.layout;
    const ChangeTables tables{work_.named(layout, "changes"), work_.named(layout, "lookup")};
    const bool atomic = dialect_.traits().transactions;
    const TableName compared = atomic ? tables.changes : work_.named(layout, "draft");
    if (layout.audit) {
      const TableName staged = work_.named(layout, "staged");
      const TableName touched = work_.named(layout, "touched");
      const std::string time = now(layout.audit->start.type);
      std::vector<Check> checks{target_check(terms, touched)};
      if (at_ && !layout.updated_at) checks.push_back(time_check(terms, touched, *at_));
      compare(staged, layout.key, "What the source says that the current versions do not",
              stage(terms, result_.snapshot, time));
      // It marks each key's last version. Postgres would guess that one row in 200 is.
      std::vector<Column> key_and_next = layout.key;
      key_and_next.push_back({dialect_.own_name("_drumlin_next")});
      compare(touched, key_and_next, "The stored versions of those keys, and of rows to adopt",
              touched_versions(terms, staged, time), std::move(checks));
      compare(compared, layout.key, "The versions that those keys should have: those to write",
              version_changes(terms, staged, touched, time));
    } else {
      compare(compared, layout.key, "The rows to write",
              row_changes(terms, stage(terms, result_.snapshot, "")),
              {target_check(terms, compared)});
    }
    result_.updates.push_back({compared, dml_.apply(row_target(layout), tables)});
    if (atomic) return;
    renames_.push_back(dialect_.quote(compared) + " TO " + dialect_.quote(tables.changes));
    result_.work_tables.back() = tables.changes;
    result_.work_tables.push_back(tables.scratch);
  }

  const Dialect& dialect_;
  const Dml& dml_;
  const WorkTables& work_;
  std::optional<Instant> at_;
  Procedure result_;
  Items renames_;
};

}  // namespace

WorkTables::WorkTables(const Dialect& dialect, const TableName& target, std::string_view run)
    : dialect_(&dialect),
      of_target_{.name = dialect.own_name("_drumlin_scd_")},
      of_run_(of_target_) {
  if (dialect.dml().private_work_tables()) return;
  of_target_ = sibling(
      target, dialect.own_name(fmt::format("_drumlin_scd_{}_", digest(target.name).substr(0, 8))));
  of_run_ = sibling(target, dialect.own_name(fmt::format("{}{}_", of_target_.name, run)));
}

TableName WorkTables::named(std::string_view word) const {
  return sibling(of_run_, of_run_.name + dialect_->own_name(word));
}

TableName WorkTables::named(const Layout& layout, std::string_view word) const {
  return named(fmt::format("{}{}", layout.history_of ? "history_" : "", word));
}

Procedure procedure(const Model& model, const std::vector<Layout>& layouts, const WorkTables& work,
                    std::optional<Instant> at) {
  if (at && layouts.back().audit && (*at >= far_future || *at <= Instant())) {
    throw Error("scd.time-out-of-range",
                fmt::format("no version can begin at {}", format_instant(*at)),
                "give a time after 1970-01-01 and before 2099-12-31");
  }
  return Builder(*layouts.front().dialect, work, at).build(model, layouts);
}

TableName current_view_name(const Layout& target) {
  return sibling(target.table.name, target.dialect->suffixed(target.table.name.name, "_current"));
}

std::string current_view(const Layout& target) {
  const Terms terms(target);
  const Select rows{terms.items("", target.table.columns), terms.dml.read(target.table, ""),
                    target.audit ? terms.is_current("") : Items{}};
  return terms.dml.replace_view(current_view_name(target), rows.text());
}

std::vector<std::string> script(const Dialect& dialect, const Model& model, const LiveTables& live,
                                std::optional<Instant> at) {
  const std::vector<Layout> tables = layouts(dialect, model, live);
  const Procedure steps =
      procedure(model, tables, WorkTables(dialect, model.target, "00000000"), at);
  const Traits& traits = dialect.traits();

  Items comparison = steps.clock.statements;
  if (steps.first) comparison.push_back(steps.first->insert);
  for (const Phase& phase : steps.comparison) comparison.append_range(phase.statements);
  Items begin = steps.turn.take;
  if (traits.transactions) begin.insert(begin.begin(), "BEGIN");
  Items statements = joined({steps.staging.statements, steps.turn.prepare,
                             traits.transactional_ddl ? begin : comparison,
                             traits.transactional_ddl ? comparison : begin});
  if (model.strategy.current_view) {
    statements.insert(statements.begin(), current_view(tables.front()));
  }
  if (!steps.commit.empty()) statements.push_back(steps.commit);
  for (const Update& update : steps.updates | std::views::reverse) {
    for (const WriteStep& step : update.steps) statements.push_back(step.statement);
  }
  if (traits.transactions) statements.emplace_back("COMMIT");
  for (const TableName& table : steps.work_tables) {
    statements.push_back(dialect.dml().drop_work_table(table));
  }
  return statements;
}

}  // namespace drumlin::load

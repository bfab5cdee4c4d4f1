// The undo of a load of versions.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "plan/steps/rows.h"

namespace drumlin::plan {
namespace {

void undo_by_time(const Writer& writer, Step& step, const Reversal& reversal) {
  step.undo.push_back(
      writer.check(reversal.later, "migrate.later-plan", "versions from later loads"));
  step.undo.append_range(writer.check_no_cascade(reversal.opened));
  step.undo.push_back(change(
      writer.ddl.copy_rows(writer.table, *step.aside, reversal.opened + " OR " + reversal.closed),
      step.undone));
  step.undo.push_back(change(writer.ddl.delete_rows(writer.table, reversal.opened)));
  for (const auto& [column, value] : reversal.reopen) {
    step.undo.push_back(writer.update(column, value, reversal.closed));
  }
}

// Versions that were there before are updated, not replaced: other tables may refer to them.
void undo_by_journal(const Writer& writer, Step& step, const LoadJournal& journal) {
  const Ddl& ddl = writer.ddl;
  const std::string source = writer.dialect.quote(journal.table);
  Names version = quoted(journal.key, writer.dialect);
  version.emplace_back("_drumlin_start");
  const std::string listed = fingerprint(writer, version);
  version.back() = writer.quote(journal.start);
  Lookup lookup{
      .row = fingerprint(writer, version), .predicate = "1 = 1", .scratch = writer.scratch()};
  const std::string written = fmt::format("{} IN (SELECT {} FROM {})", lookup.row, listed, source);
  const std::string opened = fmt::format("{} IN (SELECT {} FROM {} WHERE _drumlin_existed = 0)",
                                         lookup.row, listed, source);

  const Storage& storage = writer.table.storage;
  std::string items = listed + " AS _drumlin_row";
  for (const std::string& name : journal.columns) {
    const auto is_in = [&](const Names& names) { return std::ranges::contains(names, name); };
    if (ddl.abilities().mutations && (is_in(storage.sort_key) || is_in(storage.partition_key) ||
                                      is_in(storage.engine_arguments))) {
      continue;
    }
    lookup.columns.push_back(name);
    items +=
        fmt::format(",\n  {} AS _drumlin_{}", ddl.or_blank(writer.quote(name), writer.column(name)),
                    lookup.columns.size());
  }
  lookup.select = fmt::format("SELECT {}\nFROM {} WHERE _drumlin_existed = 1", items, source);

  Actions actions = writer.check_no_cascade(opened);
  actions.push_back(change(ddl.copy_rows(writer.table, *step.aside, written), step.undone));
  actions.push_back(change(ddl.delete_rows(writer.table, opened)));
  actions.append_range(changes(ddl.update_from(writer.table, lookup)));
  actions.push_back(change(ddl.drop_table(journal.table)));
  step.undo.append_range(unless({journal.table, "", false}, std::move(actions)));
}

}  // namespace

Step step_of_load(const Reversal& reversal, const Site& site) {
  Writer writer(site);
  Step step = writer.atomic_step("load");
  step.irreversible = reversal.irreversible;
  if (!step.irreversible.empty()) return step;
  step.aside = writer.new_copy("aside");
  step.undone = {{*step.aside}};
  step.undo = writer.lock();
  reversal.journal ? undo_by_journal(writer, step, *reversal.journal)
                   : undo_by_time(writer, step, reversal);
  return step;
}

}  // namespace drumlin::plan

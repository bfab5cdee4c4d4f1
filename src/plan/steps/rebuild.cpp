// A change to a key: copy the table, check that nobody wrote meanwhile, swap, keep the original.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "plan/steps/rows.h"

namespace drumlin::plan {
namespace {

// The table before and after. Their columns correspond one to one.
struct Rebuild {
  Writer& writer;
  Table before;
  Table after;
  std::vector<std::string> names;
  /// Each writable column of `before`, as a value for `after`.
  std::vector<std::string> values;

  void list_columns() {
    for (const auto& [was, now] : std::views::zip(before.columns, after.columns)) {
      if (!is_carried(writer, was)) continue;
      names.push_back(now.name);
      const std::string value = writer.quote(was.name);
      values.push_back(
          was.type == now.type
              ? value
              : writer.ddl.or_blank(writer.ddl.convert(value, was.type, now.type), now));
    }
  }

  static Table at(Table table, const TableName& name) {
    table.name = name;
    return table;
  }

  // Counts the rows of `original` that `copy` lacks. Hashes find rows that differ, and the counts
  // find a repeat of a row that both have.
  Action check_paused(const TableName& original, const TableName& copy, bool exactly) const {
    const Ddl& ddl = writer.ddl;
    const std::string from = ddl.rows_of(at(before, original));
    const std::string to = ddl.rows_of(at(after, copy));
    const std::string surplus =
        fmt::format("(SELECT count(*) FROM {}) - (SELECT count(*) FROM {})", from, to);
    return {.kind = Action::Kind::check,
            .sql = fmt::format("SELECT greatest(CAST(count(*) AS BIGINT), CAST({}({}) AS BIGINT))\n"
                               "FROM {} WHERE {} NOT IN (SELECT {} FROM {})",
                               exactly ? "abs" : "", surplus, from,
                               ddl.hash(fmt::to_string(fmt::join(values, ", "))),
                               ddl.hash(writer.dialect.quote_list(names)), to),
            .code = "migrate.writers-not-paused",
            .problem = "rows written while the table was being copied"};
  }

  Actions copy_to(const TableName& copy, std::span<const Attachment> attached) const {
    // Another engine would bring back the rows that this one hides.
    const bool same_engine = before.storage.engine == after.storage.engine;
    const std::string rows = same_engine ? writer.name() : writer.ddl.rows_of(before);
    return {change(writer.ddl.drop_table(copy)),
            change(writer.ddl.create_rebuilt(before, at(after, copy), attached)),
            change(writer.ddl.insert(
                copy, names, fmt::format("SELECT {}\nFROM {}", fmt::join(values, ", "), rows)))};
  }

  // Holds only of the rebuilt table.
  Fact is_rebuilt() const {
    for (const auto& [was, now] : std::views::zip(before.columns, after.columns)) {
      if (was != now) return {after.name, now.name, true, writer.ddl.type_of(now)};
    }
    return {after.name, "", true, after.storage.engine};
  }

  Fact is_original() const {
    for (const auto& [was, now] : std::views::zip(before.columns, after.columns)) {
      if (was != now) return {before.name, was.name, true, writer.ddl.type_of(was)};
    }
    return {before.name, "", true, before.storage.engine};
  }
};

// Before the original comes back, it takes what was written since, as far as it has room. A key
// that now has several rows keeps the one that it had.
void carry_back(const Rebuild& rebuild, std::span<const Edit> edits, const TableName& name) {
  Writer& writer = rebuild.writer;
  const Ddl& ddl = writer.ddl;
  const Table original = Rebuild::at(rebuild.before, name);
  Rows rows{.source = ddl.rows_of(rebuild.after)};
  for (const auto& [was, now] : std::views::zip(rebuild.before.columns, rebuild.after.columns)) {
    if (!is_carried(writer, was)) continue;
    const std::string value = writer.quote(now.name);
    rows.columns.push_back(was.name);
    rows.values.push_back(was.type == now.type && was.nullable == now.nullable
                              ? value
                              : ddl.or_blank(ddl.convert(value, now.type, was.type), was));
    if (was.type != now.type) rows.wanted += " AND NOT " + ddl.is_lost(value, now.type, was.type);
    if (now.nullable && !was.nullable) rows.wanted += fmt::format(" AND {} IS NOT NULL", value);
  }
  std::string replaced = fmt::format("{} NOT IN (SELECT {} FROM {} WHERE {})",
                                     fingerprint(writer, quoted(rows.columns, writer.dialect)),
                                     fingerprint(writer, rows.values), rows.source, rows.wanted);
  for (const Edit& edit : edits) {
    const auto* drop = std::get_if<DropUniqueKey>(&edit);
    if (drop == nullptr) continue;
    Names key = drop->key.columns;
    std::erase_if(key,
                  [&](const auto& column) { return !std::ranges::contains(rows.columns, column); });
    Names values;
    for (const std::string& column : key) {
      values.push_back(
          rows.values.at(std::ranges::find(rows.columns, column) - rows.columns.begin()));
    }
    const std::string print = fingerprint(writer, values);
    const std::string repeated =
        fmt::format("(SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1)", print, rows.source);
    rows.wanted += fmt::format(" AND {} NOT IN {}", print, repeated);
    replaced += fmt::format("\n  AND {} NOT IN {}",
                            fingerprint(writer, quoted(key, writer.dialect)), repeated);
  }
  Step step{.title = "on a rollback, carry the rows written since over to " + name.name};
  if (ddl.can_look_up(original)) {
    // Even a mutation that finds nothing must wait for the table's merges.
    step.undo = {
        {.sql = ddl.delete_rows(original, replaced),
         .unless = fmt::format("SELECT CASE WHEN count(*) = 0 THEN 1 ELSE 0 END FROM {}\nWHERE {}",
                               writer.dialect.quote(name), replaced)}};
  }
  step.undo.append_range(insert_missing(writer, original, rows, rows.columns));
  writer.add(std::move(step));
}

TableName in_a_transaction(const Rebuild& rebuild, std::span<const Attachment> attached) {
  Writer& writer = rebuild.writer;
  const Ddl& ddl = writer.ddl;
  const TableName& name = writer.table.name;
  const TableName copy = writer.new_copy("rebuild");
  TableName original = writer.new_copy("original");
  Step step = writer.atomic_step("rebuild the table, and keep the original as " + original.name);
  step.rewrites = true;
  step.done = {{original}};
  step.undone = {{original, "", false}};
  step.aside = writer.new_copy("aside");
  step.actions = rebuild.copy_to(copy, attached);
  step.actions.push_back(change(ddl.rename_table(name, original)));
  step.actions.push_back(change(ddl.rename_table(copy, name)));
  step.undo = {change(ddl.rename_table(name, *step.aside)),
               change(ddl.rename_table(original, name))};
  writer.detach(step, "", {});
  writer.add(std::move(step));
  return original;
}

TableName by_exchange(const Rebuild& rebuild, std::span<const Attachment> attached) {
  Writer& writer = rebuild.writer;
  const Ddl& ddl = writer.ddl;
  const TableName& name = writer.table.name;
  const TableName copy = writer.new_copy("rebuild");
  TableName original = writer.new_copy("original");
  const TableName aside = writer.new_copy("aside");

  Step fill{.title = "copy the table", .actions = writer.await_mutations(), .rewrites = true};
  fill.actions.append_range(rebuild.copy_to(copy, attached));
  fill.actions.push_back(rebuild.check_paused(name, copy, true));
  fill.undo = {change(ddl.drop_table(copy))};
  fill.hazards.emplace_back("pause every writer first: a write during the copy stops the plan");
  writer.add(std::move(fill));

  // A second exchange would take back the first, so each is guarded by what the table looks like.
  Step swap{.title = "swap the copy in, and keep the original as " + original.name, .aside = aside};
  swap.actions = {change(ddl.exchange_tables(name, copy), {rebuild.is_rebuilt()}),
                  change(ddl.rename_table(copy, original), {{original}}),
                  rebuild.check_paused(original, name, false)};
  swap.undo = {change(ddl.rename_table(original, copy), {{original, "", false}}),
               change(ddl.exchange_tables(name, copy), {rebuild.is_original()}),
               change(ddl.rename_table(copy, aside), {{copy, "", false}})};
  writer.warn_of_readers(swap);
  writer.add(std::move(swap));
  return original;
}

}  // namespace

void rebuild(Writer& writer, std::span<const Edit> edits) {
  Rebuild rebuild{writer, writer.table, writer.table};
  for (const Edit& edit : edits) {
    rebuild.after = *table_after(rebuild.after, writer.table.name, edit, writer.dialect);
  }
  rebuild.list_columns();
  Step check{.title = "check that every value converts"};
  for (const auto& [was, now] : std::views::zip(rebuild.before.columns, rebuild.after.columns)) {
    if (was.type != now.type) check.actions.push_back(writer.check_converts(was, now.type));
  }
  if (!check.actions.empty()) writer.add(std::move(check));

  const std::vector<Attachment> attached = writer.site.attachments("");
  // A unique index comes back as an index, not as a constraint.
  std::erase_if(rebuild.after.unique_keys, [&](const UniqueKey& key) {
    return std::ranges::any_of(attached, [&](const Attachment& each) {
      return each.kind == "index" && each.name == key.name;
    });
  });
  carry_back(rebuild, edits,
             writer.ddl.abilities().swaps ? by_exchange(rebuild, attached)
                                          : in_a_transaction(rebuild, attached));
  writer.table = rebuild.after;
}

}  // namespace drumlin::plan

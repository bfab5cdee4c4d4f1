#include "load/scd/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace drumlin::load {
namespace {

using namespace clauses;

constexpr int example_count = 5;

Check rows_where(const Terms& terms, const TableName& table, std::string condition,
                 Diagnostic refusal) {
  const Items key = terms.items("", terms.layout.key);
  const Select rows{.items = key.empty() ? Items{"1"} : key,
                    .from = terms.dialect.quote(table),
                    .where = {std::move(condition)},
                    .tail = fmt::format("LIMIT {}", example_count)};
  return {rows.text(), names_of(terms.layout.key), std::move(refusal)};
}

std::string target_name(const Terms& terms) { return to_string(terms.layout.table.name); }

std::vector<Check> null_checks(const Terms& terms, const Snapshot& snapshot) {
  const Layout& layout = terms.layout;
  std::vector<Check> checks;
  Items nulls;
  for (const Column& part : layout.key) nulls.push_back(terms.of("", part) + " IS NULL");
  if (!nulls.empty()) {
    checks.push_back(rows_where(
        terms, snapshot.table, any_of(nulls),
        {"scd.null-key", fmt::format("some rows for {} have NULL in their key", target_name(terms)),
         "leave them out with WHERE, or give the column a value with COALESCE"}));
    checks.back().of_keys = true;
  }
  if (layout.updated_at && layout.mode != WriteMode::append) {
    checks.push_back(
        rows_where(terms, snapshot.table, terms.of("", *layout.updated_at) + " IS NULL",
                   {"scd.null-updated-at",
                    fmt::format("some rows for {} have no {}, so they cannot be put in order",
                                target_name(terms), layout.updated_at->name),
                    "fall back on another time with COALESCE, such as when the row was created"}));
  }
  // The engine's own refusal would come in the middle of the writes, or as a silent 0.
  for (const Column& column : layout.values()) {
    const auto source = std::ranges::find_if(snapshot.columns, [&](const Column& it) {
      return terms.dialect.same_name(it.name, column.name);
    });
    if (column.nullable || !source->nullable) continue;
    checks.push_back(rows_where(terms, snapshot.table, terms.of("", column) + " IS NULL",
                                {"scd.null-value",
                                 fmt::format("some rows have NULL in {}, which {} does not allow",
                                             column.name, target_name(terms)),
                                 "give it a value with COALESCE, or let the column take NULL"}));
  }
  return checks;
}

// A version that began outside these would be stored as another time, or read as open.
Check range_check(const Terms& terms, const Snapshot& snapshot) {
  const Column& column = *terms.layout.updated_at;
  const bool short_range = terms.layout.audit->start.type.bits != 0;
  const Type common = terms.dml.time_type();
  const auto source = std::ranges::find_if(snapshot.columns, [&](const Column& it) {
    return terms.dialect.same_name(it.name, column.name);
  });
  const std::string time = terms.dml.convert_time(terms.of("", column), source->type, common);
  Items outside{time + " >= " + terms.dml.time(far_future, common)};
  if (short_range) outside.push_back(time + " < " + terms.dml.time(Instant(), common));
  return rows_where(
      terms, snapshot.table, any_of(outside),
      {"scd.time-out-of-range",
       fmt::format("some rows for {} have a {} {}from 2099-12-31 on, when no version "
                   "can begin",
                   target_name(terms), column.name, short_range ? "before 1970 or " : ""),
       "correct it in the SELECT"});
}

}  // namespace

std::string example_of(const std::vector<std::string>& key, const Row& row) {
  Items values;
  for (size_t at = 0; at < key.size(); ++at) {
    values.push_back(row[at] ? printable(first_characters(*row[at], 80)) : "NULL");
  }
  if (key.size() == 1) return key.front() + " = " + values.front();
  return fmt::format("({}) = ({})", fmt::join(key, ", "), fmt::join(values, ", "));
}

void enforce(Warehouse& warehouse, const Check& check) {
  const std::vector<Row> rows = warehouse.query(warehouse.dialect().dml().settled(check.query));
  if (rows.empty()) return;
  Diagnostic refusal = check.refusal;
  if (!check.key.empty()) {
    Items examples;
    for (const Row& row : rows) examples.push_back(example_of(check.key, row));
    std::ranges::sort(examples);
    examples.erase(std::ranges::unique(examples).begin(), examples.end());
    refusal.message += fmt::format(", such as {}", examples.front());
    if (examples.size() > 1) refusal.evidence = fmt::to_string(fmt::join(examples, "; "));
  }
  throw Error(std::move(refusal));
}

std::string keys_having(const Terms& terms, std::string from, const Items& having,
                        const Items& also_grouped) {
  return Select{
      .items = terms.key(""),
      .from = std::move(from),
      .group_by = joined({terms.key(""), also_grouped}),
      .tail = fmt::format("HAVING {}\nORDER BY 1\nLIMIT {}", any_of(having), example_count)}
      .text();
}

Select census(const Terms& terms, const Snapshot& snapshot) {
  if (terms.layout.key.size() != 1) return {{"COUNT(*)"}, terms.dialect.quote(snapshot.table)};
  return {{"COUNT(*)", fmt::format("COUNT(DISTINCT {})", terms.key("").front())},
          enclosed(typed_rows(terms, snapshot).text()) + " AS s"};
}

std::vector<Check> source_checks(const Terms& terms, const Snapshot& snapshot) {
  const Layout& layout = terms.layout;
  std::vector<Check> checks = null_checks(terms, snapshot);
  if (layout.key.empty()) return checks;
  if (layout.updated_at && layout.audit) checks.push_back(range_check(terms, snapshot));

  Diagnostic refusal{"scd.duplicate-key",
                     fmt::format("several rows for {} have the same key", target_name(terms)),
                     "make the key unique, or name the column that orders them with @updated_at"};
  Items order;
  if (layout.updated_at) {
    order = {terms.of("", *layout.updated_at)};
    refusal.message += " and the same " + layout.updated_at->name;
    refusal.next_step = "keep one row for each key and time in the SELECT";
  }
  const std::string rows = enclosed(typed_rows(terms, snapshot).text()) + " AS s";
  checks.push_back(
      {keys_having(terms, rows, {"COUNT(*) > 1"}, order), names_of(layout.key), refusal, true});
  return checks;
}

Check target_check(const Terms& terms, const TableName& rows) {
  const Layout& layout = terms.layout;
  Items clashes{"COUNT(*) > 1"};
  if (layout.audit) {
    clashes = {"COUNT(*) > COUNT(DISTINCT _drumlin_start)",
               fmt::format("COUNT(*) - COUNT({}) > 1", terms.of("", layout.audit->start))};
  }
  return {keys_having(terms, terms.dialect.quote(rows), clashes),
          names_of(layout.key),
          {"scd.duplicate-target-rows",
           fmt::format("{} already has several rows for a key, and nothing says which came first",
                       to_string(layout.history_of.value_or(layout.table).name)),
           fmt::format("check that @key is the whole key. If the rows are history, {}",
                       layout.audit ? "name its times with @scd_effective_start and "
                                      "@scd_effective_end; if they are repeats, delete them"
                                    : "use @scd 2; if they are repeats, delete them")}};
}

// A ClickHouse row that was given no flag has ''.
std::optional<Check> flag_check(const Terms& terms) {
  const auto& audit = terms.layout.audit;
  if (!audit || audit->is_active.type.kind != TypeKind::text) return std::nullopt;
  return rows_where(terms, terms.layout.table.name,
                    terms.of("", audit->is_active) + " NOT IN ('Y', 'N', '')",
                    {"scd.audit-column-type",
                     fmt::format("some rows of {} have text other than Y or N in {}",
                                 target_name(terms), audit->is_active.name),
                     "change it to Y or N, or name a new column for the flag"});
}

// Within a second, changes made at one time are spaced out instead.
Check time_check(const Terms& terms, const TableName& touched, Instant at) {
  const Column& start = terms.layout.audit->start;
  return rows_where(
      terms, touched,
      fmt::format("COALESCE(_drumlin_end, {}) > {}", terms.of("", start),
                  terms.dml.time(at + std::chrono::seconds(1), start.type)),
      {"scd.time-goes-back",
       fmt::format("{} has history after {} for keys that this load would change",
                   target_name(terms), format_instant(at)),
       "give a later --at; to put late rows into history, give the model an @updated_at column"});
}

}  // namespace drumlin::load

#include "app/registry/watch_manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "dialect/types.h"
#include "state/watched.h"

namespace drumlin::app {
namespace {

using Declarations = std::map<std::string, std::string>;

Declarations declarations(const std::optional<Table>& table, const Dialect& dialect) {
  Declarations columns;
  for (const Column& column : table ? table->columns : std::span<const Column>()) {
    columns[column.name] = dialect.types().name(column.type) + (column.nullable ? "" : " NOT NULL");
  }
  return columns;
}

bool mentions(std::string_view sql, std::string_view word) {
  const auto in_word = [&](size_t at) {
    return at < sql.size() && (is_letter(sql[at]) || is_digit(sql[at]) || sql[at] == '_');
  };
  for (size_t at = sql.find(word); at != std::string_view::npos; at = sql.find(word, at + 1)) {
    if (!in_word(at - 1) && !in_word(at + word.size())) return true;
  }
  return false;
}

// A migration also touches columns that its changes do not name, such as an old one that it keeps.
bool accounts_for(const state::Entry& entry, const std::string& column, const Dialect& dialect) {
  if (entry.event != "applied" && entry.event != "rolled_back") return false;
  const auto names_it = [&](const plan::Change& change) {
    if (change.column.empty())
      return change.kind.ends_with("_table") || change.kind.ends_with("_view") ||
             change.kind == "other";
    return dialect.same_name(change.column, column);
  };
  return std::ranges::any_of(entry.changes, names_it) ||
         std::ranges::any_of(entry.sql, [&](const std::string& statement) {
           return mentions(statement, dialect.quote(column));
         });
}

std::vector<plan::Change> differences(const Declarations& before, const Declarations& after) {
  using enum plan::ChangeClass;
  if (before.empty() != after.empty()) {
    return {after.empty() ? plan::Change{"drop_table", breaking}
                          : plan::Change{"create_table", additive}};
  }
  std::vector<plan::Change> changes;
  for (const auto& [name, type] : after) {
    const auto old = before.find(name);
    if (old == before.end()) {
      changes.push_back({"add_column", additive, name, "", type});
    } else if (old->second != type) {
      changes.push_back({"retype_column", breaking, name, old->second, type});
    }
  }
  for (const auto& [name, type] : before) {
    if (!after.contains(name)) changes.push_back({"drop_column", breaking, name, type, ""});
  }
  return changes;
}

// The table is looked at again under its lease, so that no migration is half way through it.
std::optional<Diagnostic> look_closely(Session& session, state::WatchedTables& watched,
                                       const TableName& table) {
  const std::optional<state::Lease> lease = session.store().try_lease(table);
  if (!lease || std::ranges::contains(session.store().unfinished_plans(), table,
                                      [](const auto& stored) { return stored.plan.table; })) {
    return std::nullopt;
  }
  const Dialect& dialect = session.dialect();
  const std::vector<state::Entry> ledger = session.store().history(table);
  const state::SeenTable now{declarations(session.warehouse().describe_table(table), dialect),
                             ledger.empty() ? 0 : ledger.back().number};
  const state::SeenTable seen = watched.find(table).value_or(now);
  std::vector<plan::Change> changes = differences(seen.columns, now.columns);
  std::erase_if(changes, [&](const plan::Change& change) {
    return std::ranges::any_of(ledger, [&](const state::Entry& entry) {
      return entry.number > seen.ledger && accounts_for(entry, change.column, dialect);
    });
  });
  session.store().connection().transact([&] {
    watched.save(table, now);
    if (changes.empty()) return;
    session.store().record({.actor = "unknown",
                            .event = std::string(manual_event),
                            .table = table,
                            .why = "noticed by drumlin watch",
                            .changes = changes});
  });
  if (changes.empty()) return std::nullopt;
  return Diagnostic{
      .code = "watch.manual-ddl",
      .message = fmt::format("{} was changed outside Drumlin: {}", to_string(table),
                             fmt::join(changes | std::views::transform(plan::in_words), "; ")),
      .next_step = "check that it was meant; `drumlin history` now lists it",
      .severity = Severity::warning};
}

}  // namespace

std::vector<Diagnostic> notice_manual_ddl(Session& session, std::span<const TableName> tables) {
  state::WatchedTables watched(session.store());
  const std::map<TableName, state::SeenTable> seen = watched.all();
  std::set<TableName> names(tables.begin(), tables.end());
  names.insert_range(std::views::keys(seen));
  std::set<TableName> migrated;
  for (const state::Entry& entry : session.store().history()) {
    if (entry.event != "applied" && entry.event != "rolled_back") continue;
    const auto known = seen.find(entry.table);
    if (known == seen.end() || known->second.ledger < entry.number) migrated.insert(entry.table);
  }
  names.insert_range(migrated);

  const std::vector all(std::from_range, names);
  const std::vector<std::optional<Table>> live = session.warehouse().describe(all);
  std::vector<Diagnostic> warnings;
  for (const auto& [table, now] : std::views::zip(all, live)) {
    const auto known = seen.find(table);
    Declarations columns = declarations(now, session.dialect());
    if (known == seen.end() && !migrated.contains(table)) {
      watched.save(table, {std::move(columns)});
    } else if (migrated.contains(table) || known->second.columns != columns) {
      if (auto warning = look_closely(session, watched, table)) warnings.push_back(*warning);
    }
  }
  return warnings;
}

}  // namespace drumlin::app

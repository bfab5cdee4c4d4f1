#include "load/scd/reversal.h"

#include <fmt/format.h>

#include "dialect/ddl.h"
#include "load/scd/terms.h"

namespace drumlin::load {
namespace {

// What the table's open versions hold as their end.
std::string open_end(const Terms& terms) {
  const AuditColumns& audit = *terms.layout.audit;
  if (!audit.own_open_end) return "NULL";
  std::string usual =
      fmt::format("(SELECT MAX(CASE WHEN {} THEN {} END) FROM {})", terms.is_open(""),
                  terms.of("", audit.end), terms.dialect.quote(terms.layout.table.name));
  if (audit.end.nullable) return usual;
  return fmt::format("COALESCE({}, {})", usual, terms.dml.time(far_future, audit.end.type));
}

bool has_versions_to_undo(const LoadCounts& counts) {
  return counts.inserted + counts.updated + counts.deleted + counts.late + counts.adopted > 0;
}

// Other loads' versions may start when this one's do, or this one's at other times.
bool needs_journal(const Layout& layout, const LoadCounts& counts) {
  return layout.updated_at || counts.adopted > 0 ||
         layout.audit->start.type.kind != TypeKind::timestamp;
}

// Each version that was written, beside the stored row that it was.
std::string journal_rows(const Terms& terms, const WorkTables& work) {
  using namespace clauses;
  const Layout& layout = terms.layout;
  const Column& start = layout.audit->start;
  const auto typed = [&](const Column& column) {
    return terms.dml.cast(terms.of("c.", column), column.type);
  };
  Items items;
  for (const Column& column : layout.key) items.push_back(as(typed(column), terms.of("", column)));
  items.push_back(as(typed(start), "_drumlin_start"));
  const std::string added =
      fmt::format("c.{} IN ({}, {})", Dml::action_column, literal_of(RowAction::insert),
                  literal_of(RowAction::follow));
  items.push_back(as(choice({{added, "0"}}, "1"), "_drumlin_existed"));
  for (const std::string& name : row_target(layout).written) {
    items.push_back(as("o." + terms.dialect.quote(name), terms.dialect.quote(name)));
  }
  const std::string from = fmt::format(
      "{} AS c\nLEFT JOIN {} AS o {}", terms.dialect.quote(work.named(layout, "changes")),
      terms.dialect.quote(work.named(layout, "touched")),
      terms.on_key("o.", "c.", {"o._drumlin_start = " + terms.of("c.", start)}));
  return terms.dml.settled(Select{items, from}.text());
}

}  // namespace

void keep_journal(Warehouse& warehouse, const Layout& layout, const WorkTables& work,
                  const TableName& journal, LoadOutcome& outcome) {
  const Ddl& ddl = layout.dialect->ddl();
  if (layout.mode != WriteMode::scd2 || !outcome.at || !has_versions_to_undo(outcome.counts) ||
      !needs_journal(layout, outcome.counts) || !ddl.can_look_up(layout.table)) {
    return;
  }
  try {
    warehouse.execute(ddl.create_as(journal, journal_rows(Terms(layout), work)));
    outcome.journal = journal;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the load stands, as its record says
  }
}

std::optional<Reversal> reversal(const Dialect& dialect, const Model& model, const LiveTables& live,
                                 const LoadOutcome& outcome) {
  const LoadCounts& counts = outcome.counts;
  if (model.strategy.mode != WriteMode::scd2 || !outcome.at || !has_versions_to_undo(counts)) {
    return std::nullopt;
  }
  const Layout layout = layouts(dialect, model, live).front();
  const AuditColumns& audit = *layout.audit;
  if (outcome.journal) {
    return Reversal{.journal = LoadJournal{*outcome.journal, names_of(layout.key), audit.start.name,
                                           row_target(layout).written}};
  }
  if (needs_journal(layout, counts)) {
    return Reversal{.irreversible =
                        "its time does not identify its versions, and it could keep no journal: "
                        "that takes the right to create a table, and a table on one node"};
  }
  const Terms terms(layout);
  const auto compared = [&](const Column& column, std::string_view sign) {
    return fmt::format("{} {} {}", terms.of("", column), sign,
                       terms.dml.time(*outcome.at, column.type));
  };
  return Reversal{
      .opened = compared(audit.start, "="),
      .closed = compared(audit.end, "="),
      .later = fmt::format("{} OR ({} AND NOT {})", compared(audit.start, ">"),
                           compared(audit.end, ">"), terms.is_open("")),
      .reopen = {{audit.is_active.name, audit.is_active.type.is_number() ? "1" : "TRUE"},
                 {audit.end.name, open_end(terms)}}};
}

}  // namespace drumlin::load

#include <algorithm>
#include <ranges>
#include <set>

#include "app/feed/feed_table.h"
#include "app/feed/ingest.h"
#include "feed/entries.h"
#include "feed/extra.h"
#include "load/feed/parked.h"
#include "load/feed/stage.h"

namespace drumlin::app {
namespace {

uint32_t field_of(const feed::Entry& entry) { return entry.field; }

// One page of groups, with the parked values that fit a vacant column routed to it.
struct Moves {
  std::vector<load::ParkedGroup> groups;
  Batch batch{0};
  int64_t values = 0;
};

// `columns` are those of the groups' masks. With none, every column counts as vacant.
Moves moves_of(std::vector<load::ParkedGroup> page, const std::vector<Column>& columns,
               const std::shared_ptr<const feed::Target>& target) {
  auto cells =
      page | std::views::transform(&load::ParkedGroup::extra) | std::ranges::to<std::vector>();
  feed::Records records = feed::decode_extras(cells);
  Moves moves;
  std::vector<feed::Record> moving;
  for (const feed::Record& record : records.records) {
    load::ParkedGroup& group = page[record.line];
    int64_t values = 0;
    for (size_t at = record.first_entry; at < record.end_entry; ++at) {
      feed::Entry& entry = records.entries[at];
      const std::string& field = records.fields[entry.field];
      const std::string& holder = feed::holder_of(*target, field);
      const auto found = target->by_field.find(holder);
      if (found == target->by_field.end() || field == feed::repeated_member || entry.repeated)
        continue;
      const feed::Destination& to = target->destinations[found->second];
      const auto masked = std::ranges::find(columns, to.column.name, &Column::name);
      if (!columns.empty() &&
          (masked == columns.end() || group.vacant[masked - columns.begin()] == '0'))
        continue;
      // It tells a join that is still to come which rows to leave alone.
      const bool is_marker =
          entry.kind == ValueKind::null &&
          std::ranges::contains(std::views::values(target->twins), to.column.name);
      const uint32_t moved_to = feed::add_field(records, holder);
      // Of two values under a field's two names, the one under the present name moves.
      if (is_marker || (moved_to != entry.field &&
                        std::ranges::contains(records.entries_of(record), moved_to, field_of)))
        continue;
      BatchColumn trial(to.column.name, to.column.type, to.column.nullable, 1);
      entry.held = store(trial, 0, entry.value(), to.rules) != Misfit::none;
      if (!entry.held) entry.field = moved_to;
      values += entry.held ? 0 : group.rows;
    }
    if (values == 0) continue;
    moves.values += values;
    moving.push_back(record);
    moves.groups.push_back(std::move(group));
  }
  moves.batch = feed::Routing(records, moving, target).take_batch();
  return moves;
}

}  // namespace

int64_t unpark(Session& session, const TableName& table) {
  if (state::FeedState(session.store(), session.dialect().name_key(table)).fields().empty())
    return 0;
  FeedTable leased(session, table, {});
  leased.refresh_view();
  feed::Target target = *leased.target();
  if (!target.table || !target.extra) return 0;
  // The rows exist, so they lack nothing that a new one must have.
  for (feed::Destination& destination : target.destinations) destination.required = false;
  const auto shared = std::make_shared<const feed::Target>(target);

  std::set<std::string> names;
  load::ParkedRows survey(session.warehouse(), *target.table, target.extra->column, {});
  for (auto page = survey.next_page(); !page.empty(); page = survey.next_page()) {
    names.insert_range(moves_of(std::move(page), {}, shared).batch.column_names());
  }
  std::vector<Column> columns;
  for (const feed::Destination& destination : target.destinations) {
    if (names.contains(destination.column.name) &&
        load::can_update(session.dialect(), *target.table, destination.column)) {
      columns.push_back(destination.column);
    }
  }
  if (columns.empty()) return 0;

  int64_t moved = 0;
  load::ParkedRows rows(session.warehouse(), *target.table, target.extra->column, columns);
  for (auto page = rows.next_page(); !page.empty(); page = rows.next_page()) {
    Moves moves = moves_of(std::move(page), columns, shared);
    if (moves.values > 0) rows.replace(moves.groups, std::move(moves.batch));
    moved += moves.values;
  }
  return moved;
}

}  // namespace drumlin::app

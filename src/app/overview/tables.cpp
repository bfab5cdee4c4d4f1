#include "app/overview/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "app/overview/plan_review.h"
#include "app/overview/queue.h"
#include "app/window_wait.h"

namespace drumlin::app {
namespace {

/// What sorting needs, without the weight of a ledger entry.
struct Candidate {
  state::TableActivity activity;
  int64_t for_review = 0;
};

bool comes_before(const Candidate& a, const Candidate& b, TableOrder order) {
  const auto rank = [&](const Candidate& it) -> std::pair<int64_t, int64_t> {
    switch (order) {
      case TableOrder::recent: return {it.for_review > 0 ? 1 : 0, it.activity.last_entry};
      case TableOrder::changes: return {it.activity.changes, 0};
      case TableOrder::name: break;
    }
    return {};
  };
  return rank(a) == rank(b) ? a.activity.table < b.activity.table : rank(a) > rank(b);
}

}  // namespace

TableList list_tables(Session& session, TableOrder order, const PageRequest& page) {
  state::Activity activity(session.store());
  std::map<std::string, int64_t> open;
  for (const state::StoredPlan& stored : session.store().open_plans()) {
    open[to_string(stored.plan.table)] += lane_of(stored) == Lane::review ? 1 : 0;
  }
  std::vector<Candidate> found;
  for (state::TableActivity& table : activity.tables()) {
    const auto waiting = open.extract(table.table);
    found.push_back({std::move(table), waiting ? waiting.mapped() : 0});
  }
  for (const auto& [table, for_review] : open) found.push_back({{table}, for_review});
  std::erase_if(found, [&](const Candidate& it) { return !page.matches(it.activity.table); });

  TableList list{.total = std::ssize(found)};
  std::ranges::sort(found, [&](const auto& a, const auto& b) { return comes_before(a, b, order); });
  page.cut(found);
  for (const Candidate& each : found) {
    list.tables.push_back(
        {each.activity, each.for_review, activity.entry(each.activity.last_entry)});
  }
  return list;
}

Timeline timeline(Session& session, state::EntryFilter filter) {
  state::Activity activity(session.store());
  // One more tells whether there is a next page.
  const int64_t limit = filter.limit++;
  std::vector<state::Entry> entries = activity.entries(filter);
  Timeline timeline;
  if (std::ssize(entries) > limit) {
    entries.pop_back();
    timeline.next = entries.empty() ? filter.before : entries.back().number;
  }
  // A plan that was rolled back and applied again stands by its latest entry only.
  std::set<std::string> seen;
  for (state::Entry& entry : entries) {
    const bool did = entry.event == "applied" || entry.event == "loaded";
    const auto stored = did && seen.insert(entry.plan_id).second
                            ? session.store().with_id(entry.plan_id)
                            : std::nullopt;
    timeline.entries.push_back({std::move(entry), stored && can_roll_back(session, *stored)});
  }
  return timeline;
}

TableDetail table_detail(Session& session, const std::string& table) {
  state::Activity activity(session.store());
  const std::optional<state::TableActivity> known = activity.table(table);
  TableDetail detail{known.value_or({table}), activity.open_plans(table), activity.subjects(table)};
  note_window_waits(session, detail.open);
  if (!known && detail.open.empty() && detail.subjects.empty()) {
    throw Error("state.unknown-table",
                fmt::format("Drumlin has not changed, loaded or planned for a table {}", table),
                "find its name in the list of tables");
  }
  return detail;
}

VersionPage versions_before(Session& session, const std::string& subject, int64_t before,
                            int64_t limit) {
  VersionPage page{state::RegistryState(session.store()).versions(subject, limit, before)};
  if (!page.versions.empty() && page.versions.back().version > 1)
    page.next = page.versions.back().version;
  return page;
}

}  // namespace drumlin::app

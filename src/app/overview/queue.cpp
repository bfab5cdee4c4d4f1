#include "app/overview/queue.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "app/feed/feeds.h"
#include "app/window_wait.h"

namespace drumlin::app {
namespace {

using state::Status;
using state::StoredPlan;

std::string searchable(const plan::Plan& plan) {
  std::string text = to_string(plan.table) + " " + plan.origin.name + " " + plan.id;
  for (const plan::Change& change : plan.changes) text += " " + change.column;
  return text;
}

auto urgency(const StoredPlan* stored) {
  return std::tuple(stored->status == Status::failed || stored->status == Status::undoing,
                    stored->plan.request.impact.size(), riskiest_class(stored->plan));
}

void keep_those_of_feed(Session& session, const std::string& name, std::vector<StoredPlan>& plans) {
  std::set<std::string> tables;
  for (const FeedStatus& feed : list_feeds(session)) {
    if (feed.name == name) tables.insert_range(feed.tables);
  }
  std::erase_if(plans, [&](const StoredPlan& it) {
    return it.plan.origin.kind != Origin::Kind::feed || !tables.contains(to_string(it.plan.table));
  });
}

}  // namespace

Lane lane_of(const StoredPlan& stored) {
  const plan::Decision decision = stored.plan.verdict.decision;
  if (decision == plan::Decision::refuse) return Lane::refused;
  const bool asks = stored.status == Status::pending && decision == plan::Decision::review;
  return asks || stored.status == Status::failed ? Lane::review : Lane::under_way;
}

plan::ChangeClass riskiest_class(const plan::Plan& plan) {
  plan::ChangeClass riskiest = plan::ChangeClass::additive;
  for (const plan::Change& change : plan.changes)
    riskiest = std::max(riskiest, change.change_class);
  return riskiest;
}

Queue queue(Session& session, Lane lane, const PageRequest& page,
            const std::optional<std::string>& feed) {
  std::vector<StoredPlan> open = session.store().open_plans();
  if (feed) keep_those_of_feed(session, *feed, open);
  Queue queue;
  std::vector<StoredPlan*> found;
  for (StoredPlan& stored : open) {
    const Lane its = lane_of(stored);
    ++queue.sizes.at(static_cast<size_t>(its));
    if (its == Lane::review && !stored.plan.request.impact.empty()) ++queue.with_impact;
    if (its == lane && page.matches(searchable(stored.plan))) found.push_back(&stored);
  }
  queue.total = std::ssize(found);
  std::ranges::stable_sort(found, std::greater(), urgency);
  page.cut(found);
  for (StoredPlan* stored : found) queue.plans.push_back(std::move(*stored));
  note_window_waits(session, queue.plans);
  return queue;
}

std::vector<DayOfChanges> changes_by_day(Session& session, int64_t days) {
  state::Store& store = session.store();
  const Instant now = store.now();
  std::map<std::string, DayOfChanges> by_day;
  for (int64_t back = 0; back < days; ++back) {
    const std::string day = state::day_of(now - std::chrono::days(back));
    by_day[day].day = day;
  }
  if (by_day.empty()) return {};
  for (const auto& [day, changes] : state::Activity(store).applied_since(by_day.begin()->first)) {
    if (by_day.contains(day)) by_day[day].applied = changes;
  }
  for (const StoredPlan& stored : store.open_plans()) {
    const auto found = by_day.find(state::day_of(stored.proposed_at));
    if (found != by_day.end()) found->second.open += std::ssize(stored.plan.changes);
  }
  return {std::from_range, std::views::values(by_day)};
}

}  // namespace drumlin::app

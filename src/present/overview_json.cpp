#include "present/overview_json.h"

#include <algorithm>
#include <ranges>

#include "present/json_parts.h"

namespace drumlin::present {
namespace {

/// A column that thousands of models read still gets an answer that a page can show.
constexpr size_t most_listed = 200;

Json queued_json(const state::StoredPlan& stored) {
  Json json = stored_json(stored);
  for (const char* bulky : {"ddl", "dml", "steps", "notes", "impact"}) json.erase(bulky);
  json["class"] = to_string(app::riskiest_class(stored.plan));
  json["proposed_at"] = format_instant(stored.proposed_at);
  json["uses"] = stored.plan.request.impact.size();
  return json;
}

Json last_entry_json(const state::Entry& entry) {
  return {{"at", format_instant(entry.at)},
          {"event", entry.event},
          {"why", entry.why},
          {"changes", list(entry.changes, change_json)}};
}

Json column_json(const app::ShownColumn& column) {
  return {{"name", column.name}, {"type", column.type}, {"required", column.required}};
}

Json trigger_json(const app::TriggeringRecord& trigger) {
  return {
      {"source", trigger.source}, {"sample", or_null(trigger.sample)}, {"fields", trigger.fields}};
}

}  // namespace

std::string to_json(const app::Queue& queue) {
  Json sizes;
  for (const auto& [name, size] : std::views::zip(app::lane_names, queue.sizes)) sizes[name] = size;
  return document({{"sizes", sizes},
                   {"with_impact", queue.with_impact},
                   {"total", queue.total},
                   {"plans", list(queue.plans, queued_json)}});
}

std::string to_json(const std::vector<app::DayOfChanges>& days) {
  const auto day_json = [](const app::DayOfChanges& day) -> Json {
    Json applied;
    for (const auto& [at, count] : std::views::enumerate(day.applied)) {
      applied[to_string(static_cast<plan::ChangeClass>(at))] = count;
    }
    return {{"day", day.day}, {"applied", applied}, {"open", day.open}};
  };
  return document({{"days", list(days, day_json)}});
}

std::string to_json(const app::TableList& tables) {
  const auto table_json = [](const app::ListedTable& listed) -> Json {
    return {{"table", listed.activity.table},
            {"changes", listed.activity.changes},
            {"for_review", listed.for_review},
            {"last", maybe(listed.last, last_entry_json)}};
  };
  return document({{"total", tables.total}, {"tables", list(tables.tables, table_json)}});
}

std::string to_json(const app::TableDetail& detail) {
  return document({{"table", detail.activity.table},
                   {"changes", detail.activity.changes},
                   {"open", list(detail.open, queued_json)},
                   {"subjects", detail.subjects}});
}

std::string to_json(const app::Timeline& timeline) {
  const auto item_json = [](const app::TimelineEntry& item) {
    Json json = entry_json(item.entry);
    json["can_roll_back"] = item.can_roll_back;
    return json;
  };
  return document({{"entries", list(timeline.entries, item_json)}, {"next", maybe(timeline.next)}});
}

std::string to_json(const app::VersionPage& page) {
  const auto without_record = [](const state::SchemaVersion& version) {
    Json json = version_json(version);
    json.erase("sample");
    return json;
  };
  return document({{"versions", list(page.versions, without_record)}, {"next", maybe(page.next)}});
}

std::string to_json(const app::PlanReview& review) {
  return document(
      {{"plan", stored_json(review.stored)},
       {"proposed_by", review.stored.proposed_by},
       {"proposed_at", format_instant(review.stored.proposed_at)},
       {"rewrites", std::ranges::any_of(review.stored.plan.steps, &plan::Step::rewrites)},
       {"actions", review.actions},
       {"obstacle", maybe(review.obstacle, diagnostic_json)},
       {"trigger", maybe(review.trigger, trigger_json)},
       {"entries", list(review.entries, entry_json)}});
}

std::string to_json(const app::ColumnDiff& diff) {
  const auto pair_json = [](const app::ColumnPair& pair) -> Json {
    return {{"before", maybe(pair.before, column_json)},
            {"after", maybe(pair.after, column_json)},
            {"class", pair.change_class ? Json(to_string(*pair.change_class)) : Json()},
            {"reasons", pair.reasons},
            {"kept_as", or_null(pair.kept_as)}};
  };
  return document({{"columns", list(diff.columns, pair_json)},
                   {"rows", maybe(diff.rows)},
                   {"bytes", maybe(diff.bytes)},
                   {"problem", maybe(diff.problem, diagnostic_json)}});
}

std::string to_json(const app::Affected& affected) {
  const auto node_json = [](const app::AffectedNode& node) -> Json {
    return {{"name", node.name},
            {"readers", node.readers},
            {"columns", node.columns},
            {"depth", node.depth}};
  };
  return document(
      {{"nodes", list(affected.nodes, node_json)},
       {"edges", affected.edges},
       {"total_uses", affected.uses.size()},
       {"uses", list(affected.uses | std::views::take(most_listed), impact_json)},
       {"diagnostics", list(affected.warnings | std::views::take(most_listed), diagnostic_json)}});
}

}  // namespace drumlin::present

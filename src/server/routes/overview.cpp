// Routes that read what the dashboard shows.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "present/overview_json.h"
#include "server/route.h"
#include "server/withhold.h"

namespace drumlin::server {
namespace {

using present::to_json;

constexpr int64_t usual_limit = 50;
constexpr int64_t most_in_a_page = 500;

// `names` are in the enumeration's order, and the first is the default.
template <class Enumeration>
Enumeration choice(const Request& request, const std::string& name,
                   std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, request.query(name).value_or(std::string(names[0])));
  if (found == names.end()) {
    throw bad_input(fmt::format("{} must be one of {}", name, fmt::join(names, ", ")));
  }
  return static_cast<Enumeration>(found - names.begin());
}

app::PageRequest page_of(const Request& request) {
  return {request.query("search").value_or(""), request.number("offset", 0),
          request.number("limit", usual_limit, most_in_a_page)};
}

Response queue(Request& request) {
  const auto lane = choice<app::Lane>(request, "lane", app::lane_names);
  app::Queue found = app::queue(request.session(), lane, page_of(request), request.query("feed"));
  withhold(request, found.plans);
  return json(to_json(found));
}

Response drift(Request& request) {
  return json(to_json(app::changes_by_day(request.session(), request.number("days", 30, 366))));
}

Response tables(Request& request) {
  const auto order = choice<app::TableOrder>(request, "order", app::table_order_names);
  app::TableList list = app::list_tables(request.session(), order, page_of(request));
  for (app::ListedTable& each : list.tables) withhold(request, each.last);
  return json(to_json(list));
}

Response table(Request& request) {
  app::TableDetail detail = app::table_detail(request.session(), request.parameter("name"));
  withhold(request, detail.open);
  return json(to_json(detail));
}

Response timeline(Request& request) {
  app::Timeline page =
      app::timeline(request.session(), {request.query("table").value_or(""), request.flag("all"),
                                        request.number("before", INT64_MAX),
                                        request.number("limit", usual_limit, most_in_a_page)});
  for (app::TimelineEntry& each : page.entries) withhold(request, each.entry);
  return json(to_json(page));
}

Response version_page(Request& request) {
  return json(to_json(app::versions_before(request.session(), request.parameter("subject"),
                                           request.number("before", INT64_MAX),
                                           request.number("limit", usual_limit, most_in_a_page))));
}

Response review(Request& request) {
  app::PlanReview review = app::review_plan(request.session(), request.parameter("id"));
  if (review.trigger && !may_read_records(request)) review.trigger->sample.clear();
  withhold(request, review.stored);
  withhold(request, review.entries);
  return json(to_json(review));
}

Response columns(Request& request) {
  return json(to_json(app::column_diff(request.session(), request.parameter("id"))));
}

Response lineage(Request& request) {
  return json(to_json(app::affected_by(request.session(), request.parameter("id"))));
}

Route reading(const std::string& path, std::string summary, std::vector<QueryParameter> query,
              Shape answer, Response (*handler)(Request&)) {
  return {.method = "GET",
          .path = "/api/v1/" + path,
          .role = Role::viewer,
          .summary = std::move(summary),
          .query = std::move(query),
          .answer = std::move(answer),
          .handler = handler};
}

}  // namespace

Routes overview_routes() {
  const QueryParameter search{"search", "string", "Words that must all occur, in any case"};
  const QueryParameter offset{"offset", "integer", "How many to pass over"};
  const QueryParameter before{"before", "integer", "The `next` of the page before"};
  const QueryParameter limit{"limit", "integer", "How many: 50 unless given, and at most 500"};
  return {
      reading("queue", "Open plans, the most urgent first",
              {{"lane", "string", "review (the default), under_way or refused"},
               {"feed", "string", "Only this declared feed's"},
               search,
               offset,
               limit},
              R"({"sizes": {"*": "integer"}, "with_impact": "integer", "total": "integer",
                  "plans": ["QueuedPlan"]})",
              queue),
      reading("drift", "Changes per day in UTC: applied, by class, and still open",
              {{"days", "integer", "How many, up to today: 30 unless given, and at most 366"}},
              R"({"days": [{"day": "string", "applied": {"*": "integer"}, "open": "integer"}]})",
              drift),
      reading("tables", "The tables that were changed, loaded or planned for",
              {{"order", "string", "recent (the default), name or changes"}, search, offset, limit},
              R"({"total": "integer", "tables": [{"table": "string", "changes": "integer",
                  "for_review": "integer", "last": "BriefEntry|null"}]})",
              tables),
      reading("tables/{name}", "One of them, by the name that the list gives", {},
              R"({"table": "string", "changes": "integer", "open": ["QueuedPlan"],
                  "subjects": ["string"]})",
              table),
      reading("timeline", "The ledger in pages, newest first",
              {{"table", "string", "Only this table's, by the name that the list gives"},
               {"all", "boolean", "Loads and rehearsals too"},
               before,
               limit},
              R"({"entries": [{"...": "Entry", "can_roll_back": "boolean"}],
                  "next": "integer|null"})",
              timeline),
      reading("subjects/{subject}/versions", "A subject's schema versions in pages, newest first",
              {before, limit},
              R"({"versions": [{"subject": "string", "version": "integer", "id": "integer",
                  "format": "string", "recorded_at": "string", "author": "string",
                  "source": "string", "status": "string", "table": "string|null",
                  "changes": [{"kind": "string", "field": "string", "from": "string|null",
                  "to": "string|null"}]}], "next": "integer|null"})",
              version_page),
      reading("plans/{id}/review",
              "A plan with its triggering record, its entries and what policy lets the caller do",
              {},
              R"({"plan": "Plan", "proposed_by": "string", "proposed_at": "string",
                  "rewrites": "boolean", "actions": ["string"], "obstacle": "Diagnostic|null",
                  "trigger": "Trigger|null", "entries": ["Entry"]})",
              review),
      reading("plans/{id}/columns", "A plan's table before and after it", {},
              R"({"columns": [{"before": "Column|null", "after": "Column|null",
                  "class": "string|null", "reasons": ["string"], "kept_as": "string|null"}],
                  "rows": "integer|null", "bytes": "integer|null", "problem": "Diagnostic|null"})",
              columns),
      reading("plans/{id}/lineage", "What is downstream of a plan, with the nearest 200 uses", {},
              R"({"nodes": [{"name": "string", "readers": ["string"], "columns": ["string"],
                  "depth": "integer"}], "edges": [["integer"]], "total_uses": "integer",
                  "uses": ["Impact"], "diagnostics": ["Diagnostic"]})",
              lineage),
  };
}

}  // namespace drumlin::server

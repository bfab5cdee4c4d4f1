// Routes for the life of a plan. Each answers what its command prints with --output json.
#include <utility>

#include "present/json.h"
#include "present/json_parts.h"
#include "server/route.h"
#include "server/shown.h"
#include "server/withhold.h"

namespace drumlin::server {
namespace {

Response show_as_asked(const Request& request, const Shown& shown) {
  std::string document =
      std::visit([](const auto& it) { return present::to_json(it); }, shown.result);
  if (!request.flag("text")) return json(std::move(document));
  present::Json both = present::Json::parse(document);
  both["text"] = request.service().to_text(shown);
  return json(present::document(both));
}

Response status(Request& request) {
  app::StatusReport report = app::status(request.session());
  withhold(request, report.plans);
  return show_as_asked(request, {std::move(report)});
}

Response history(Request& request) {
  const int64_t limit = request.number("limit", 100, 10'000);
  present::Ledger ledger{app::history(request.session(), request.query("table"), limit),
                         request.flag("sql")};
  withhold(request, ledger.entries);
  return show_as_asked(request, {std::move(ledger)});
}

Response show(Request& request) {
  app::PlanReport report{{request.session().store().find(request.parameter("id"))}};
  withhold(request, report.plans);
  return show_as_asked(request, {std::move(report)});
}

Response approve(Request& request) {
  const std::string comment = text_member(request.json(), "comment");
  return show_as_asked(request,
                       {request.session().reconciler().approve(request.parameter("id"), comment)});
}

Response reject(Request& request) {
  const std::string comment = text_member(request.json(), "comment");
  return show_as_asked(request,
                       {request.session().reconciler().reject(request.parameter("id"), comment)});
}

// The service applies approved plans by itself, so to find the work done is no failure.
Response apply(Request& request) {
  state::Store& store = request.session().store();
  const std::string& id = request.parameter("id");
  const state::Lease lease = store.lease(store.find(id).plan.table);
  if (const state::StoredPlan stored = store.find(id); stored.status == state::Status::applied) {
    return show_as_asked(request, {app::ApplyReport{{.applied = {stored}}}});
  }
  return show_as_asked(request, {app::apply(request.session(), id)});
}

Response rehearse(Request& request) {
  app::Session& session = request.session();
  const state::StoredPlan stored = session.store().find(request.parameter("id"));
  const migrate::Rehearsal rehearsal = session.reconciler().rehearse(stored.plan);
  return json(
      present::document({{"checks", present::list(rehearsal.checks, present::check_json)}}));
}

// Whoever may not decide on a table's plans may not undo them either.
Response rollback(Request& request) {
  const present::Json body = request.json();
  const bool dry_run = flag_member(body, "dry_run");
  app::Session& session = request.session();
  const plan::Plan plan = session.store().find(request.parameter("id")).plan;
  if (!dry_run) plan::require_steward(session.policy(), plan.table, session.actor());
  return show_as_asked(request,
                       {app::roll_back(session, plan.id, dry_run, text_member(body, "comment"))});
}

Response retire(Request& request) {
  return show_as_asked(
      request,
      {app::PlanReport{request.session().reconciler().retire(request.parameter("id")).plans}});
}

Route action(const std::string& name, std::string summary, Shape body, Shape answer,
             Response (*handler)(Request&)) {
  return {.method = "POST",
          .path = "/api/v1/plans/{id}/" + name,
          .role = Role::approver,
          .summary = std::move(summary),
          .body = std::move(body),
          .answer = std::move(answer),
          .handler = handler};
}

}  // namespace

Routes plan_routes() {
  const Shape plans = R"({"plans": ["Plan"], "diagnostics?": ["Diagnostic"]})";
  const Shape comment = R"({"comment?": "string"})";
  const Shape waiting =
      R"({"environment": "string", "dead_letters": "integer", "plans": ["Plan"],
      "figures": "Figures"})";
  Routes routes{
      {.method = "GET",
       .path = "/api/v1/status",
       .role = Role::viewer,
       .summary = "What waits or is under way",
       .answer = waiting,
       .handler = status},
      {.method = "GET",
       .path = "/api/v1/plans",
       .role = Role::viewer,
       .summary = "The same as /api/v1/status",
       .answer = waiting,
       .handler = status},
      {.method = "GET",
       .path = "/api/v1/history",
       .role = Role::viewer,
       .summary = "The latest entries of the ledger, oldest first",
       .query = {{"table", "string", "Only this table's"},
                 {"limit", "integer", "How many: 100 unless given, and at most 10,000"},
                 {"sql", "boolean", "Put the statements in `text` too"}},
       .answer = R"({"entries": ["Entry"]})",
       .handler = history},
      {.method = "GET",
       .path = "/api/v1/plans/{id}",
       .role = Role::viewer,
       .summary = "One plan, by its id or enough of its start",
       .answer = plans,
       .handler = show},
      action("approve", "Approve a plan's exact statements; the service then applies them", comment,
             plans, approve),
      action("reject", "Turn a plan down", comment, plans, reject),
      action("apply", "Rehearse and apply a plan that may be, and wait for the outcome", "",
             R"({"applied": ["Plan"], "waiting": ["Plan"], "refused": ["Plan"], "failed": ["Plan"],
                 "values_unparked": "integer"})",
             apply),
      action("rollback", "Undo a plan, and set aside the values written since",
             R"({"comment?": "string", "dry_run?": "boolean"})",
             R"({"plan": "Plan", "sql": ["string"], "set_aside": ["string"]})", rollback),
      action("retire", "Propose to drop the old columns that a plan kept", "", plans, retire),
  };
  for (Route& route : routes) {
    route.query.push_back({"text", "boolean", "Add `text`: what the command prints for people"});
    route.answer.insert(route.answer.size() - 1, R"(, "text?": "string")");
  }
  routes.push_back(action("rehearse", "Try a plan on a copy of its table", "",
                          R"({"checks": ["Check"]})", rehearse));
  return routes;
}

}  // namespace drumlin::server

// Routes for metrics and alerts.
#include "app/monitor/figures.h"
#include "present/json_parts.h"
#include "present/monitor_json.h"
#include "server/route.h"

namespace drumlin::server {
namespace {

Response metrics(Request& request) {
  return {.body = app::metrics(request.session()),
          .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

Response figures(Request& request) {
  return json(present::document(present::figures_json(app::figures(request.session()))));
}

Response alerts(Request& request) {
  const int64_t limit = request.number("limit", 20, 1000);
  return json(present::to_json(app::list_alerts(request.session(), limit)));
}

}  // namespace

Routes monitor_routes() {
  return {{.method = "GET",
           .path = "/metrics",
           .role = Role::viewer,
           .summary = "Metrics, in Prometheus's text format",
           .answer = "text/plain",
           .handler = metrics},
          {.method = "GET",
           .path = "/api/v1/figures",
           .role = Role::viewer,
           .summary = "The figures that `drumlin status` shows",
           .answer = "Figures",
           .handler = figures},
          {.method = "GET",
           .path = "/api/v1/alerts",
           .role = Role::viewer,
           .summary = "The alerts that fire, and the latest that have ended",
           .query = {{"limit", "integer", "How many that have ended (default: 20)"}},
           .answer = R"({"alerts": ["Alert"]})",
           .handler = alerts}};
}

}  // namespace drumlin::server

// Routes about the service itself.
#include "present/service_json.h"
#include "server/openapi.h"
#include "server/withhold.h"

namespace drumlin::server {
namespace {

Response jobs(Request& request) {
  std::vector<app::JobStatus> statuses = request.service().supervisor.statuses();
  for (app::JobStatus& job : statuses) withhold(request, job.problem);
  return json(present::to_json(statuses));
}

}  // namespace

Routes service_routes() {
  return {
      {.method = "GET",
       .path = "/healthz",
       .role = std::nullopt,
       .summary = "Whether the process answers",
       .answer = R"({"status": "string"})",
       .handler = [](Request& /*request*/) { return json(R"({"status": "ok"})"); }},
      {.method = "GET",
       .path = "/api/v1/openapi.json",
       .role = Role::viewer,
       .summary = "This description",
       .answer = "object",
       .handler = [](Request& /*request*/) { return json(openapi(all_routes())); }},
      {.method = "GET",
       .path = "/api/v1/jobs",
       .role = Role::viewer,
       .summary = "This replica's background work, and what of it is failing",
       .answer = R"({"jobs": [{"name": "string", "state": "string", "failures": "integer",
                     "problem": "Diagnostic|null"}]})",
       .handler = jobs},
  };
}

}  // namespace drumlin::server

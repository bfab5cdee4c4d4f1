// Routes about the service itself.
#include "present/service_json.h"
#include "server/openapi.h"

namespace drumlin::server {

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
       .handler =
           [](Request& request) {
             return json(present::to_json(request.service().supervisor.statuses()));
           }},
  };
}

}  // namespace drumlin::server

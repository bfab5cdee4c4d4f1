#include "server/failure.h"

#include <algorithm>
#include <array>

#include "present/json.h"
#include "present/json_parts.h"

namespace drumlin::server {
namespace {

struct Answer {
  /// A code, or the start of several.
  std::string_view code;
  int status = 0;
  /// Confluent's finer code, which starts with the status.
  int registry_code = 0;
};

// The first that fits counts.
constexpr auto answers = std::to_array<Answer>({
    {"access.no-token", 401},
    {"access.bad-token", 401},
    {"access.bad-signature", 401},
    {"access.", 403},
    {"request.unknown-route", 404},
    {"request.wrong-method", 405},
    {"request.too-large", 413},
    {"request.wrong-environment", 409},
    {"request.", 400},
    {"usage.", 400},
    {"syntax.", 400},
    {"state.unknown-plan", 404},
    {"state.unknown-table", 404},
    {"state.ambiguous-plan", 400},
    {"state.unavailable", 503},
    {"command.interrupted", 503},
    {"feed.unknown-feed", 404},
    {"feed.bad-body", 400},
    {"token.unknown", 404},
    {"token.", 409},
    {"plan.not-a-steward", 403},
    {"plan.needs-second-person", 403},
    {"plan.", 409},
    {"migrate.", 409},
    {"registry.unknown-subject", 404, 40401},
    {"registry.unknown-version", 404, 40402},
    {"registry.unknown-schema", 404, 40403},
    {"registry.no-level", 404, 40408},
    {"registry.incompatible", 409},
    {"registry.bad-version", 422, 42202},
    {"registry.bad-level", 422, 42203},
    {"registry.bad-subject", 422, 42208},
    {"contract.no-protobuf", 500},
    {"contract.", 422, 42201},
});

}  // namespace

Response failure(std::string_view path, const Diagnostic& problem, Retry retry) {
  const auto* found = std::ranges::find_if(
      answers, [&](const Answer& answer) { return problem.code.starts_with(answer.code); });
  const Answer answer = retry == Retry::may_help ? Answer{.status = 503}
                        : found == answers.end() ? Answer{.status = 500}
                                                 : *found;
  Response response{.status = answer.status};
  if (answer.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (answer.status == 503) response.headers.emplace_back("Retry-After", "1");
  if (!path.starts_with("/registry")) {
    response.body = present::to_json(problem);
    return response;
  }
  response.body = present::document(
      {{"error_code", answer.registry_code != 0 ? answer.registry_code : answer.status},
       {"message", problem.message},
       {"code", problem.code}});
  return response;
}

}  // namespace drumlin::server

// Routes for logging in and for tokens.
#include "base/text.h"
#include "present/json_parts.h"
#include "present/service_json.h"
#include "server/guard.h"

namespace drumlin::server {
namespace {

Response who(Request& request) {
  return json(present::document({{"name", request.caller.name},
                                 {"role", to_string(request.caller.role)},
                                 {"environment", request.service().config.environment.name}}));
}

Response log_in(Request& request) {
  app::Credentials& credentials = request.service().credentials;
  const std::string secret(trim(text_member(request.json(), "token")));
  const std::optional<std::string> login = credentials.log_in(secret);
  const auto caller = login ? credentials.of_login(*login) : std::nullopt;
  if (!caller) throw bad_token();
  request.caller = *caller;
  Response response = who(request);
  response.headers.emplace_back("Set-Cookie", login_cookie(request, *login));
  return response;
}

Response log_out(Request& request) {
  request.service().credentials.log_out(login_of(request));
  return {.body = "{}", .headers = {{"Set-Cookie", login_cookie(request, "")}}};
}

Response create(Request& request) {
  const present::Json body = request.json();
  return json(present::to_json(
      app::create_token(request.session(), text_member(body, "name"), text_member(body, "role"))));
}

Response list(Request& request) {
  return json(present::to_json(app::list_tokens(request.session())));
}

Response revoke(Request& request) {
  return json(present::to_json(app::revoke_token(request.session(), request.parameter("name"))));
}

}  // namespace

Routes access_routes() {
  const Shape tokens = R"({"tokens": ["Token"]})";
  return {
      {.method = "POST",
       .path = "/login",
       .role = std::nullopt,
       .summary = "Trade a token for a browser's cookie",
       .body = R"({"token": "string"})",
       .answer = "Caller",
       .handler = log_in},
      {.method = "POST",
       .path = "/logout",
       .role = Role::viewer,
       .summary = "End the cookie's login",
       .answer = "{}",
       .handler = log_out},
      {.method = "GET",
       .path = "/api/v1/me",
       .role = Role::viewer,
       .summary = "Who is calling",
       .answer = "Caller",
       .handler = who},
      {.method = "GET",
       .path = "/api/v1/tokens",
       .role = Role::admin,
       .summary = "The tokens, without their secrets",
       .answer = tokens,
       .handler = list},
      {.method = "POST",
       .path = "/api/v1/tokens",
       .role = Role::admin,
       .summary = "Make a token, and show its secret this once",
       .body = R"({"name": "string", "role": "string"})",
       .answer = R"({"...": "Token", "token": "string"})",
       .handler = create},
      {.method = "DELETE",
       .path = "/api/v1/tokens/{name}",
       .role = Role::admin,
       .summary = "Revoke a token, and end its logins",
       .answer = tokens,
       .handler = revoke},
  };
}

}  // namespace drumlin::server

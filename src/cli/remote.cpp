#include "cli/remote.h"

#include <fmt/format.h>

#include "app/service/access.h"
#include "base/text.h"
#include "driver/url.h"
#include "driver/web.h"
#include "present/json_parts.h"

namespace drumlin::cli {
namespace {

using present::Json;

driver::WebRequest request_for(const Context& context, const RemoteCall& call) {
  const std::string token = app::token_of_environment();
  if (token.empty()) {
    throw Error("usage.bad-arguments", "--server needs a token",
                "set DRUMLIN_TOKEN; `drumlin token create` makes one");
  }
  std::string_view server = *context.server;
  // Given none, the library would choose http, and send the token in the clear.
  if (!lower(server).starts_with("https://") && !lower(server).starts_with("http://")) {
    throw Error("usage.bad-arguments", "--server needs an address with its scheme",
                "write it like https://drumlin.example.com");
  }
  Json body = Json::object();
  if (!call.comment.empty()) body["comment"] = call.comment;
  if (call.dry_run) body["dry_run"] = true;
  if (server.ends_with('/')) server.remove_suffix(1);
  driver::WebRequest request{
      .method = call.method,
      .url = fmt::format("{}/api/v1{}{}text={}", server, call.path,
                         call.path.contains('?') ? '&' : '?', !context.json()),
      .headers = {"Authorization: Bearer " + token, "Content-Type: application/json"},
      .body = present::document(body),
      .service = "the Drumlin service",
      // A migration takes as long as it takes.
      .timeout = call.method == "GET" ? std::chrono::minutes(2) : std::chrono::minutes(0)};
  // One plan has the same id in every environment.
  if (context.options.environment) {
    request.headers.push_back("Drumlin-Environment: " + *context.options.environment);
  }
  return request;
}

std::string text_in(const Json& object, const char* name) {
  const Json value = object.value(name, Json());
  return value.is_string() ? value.get<std::string>() : "";
}

}  // namespace

std::string plan_path(const std::string& id, const std::string& action) {
  return fmt::format("/plans/{}{}{}", driver::percent_encode(trim(id)), action.empty() ? "" : "/",
                     action);
}

Exit run_remotely(const Context& context, const RemoteCall& call) {
  const driver::WebResponse response = driver::send(request_for(context, call));
  const Json answer = Json::parse(response.body, nullptr, false);
  if (answer.contains("error") && answer["error"].contains("code")) {
    const Json& error = answer["error"];
    throw Error(text_in(error, "code"), text_in(error, "message"), text_in(error, "next_step"));
  }
  if (!response.ok() || !answer.is_object() || !(context.json() || answer.contains("text"))) {
    throw Error("service.not-drumlin",
                fmt::format("the answer, with status {}, is not Drumlin's", response.status),
                "give --server the address that `drumlin serve` prints");
  }
  print(context.json() ? present::document(answer) + "\n"
                       : printable_lines(text_in(answer, "text")));
  const auto has = [&](const char* plans) { return !answer.value(plans, Json()).empty(); };
  if (has("failed")) return Exit::failed;
  return has("waiting") || has("refused") ? Exit::waiting : Exit::done;
}

}  // namespace drumlin::cli

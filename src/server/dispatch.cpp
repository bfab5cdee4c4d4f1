#include "server/dispatch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "driver/url.h"
#include "server/failure.h"
#include "server/guard.h"
#include "server/inputs.h"
#include "server/withhold.h"

namespace drumlin::server {
namespace {

using Header = std::pair<std::string_view, std::string_view>;

// A route's own header of the same name wins.
constexpr auto usual_headers = std::to_array<Header>({
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
     "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
});

std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(0, path.find('/', 1));
  path.remove_prefix(segment.size());
  return segment;
}

// The path is split before it is decoded, since a subject's name may hold a slash.
bool matches(std::string_view pattern, std::string_view path,
             std::map<std::string, std::string>& parameters) {
  parameters.clear();
  while (!pattern.empty() && !path.empty()) {
    const std::string_view wanted = take_segment(pattern);
    const std::string_view given = take_segment(path);
    if (wanted.starts_with("/{") && given.size() > 1) {
      parameters.emplace(wanted.substr(2, wanted.size() - 3),
                         driver::percent_decode(given.substr(1)));
    } else if (wanted != given) {
      return false;
    }
  }
  return pattern.empty() && (path.empty() || path == "/");
}

const Route& find_route(Request& request, std::string_view path) {
  const std::string& asked = request.incoming().method;
  const std::string method = asked == "HEAD" ? "GET" : asked;
  std::vector<std::string> others;
  for (const Route& route : all_routes()) {
    if (!matches(route.path, path, request.parameters)) continue;
    if (route.method == method) return route;
    others.push_back(route.method);
  }
  admit(request, {.method = method, .role = Role::viewer});
  if (others.empty()) {
    throw Error("request.unknown-route", "there is nothing at this path",
                "/api/v1/openapi.json lists the routes");
  }
  throw Error("request.wrong-method",
              fmt::format("this path takes {}, not {}", fmt::join(others, " or "), method));
}

void check_address(const Request& request) {
  for (const auto& [name, value] : request.parameters) {
    if (printable(value) != value) throw bad_input(fmt::format("the {} is not plain text", name));
  }
  const std::string& meant = request.header("drumlin-environment");
  const std::string& served = request.service().config.environment.name;
  if (!meant.empty() && meant != served && !request.caller.name.empty()) {
    throw Error("request.wrong-environment",
                fmt::format("this service runs the environment {}, not {}", served, meant),
                "give the other service's address, or leave --env out");
  }
}

bool wants_a_page(const Request& request, const Route* route) {
  return route != nullptr && route->method == "GET" && route->answer == "text/html" &&
         request.header("accept").contains("text/html");
}

}  // namespace

Response dispatch(const Incoming& incoming, Service& service) {
  const auto began = std::chrono::steady_clock::now();
  const std::string path = incoming.target.substr(0, incoming.target.find('?'));
  Request request(incoming, service);
  const Route* route = nullptr;
  Response response;
  app::LogLine line{.message = "request"};
  const auto fail = [&](Retry retry) {
    Diagnostic problem = app::current_problem();
    response = failure(path, problem, retry);
    if (response.status < 500) return void(line.fields.emplace_back("code", problem.code));
    line = with_problem(std::move(line), problem);
    request.discard_session();
    withhold(request, problem);
    if (request.caller.name.empty()) {
      problem = {problem.code, "the service has failed", "its log says why"};
    }
    response = failure(path, problem, retry);
  };
  try {
    require_known_host(request);
    route = &find_route(request, path);
    admit(request, *route);
    check_address(request);
    require_described_input(request, *route);
    response = route->handler(request);
  } catch (const Error& error) {
    fail(error.retry());
  } catch (const std::exception&) {
    fail(Retry::no);
  }
  if (response.status == 401 && wants_a_page(request, route)) {
    response = {.status = 303, .headers = {{"Location", "/login"}}};
  }

  for (const auto& [name, value] : usual_headers) {
    if (!std::ranges::contains(std::views::keys(response.headers), name)) {
      response.headers.emplace_back(name, value);
    }
  }
  if (incoming.method == "GET" && response.status < 400) return response;
  // The route stands for the path, which may hold a secret by mistake.
  const auto taken = std::chrono::steady_clock::now() - began;
  line.fields.insert(line.fields.begin(), {{"method", incoming.method},
                                           {"route", route == nullptr ? "none" : route->path},
                                           {"status", int64_t{response.status}},
                                           {"caller", request.caller.name},
                                           {"peer", incoming.peer},
                                           {"ms", taken / std::chrono::milliseconds(1)}});
  for (const auto& [name, value] : request.parameters) {
    if (response.status < 400) line.fields.emplace_back(name, value);
  }
  service.log(line);
  return response;
}

}  // namespace drumlin::server

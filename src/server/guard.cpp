#include "server/guard.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "driver/crypto.h"

namespace drumlin::server {
namespace {

constexpr std::string_view cookie_start = "drumlin_session=";

bool is_address(const std::string& host) {
  in6_addr address{};
  return host.starts_with('[')
             ? inet_pton(AF_INET6, host.substr(1, host.find(']') - 1).c_str(), &address) == 1
             : inet_pton(AF_INET, host.substr(0, host.find(':')).c_str(), &address) == 1;
}

// Bearer's token, or Basic's password.
std::string secret_of(std::string_view authorization) {
  const std::string scheme = lower(authorization.substr(0, authorization.find(' ')));
  const std::string_view value = trim(authorization.substr(scheme.size()));
  if (scheme == "bearer") return std::string(value);
  const std::string pair = scheme == "basic" ? driver::base64_decode(value).value_or("") : "";
  return pair.contains(':') ? pair.substr(pair.find(':') + 1) : "";
}

// Browsers say where a request comes from, and no page can change what they say. Other clients say
// nothing, and have no cookie that could be sent against their will.
bool is_cross_site(const Request& request, bool by_cookie) {
  if (const std::string& site = request.header("sec-fetch-site"); !site.empty()) {
    return site != "same-origin" && site != "none";
  }
  const std::string origin = lower(request.header("origin"));
  if (origin.empty()) return by_cookie;
  return origin != lower(own_origin(request)) &&
         !origin.ends_with("://" + lower(request.header("host")));
}

}  // namespace

void require_known_host(const Request& request) {
  const std::optional<std::vector<std::string>>& known = request.service().site.hosts;
  const std::string host = lower(request.header("host"));
  const std::string name = host.substr(0, host.find(':'));
  if (!known || name.empty() || name == "localhost" || is_address(host) ||
      std::ranges::contains(*known, name)) {
    return;
  }
  throw Error("access.unknown-host", fmt::format("this service is not called {}", printable(name)),
              "if it is, set `url` or `hosts` in [serve]");
}

Error bad_token() {
  return {"access.bad-token", "the token or login is not known, or has ended",
          "`drumlin token create` makes a token"};
}

void admit(Request& request, const Route& route) {
  const std::string& authorization = request.header("authorization");
  const std::string login = authorization.empty() ? login_of(request) : "";
  if (route.method != "GET" && is_cross_site(request, route.role && !login.empty())) {
    throw Error("access.cross-site", "the request does not come from the service's own pages",
                "send a token in the Authorization header, from outside a browser");
  }
  if (!route.role) return;

  std::optional<app::Caller> caller = route.signer ? route.signer(request) : std::nullopt;
  if (!caller && authorization.empty() && login.empty()) {
    throw Error("access.no-token", "this needs a token",
                "send `Authorization: Bearer TOKEN`, or the token as a Basic password");
  }
  app::Credentials& credentials = request.service().credentials;
  if (!caller) {
    caller = login.empty() ? credentials.of_token(secret_of(authorization))
                           : credentials.of_login(login);
  }
  if (!caller) throw bad_token();
  request.caller = std::move(*caller);
  if (request.caller.role < *route.role) {
    throw Error("access.weak-role",
                fmt::format("this needs the role {}, and {} has {}", to_string(*route.role),
                            request.caller.name, to_string(request.caller.role)),
                "ask an admin for another token");
  }
}

std::string own_origin(const Request& request) {
  const Site& site = request.service().site;
  if (!site.url.empty()) return site.url;
  return fmt::format("{}://{}", site.tls ? "https" : "http", request.header("host"));
}

std::string login_of(const Request& request) {
  for (const auto part : std::views::split(request.header("cookie"), ';')) {
    const std::string_view cookie = trim(std::string_view(part));
    if (cookie.starts_with(cookie_start)) return std::string(cookie.substr(cookie_start.size()));
  }
  return {};
}

std::string login_cookie(const Request& request, const std::string& login) {
  const std::chrono::seconds life = app::Credentials::login_time;
  const bool secure =
      own_origin(request).starts_with("https:") || request.header("origin").starts_with("https:");
  // Lax, so that a link in an alert opens a page. No GET changes anything.
  return fmt::format("{}{}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", cookie_start, login,
                     login.empty() ? 0 : life.count(), secure ? "; Secure" : "");
}

}  // namespace drumlin::server

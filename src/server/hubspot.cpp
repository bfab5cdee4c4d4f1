#include "server/hubspot.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "base/text.h"
#include "driver/crypto.h"
#include "driver/url.h"
#include "schema/feed_settings.h"
#include "server/guard.h"

namespace drumlin::server {
namespace {

constexpr std::chrono::minutes signature_life{5};
// Anyone can make the service read this much. A webhook holds at most 100 events.
constexpr size_t max_signed_bytes = size_t{8} << 20;

// HubSpot signs the URL that it was given, with these characters decoded. A proxy may have taken
// the TLS off.
std::vector<std::string> signed_urls(const Request& request) {
  std::string decoded = request.incoming().target;
  for (const char c : std::string_view(":/?@!$'()*,;")) {
    const std::string plain(1, c);
    decoded = replace_all(decoded, driver::percent_encode(plain), plain);
  }
  std::vector<std::string> urls{own_origin(request) + decoded};
  if (request.service().site.url.empty()) {
    urls.push_back("https://" + request.header("host") + decoded);
  }
  return urls;
}

Error bad_signature(std::string problem, std::string next_step) {
  return {"access.bad-signature", std::move(problem), std::move(next_step)};
}

}  // namespace

std::string hubspot_secret(const FeedSettings& feed) {
  std::string secret(trim(project::expand_variables(feed.hubspot_secret)));
  // Anyone could sign with an empty one.
  if (secret.empty()) {
    throw Error("config.bad-value",
                fmt::format("`hubspot_secret` of the feed {} is empty", feed.name),
                "give the client secret of the HubSpot app");
  }
  return secret;
}

std::optional<app::Caller> hubspot_signer(Request& request) {
  const std::string& signature = request.header("x-hubspot-signature-v3");
  const auto& feeds = request.service().config.feeds;
  const auto feed = feeds.find(request.parameter("feed"));
  if (signature.empty() || feed == feeds.end() || feed->second->hubspot_secret.empty()) {
    return std::nullopt;
  }
  const std::string& stamp = request.header("x-hubspot-request-timestamp");
  const std::chrono::milliseconds sent(whole_number(stamp, INT64_MAX / 2000).value_or(0));
  if (std::chrono::abs(system_now().time_since_epoch() - sent) > signature_life) {
    throw bad_signature("the signature's time is over 5 minutes from now", "check both clocks");
  }
  const std::string secret = hubspot_secret(*feed->second);
  const std::string& body = request.body(max_signed_bytes);
  const auto fits = [&](const std::string& url) {
    return driver::same_secret(
        signature, driver::hmac_sha256(secret, {request.incoming().method, url, body, stamp}));
  };
  if (std::ranges::none_of(signed_urls(request), fits)) {
    throw bad_signature("the signature is not this request's",
                        "check the feed's hubspot_secret, and that `url` in [serve] is the address "
                        "that HubSpot calls");
  }
  return app::Caller{"HubSpot", state::Role::producer};
}

}  // namespace drumlin::server

#include "project/alerts_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "project/policy_section.h"

namespace drumlin::project {
namespace {

// No message repeats a URL, since a webhook's is its secret.
std::string read_url(Section& section, bool required) {
  std::string url(trim(required ? section.required_text("url") : section.text("url").value_or("")));
  const std::string start = lower(url);
  if ((required || !url.empty()) && !start.starts_with("http://") &&
      !start.starts_with("https://") && !start.starts_with("${")) {
    throw section.bad_value("url", "must start with https://, http:// or a ${VARIABLE}");
  }
  return url;
}

Receiver read_receiver(Section& section) {
  using enum Receiver::Type;
  const std::string type = lower(section.required_text("type"));
  Receiver receiver{.type = static_cast<Receiver::Type>(
                        section.choice("type", type, {"slack", "pagerduty", "webhook"})),
                    .name = section.text("name").value_or(type)};
  receiver.url = read_url(section, receiver.type != pagerduty);
  if (receiver.type == pagerduty) receiver.routing_key = section.required_text("routing_key");
  if (receiver.type == webhook) {
    section.section("headers", [&](Section& headers) {
      for (const std::string& key : headers.keys()) {
        receiver.headers[key] = headers.required_text(key);
      }
    });
  }
  const std::string level =
      section.text("level").value_or(receiver.type == pagerduty ? "page" : "notify");
  receiver.pages_only = section.choice("level", level, {"notify", "page"}) == 1;
  return receiver;
}

}  // namespace

void read_alerts(Section& section, const std::string& environment,
                 std::span<const std::string> environments, AlertSettings& settings) {
  settings.max_diffs_per_day =
      section.count("max_diffs_per_day").value_or(settings.max_diffs_per_day);
  section.sections("receiver", [&](Section& each) {
    Receiver receiver = read_receiver(each);
    if (!plan::matches(read_environment_pattern(each, environments), environment)) return;
    if (std::ranges::contains(settings.receivers, receiver.name, &Receiver::name)) {
      throw each.bad_value("name", fmt::format("is '{}' for two receivers", receiver.name),
                           "give each a name of its own");
    }
    settings.receivers.push_back(std::move(receiver));
  });
}

}  // namespace drumlin::project

#include "notify/receivers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.h"
#include "driver/web.h"
#include "project/config.h"

namespace drumlin::notify {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view pagerduty_url = "https://events.pagerduty.com/v2/enqueue";
// The services' own limits, in characters.
constexpr size_t max_pagerduty_summary = 1024;
constexpr size_t max_slack_text = 3000;

std::string cut(const std::string& text, size_t characters) {
  if (count_characters(text) <= characters) return text;
  return std::string(first_characters(text, characters - 3)) + "...";
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string headline(const Message& message) {
  return fmt::format("[{}] {}{}", message.environment, message.resolves ? "Resolved: " : "",
                     message.alert.summary);
}

// Slack reads <...> as a link or a mention, even where it reads no other markup.
std::string slack_escaped(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

Json slack_section(const char* type, const std::string& text) {
  return {{"type", "section"}, {"text", {{"type", type}, {"text", cut(text, max_slack_text)}}}};
}

Json for_slack(const Message& message) {
  const state::Alert& alert = message.alert;
  const std::string_view sign = message.resolves ? "✅" : alert.pages ? "🚨" : "⚠️";
  const std::string title = fmt::format("{} {}", sign, slack_escaped(headline(message)));
  Json blocks = Json::array({slack_section("plain_text", title)});
  if (!message.resolves && !alert.details.empty()) {
    blocks.push_back(
        slack_section("plain_text", slack_escaped(fmt::to_string(fmt::join(alert.details, "\n")))));
  }
  if (!message.link.empty()) {
    blocks.push_back(
        slack_section("mrkdwn", fmt::format("<{}|Open in Drumlin>", slack_escaped(message.link))));
  }
  return {{"text", cut(title, max_slack_text)}, {"mrkdwn", false}, {"blocks", std::move(blocks)}};
}

Json for_pagerduty(const Message& message, std::string_view routing_key) {
  const state::Alert& alert = message.alert;
  Json event{{"routing_key", routing_key},
             {"event_action", message.resolves ? "resolve" : "trigger"},
             {"dedup_key", "drumlin-" + alert.id}};
  if (message.resolves) return event;
  Json& payload = event["payload"] = {
      {"summary", cut(headline(message), max_pagerduty_summary)},
      {"source", "drumlin " + message.environment},
      {"severity", alert.pages ? "critical" : "warning"},
      {"timestamp", format_instant(alert.raised_at)},
      {"group", message.environment},
      {"class", alert.kind},
      {"custom_details", {{"details", alert.details}, {"plan", or_null(alert.plan_id)}}}};
  const std::string& component = alert.table.empty() ? alert.feed : alert.table;
  if (!component.empty()) payload["component"] = component;
  event["client"] = "Drumlin";
  if (!message.link.empty()) {
    event["links"] = Json::array({{{"href", message.link}, {"text", "Open in Drumlin"}}});
  }
  return event;
}

Json for_webhook(const Message& message) {
  state::Alert then = message.alert;
  if (!message.resolves) then.resolved_at.reset();
  Json json = alert_json(then);
  json["environment"] = message.environment;
  json["link"] = or_null(message.link);
  return json;
}

// A secret that was read from a file often ends in a line break.
std::string filled(std::string_view setting) {
  return std::string(trim(project::expand_variables(setting)));
}

Json body_for(const project::Receiver& receiver, const Message& message) {
  using enum project::Receiver::Type;
  switch (receiver.type) {
    case slack: return for_slack(message);
    case pagerduty: return for_pagerduty(message, filled(receiver.routing_key));
    case webhook: return for_webhook(message);
  }
  std::unreachable();
}

}  // namespace

Json alert_json(const state::Alert& alert) {
  return {{"id", alert.id},
          {"status", alert.resolved_at ? "resolved" : "firing"},
          {"level", alert.pages ? "page" : "notify"},
          {"kind", alert.kind},
          {"summary", alert.summary},
          {"details", alert.details},
          {"table", or_null(alert.table)},
          {"plan", or_null(alert.plan_id)},
          {"feed", or_null(alert.feed)},
          {"raised_at", format_instant(alert.raised_at)},
          {"resolved_at", or_null(alert.resolved_at.transform(format_instant).value_or(""))}};
}

Attempt post(const project::Receiver& receiver, const Message& message,
             std::chrono::milliseconds timeout) {
  try {
    driver::WebRequest request{
        .method = "POST",
        .url = filled(receiver.url.empty() ? pagerduty_url : receiver.url),
        .headers = {"Content-Type: application/json"},
        .body = body_for(receiver, message).dump(-1, ' ', false, Json::error_handler_t::replace),
        .service = receiver.name,
        .timeout = timeout};
    for (const auto& [name, value] : receiver.headers) {
      request.headers.push_back(fmt::format("{}: {}", name, filled(value)));
    }
    const driver::WebResponse response = driver::send(request);
    if (response.ok()) return {};
    return {fmt::format("{} answered with status {}", receiver.name, response.status),
            response.status == 400 || response.status == 413 || response.status == 422};
  } catch (const Error& error) {
    return {error.what()};
  }
}

}  // namespace drumlin::notify

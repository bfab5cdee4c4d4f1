#include "server/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "present/json_parts.h"

namespace drumlin::server {
namespace {

using present::Json;

constexpr size_t max_name_characters = 60;

void require_among(const std::string& name, const std::vector<std::string>& known,
                   std::string_view part) {
  if (std::ranges::contains(known, name)) return;
  throw bad_input(
      fmt::format("the {} has '{}', but this route takes {} there", part,
                  first_characters(printable(name), max_name_characters),
                  known.empty() ? "nothing" : fmt::format("only {}", fmt::join(known, ", "))));
}

}  // namespace

void require_described_input(Request& request, const Route& route) {
  if (!route.path.starts_with("/api/v1/") || route.body == "*/*") return;
  const std::vector<std::string> parameters(
      std::from_range, std::views::transform(route.query, &QueryParameter::name));
  for (const std::string& name : std::views::keys(request.incoming().query)) {
    require_among(name, parameters, "query");
  }
  if (route.method == "GET") return;

  const Json shape = route.body.empty() ? Json::object() : Json::parse(route.body);
  std::vector<std::string> members;
  for (const auto& member : shape.items()) {
    members.push_back(member.key().substr(0, member.key().find('?')));
  }
  const Json body = request.json();
  for (const auto& member : body.items()) require_among(member.key(), members, "body");
}

}  // namespace drumlin::server

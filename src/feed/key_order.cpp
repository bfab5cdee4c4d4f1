#include "feed/key_order.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <vector>

#include "contract/json.h"

namespace drumlin::feed {

using contract::Json;
using contract::json_string;

std::string KeyOrder::detail() const {
  if (fields.empty() && last == latest && (present ? whole : removed) == latest) return {};
  std::map<std::string_view, std::vector<std::string>> by_position;
  for (const auto& [name, position] : fields) by_position[position].push_back(json_string(name));
  std::vector<std::string> groups;
  groups.reserve(by_position.size());
  for (const auto& [position, names] : by_position) {
    groups.push_back(fmt::format("{}:[{}]", json_string(position), fmt::join(names, ",")));
  }
  return fmt::format(R"({{"last":{},"whole":{},"removed":{},"fields":{{{}}}}})", json_string(last),
                     json_string(whole), json_string(removed), fmt::join(groups, ","));
}

KeyOrder KeyOrder::from(std::string latest, bool present, std::string_view detail) {
  KeyOrder order{.latest = std::move(latest), .present = present};
  if (detail.empty()) {
    order.last = (present ? order.whole : order.removed) = order.latest;
    return order;
  }
  const Json json = Json::parse(detail);
  order.last = json["last"].text();
  order.whole = json["whole"].text();
  order.removed = json["removed"].text();
  for (const Json& group : json["fields"].items()) {
    for (const Json& name : group.items()) order.fields[name.text()] = group.key();
  }
  return order;
}

}  // namespace drumlin::feed

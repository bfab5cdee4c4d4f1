#include "app/feed/key_memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/digest.h"

namespace drumlin::app {
namespace {

// A delete, or a change that gives every field, needs to hear only of what is later than itself.
std::vector<load::KeyRow> wanted_keys(const feed::Routing& routing) {
  std::vector<std::optional<std::string_view>> since(routing.keys().size());
  for (const auto& [record, key] : routing.changes()) {
    const feed::Event& event = routing.records().event_of(record);
    const bool decides = event.whole || event.operation == feed::Operation::remove;
    const std::string_view position = decides ? event.order : "";
    since[key] = std::min(since[key].value_or(position), position);
  }
  std::vector<load::KeyRow> wanted;
  wanted.reserve(since.size() + 1);
  for (const auto& [key, position] : std::views::zip(routing.keys(), since))
    wanted.push_back({key, std::string(*position)});
  return wanted;
}

// Changes may share a position, so their values count too.
std::string mark_of(const feed::Routing& routing, const feed::KeyedRecord& change) {
  const feed::Records& records = routing.records();
  const feed::Event& event = records.event_of(change.record);
  std::string text = fmt::format("{} {}", event.order, std::to_underlying(event.operation));
  for (const feed::Entry& entry : records.entries_of(change.record)) {
    fmt::format_to(std::back_inserter(text), "\n{} {} {} {}", records.fields[entry.field],
                   static_cast<int>(entry.kind), static_cast<uint32_t>(entry.size),
                   entry.value().text);
  }
  return routing.keys()[change.key] + load::change_mark + digest(text).substr(0, 16);
}

}  // namespace

std::vector<load::KeyRow> recall_keys(load::KeyTable& table, feed::Routing& routing,
                                      bool versions) {
  const size_t keys = routing.keys().size();
  const size_t changes = routing.changes().size();
  std::vector<load::KeyRow> wanted = wanted_keys(routing);
  feed::Recollection earlier;
  // Keys by their number, and marks by that of their first change.
  std::unordered_map<std::string, size_t> number_of;
  if (versions) earlier.seen.resize(changes);
  for (size_t at = 0; versions && at < changes; ++at) {
    const feed::KeyedRecord& change = routing.changes()[at];
    const std::string_view position = routing.records().event_of(change.record).order;
    if (position.empty()) continue;
    const auto [mark, added] = number_of.emplace(mark_of(routing, change), at);
    if (added) wanted.push_back({mark->first, std::string(position)});
    earlier.seen[at] = !added;
  }
  wanted.push_back({std::string(load::every_key)});
  std::vector<load::KeyRow> found = table.find(wanted);
  wanted.pop_back();

  if (!found.empty()) {
    for (const auto& [key, text] : std::views::enumerate(routing.keys())) number_of[text] = key;
    earlier.orders.resize(keys);
  }
  for (load::KeyRow& row : found) {
    if (row.key == load::every_key) {
      earlier.floor = std::move(row.position);
    } else if (row.key.ends_with(']')) {
      earlier.orders[number_of.at(row.key)] =
          feed::KeyOrder::from(std::move(row.position), row.present, row.detail);
    } else {
      earlier.seen[number_of.at(row.key)] = true;
    }
  }
  if (!found.empty() || std::ranges::contains(earlier.seen, true))
    routing.recall(std::move(earlier));

  for (auto&& [row, order] : std::views::zip(wanted, routing.sequence()->orders())) {
    row.position = order.latest;
    row.present = order.present;
    row.detail = order.detail();
  }
  std::erase_if(wanted, [](const load::KeyRow& row) { return row.position.empty(); });
  return wanted;
}

}  // namespace drumlin::app

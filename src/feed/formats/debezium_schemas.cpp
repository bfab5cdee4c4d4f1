#include "feed/formats/debezium_schemas.h"

#include <algorithm>
#include <array>
#include <utility>

namespace drumlin::feed {

std::string_view flattened_member(std::string_view field) {
  constexpr auto members = std::to_array<std::string_view>(
      {"op",         "deleted",        "ts_ms",      "ts_us",    "ts_ns",
       "version",    "connector",      "name",       "snapshot", "db",
       "schema",     "table",          "collection", "lsn",      "sequence",
       "txId",       "xmin",           "file",       "pos",      "row",
       "gtid",       "server_id",      "thread",     "query",    "ord",
       "scn",        "commit_scn",     "rs_id",      "ssn",      "commit_lsn",
       "change_lsn", "event_serial_no"});
  constexpr std::string_view of_source = "__source_";
  if (!field.starts_with("__")) return {};
  if (field.starts_with(of_source)) return field.substr(of_source.size());
  field.remove_prefix(2);
  return std::ranges::contains(members, field) || field.starts_with("transaction_") ? field : "";
}

template <class Map, class Key, class Make>
Map::mapped_type DebeziumSchemas::cached(Map& map, const Key& key, const Make& make) {
  constexpr size_t most = 4096;
  const std::scoped_lock lock(mutex_);
  if (const auto found = map.find(key); found != map.end()) return found->second;
  if (map.size() == most) map.clear();
  return map.emplace(key, make()).first->second;
}

DebeziumSchemas::Row DebeziumSchemas::of_block(std::string_view json) {
  return cached(blocks_, json, [&] {
    return std::make_shared<const ConnectRow>(ConnectRow::from(contract::Json::parse(json)));
  });
}

DebeziumSchemas::Row DebeziumSchemas::of_source(const DeclaredPtr& declared) {
  return cached(sources_, declared, [&] {
    return std::make_shared<const ConnectRow>(ConnectRow::from(declared->fields));
  });
}

DeclaredPtr DebeziumSchemas::declare(const Row& row, std::string stream,
                                     std::vector<std::string> key) {
  return cached(declared_, std::tuple(row, stream, key), [&] {
    Declared declared{.stream = std::move(stream), .key = std::move(key)};
    if (row) declared.fields = row->fields;
    if (row && !row->enveloped) {
      std::erase_if(declared.fields, [](const contract::DeclaredField& field) {
        return !flattened_member(field.name).empty();
      });
    }
    return std::make_shared<const Declared>(std::move(declared));
  });
}

}  // namespace drumlin::feed

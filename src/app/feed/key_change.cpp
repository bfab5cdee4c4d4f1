#include "app/feed/key_change.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <set>
#include <vector>

#include "feed/extra.h"
#include "feed/json_lines.h"
#include "feed/record_key.h"
#include "load/feed/stage.h"

namespace drumlin::app {
namespace {

bool is_plain_text(const feed::Destination& to) {
  return to.column.type.kind == TypeKind::text && to.rules.text_use != TextUse::json;
}

// Only these can be too large to send.
bool can_be_large(const Type& type) {
  return type.kind == TypeKind::text || type.kind == TypeKind::json ||
         type.kind == TypeKind::decimal;
}

std::optional<Row> stored_row(Warehouse& warehouse, const feed::Target& target,
                              const std::string& key,
                              std::span<const feed::Destination* const> columns,
                              const std::string& only) {
  Batch keys = feed::key_batch(target, {&key, 1});
  const std::vector<std::string> key_columns = keys.column_names();
  std::vector<std::string> items{"1"};
  for (const feed::Destination* from : columns)
    items.push_back("t." + warehouse.dialect().quote(from->column.name));
  load::Stage stage(warehouse, *target.table, keys, 0);
  std::vector<Row> rows;
  const auto read = [&] {
    stage.fill();
    rows = warehouse.query(fmt::format("SELECT {} FROM {} WHERE {}", fmt::join(items, ", "),
                                       stage.joined_on(key_columns), only));
  };
  stage.run(read, [] {});
  if (rows.empty()) return std::nullopt;
  return Row(rows.front().begin() + 1, rows.front().end());
}

}  // namespace

std::optional<feed::Records> with_former_values(Warehouse& warehouse, const feed::Routing& routing,
                                                const feed::Record& creation,
                                                const std::string& former_key,
                                                const std::string& only, std::string& text) {
  const feed::Target& target = *routing.target();
  const feed::Records& records = routing.records();
  std::set<std::string> given;
  text = "{";
  const auto add = [&](const std::string& field, Value value) {
    if (!given.insert(field).second) return;
    append_json(text, {ValueKind::text, field});
    text += ':';
    append_json(text, value);
    text += ',';
  };
  for (const feed::Entry& entry : records.entries_of(creation)) {
    if (!entry.repeated) add(records.fields[entry.field], entry.value());
  }

  std::vector<const feed::Destination*> columns;
  for (const feed::Destination& to : target.destinations) {
    if (to.field && !given.contains(*to.field) && can_be_large(to.column.type))
      columns.push_back(&to);
  }
  if (target.extra) columns.push_back(&*target.extra);
  std::optional<Row> row = stored_row(warehouse, target, former_key, columns, only);
  if (!row) return std::nullopt;
  for (auto&& [from, cell] : std::views::zip(columns, *row)) {
    if (!cell) continue;
    if (from->field) {
      add(*from->field, {is_plain_text(*from) ? ValueKind::text : ValueKind::nested, *cell});
      continue;
    }
    const feed::Records parked = feed::decode_extras({&*cell, 1});
    for (const feed::Entry& entry : parked.entries) add(parked.fields[entry.field], entry.value());
  }
  text.back() = '}';

  feed::Records moved = feed::decode_json_objects({&text, 1});
  if (moved.records.empty()) return std::nullopt;
  moved.events = {records.event_of(creation)};
  feed::Record& record = moved.records.front();
  record.event = 0;
  record.raw = creation.raw;
  record.line = creation.line;
  return moved;
}

}  // namespace drumlin::app

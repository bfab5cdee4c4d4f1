#include "feed/record_key.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "batch/number.h"
#include "contract/json.h"
#include "contract/json_writer.h"

namespace drumlin::feed {
namespace {

using contract::Json;

void write_cell(std::string& out, const BatchColumn& column, size_t row) {
  contract::JsonWriter writer(out);
  const Type& type = column.type();
  std::string number;
  switch (column.layout()) {
    case Layout::boolean: return writer.boolean(column.boolean(row));
    case Layout::integer: return writer.integer(column.integer(row));
    case Layout::decimal:
      contract::JsonWriter(number).decimal(column.decimal(row), type.scale);
      return writer.raw(Number(number).plain());
    case Layout::floating: return writer.floating(column.floating(row) + 0.0);  // -0 becomes 0.
    case Layout::date: writer.date(column.integer(row) / 86'400'000); return;
    case Layout::time: writer.time(column.integer(row), 6); return;
    case Layout::timestamp:
      writer.timestamp(column.integer(row), type.scale > 6 ? 9 : 6, type.zoned);
      return;
    case Layout::text:
      return type.is_number() ? writer.raw(column.text(row)) : writer.text(column.text(row));
  }
}

bool store_key(std::span<BatchColumn> cells, size_t row, const Json& key) {
  const auto fits = [&](BatchColumn& cell, const Json& part) {
    const ValueKind kind = part.is_text()                       ? ValueKind::text
                           : part.kind() == Json::Kind::boolean ? ValueKind::boolean
                                                                : ValueKind::number;
    return store(cell, row, {kind, part.text()}, {.text_use = TextUse::any}) == Misfit::none;
  };
  return std::ranges::equal(cells, key.items(), fits);
}

}  // namespace

std::string record_key(std::span<const BatchColumn> cells, size_t row) {
  std::string key = "[";
  for (const BatchColumn& cell : cells) {
    write_cell(key, cell, row);
    key += ',';
  }
  key.back() = ']';
  return key;
}

std::optional<std::string> record_key(const Target& target, std::span<const Value> values) {
  std::vector<BatchColumn> cells = key_columns(target, 1);
  for (auto&& [cell, field, value] : std::views::zip(cells, target.key, values)) {
    if (store(cell, 0, value, target.destinations[target.by_field.at(field)].rules) != Misfit::none)
      return std::nullopt;
  }
  return record_key(cells, 0);
}

std::vector<BatchColumn> key_columns(const Target& target, size_t rows) {
  std::vector<BatchColumn> cells;
  cells.reserve(target.key.size());
  for (const std::string& field : target.key) {
    const Column& column = target.destinations[target.by_field.at(field)].column;
    cells.emplace_back(column.name, column.type, column.nullable, rows);
  }
  return cells;
}

Batch key_batch(const Target& target, std::span<const std::string> keys) {
  std::vector<Json> fitting;
  for (const std::string& text : keys) {
    Json key = Json::parse(text);
    std::vector<BatchColumn> trial = key_columns(target, 1);
    if (store_key(trial, 0, key)) fitting.push_back(std::move(key));
  }
  std::vector<BatchColumn> cells = key_columns(target, fitting.size());
  for (const auto& [row, key] : std::views::enumerate(fitting)) store_key(cells, row, key);
  Batch batch(fitting.size());
  for (BatchColumn& cell : cells) batch.put(std::move(cell));
  return batch;
}

}  // namespace drumlin::feed

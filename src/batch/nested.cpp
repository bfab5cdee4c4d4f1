#include "batch/nested.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/text.h"

namespace drumlin {
namespace {

namespace json = simdjson::ondemand;

struct Item {
  std::string key;
  ValueKind kind = ValueKind::null;
  std::string text;

  Value value() const { return {kind, text}; }
};

Item item_of(std::string key, json::value source) {
  const json::json_type type = source.type();
  if (type == json::json_type::string) {
    return {std::move(key), ValueKind::text, std::string(source.get_string().value())};
  }
  const std::string_view text = trim(source.raw_json().value());
  const ValueKind kind = type == json::json_type::number    ? ValueKind::number
                         : type == json::json_type::boolean ? ValueKind::boolean
                         : type == json::json_type::null    ? ValueKind::null
                                                            : ValueKind::nested;
  return {std::move(key), kind, std::string(text)};
}

// The JSON is known to be valid.
std::vector<Item> items_of(std::string_view text) {
  thread_local json::parser parser;
  const simdjson::padded_string padded(text);
  json::document document = parser.iterate(padded);
  std::vector<Item> items;
  if (text.starts_with('[')) {
    for (auto element : document.get_array()) items.push_back(item_of({}, element.value()));
    return items;
  }
  for (auto member : document.get_object()) {
    std::string key(member.unescaped_key().value());
    items.push_back(item_of(std::move(key), member.value().value()));
  }
  return items;
}

// A value for each of the type's fields in turn, row after row. None if the items are not its.
std::optional<std::vector<Value>> arrange(const Type& type, const std::vector<Item>& items) {
  std::vector<Value> values(type.kind == TypeKind::structure ? type.fields.size() : 0);
  std::set<std::string_view> keys;
  for (const Item& item : items) {
    if (type.kind != TypeKind::array && !keys.insert(item.key).second) return std::nullopt;
    if (type.kind == TypeKind::structure) {
      const auto field = std::ranges::find(type.fields, item.key, &Field::name);
      if (field == type.fields.end()) return std::nullopt;
      values[field - type.fields.begin()] = item.value();
      continue;
    }
    if (type.kind == TypeKind::map) values.push_back({ValueKind::text, item.key});
    values.push_back(item.value());
  }
  return values;
}

std::vector<BatchColumn> member_columns(const Type& type, size_t rows) {
  std::vector<BatchColumn> columns;
  columns.reserve(type.fields.size());
  for (const Field& field : type.fields) {
    columns.emplace_back(field.name, field.type, field.nullable, rows);
  }
  return columns;
}

Misfit store_each(std::vector<BatchColumn>& columns, size_t first_row,
                  std::span<const Value> values, const ValueRules& rules) {
  for (size_t at = 0; at < values.size(); ++at) {
    const Misfit misfit =
        store(columns[at % columns.size()], first_row + (at / columns.size()), values[at], rules);
    if (misfit != Misfit::none) return misfit;
  }
  return Misfit::none;
}

bool is_plain_member(const Field& field) {
  using enum TypeKind;
  const Type& type = field.type;
  if (type.spelling.starts_with("SimpleAggregateFunction")) return false;
  if (type.is_nested()) return can_unfold(type);
  return type.is_number() ||
         std::ranges::contains(std::array{boolean, text, date, timestamp, uuid}, type.kind);
}

}  // namespace

bool can_unfold(const Type& type) {
  if (!type.is_nested() || type.fields.empty() || !type.spelling.empty()) return false;
  if (type.kind == TypeKind::map && type.fields.front().type.kind != TypeKind::text) return false;
  return std::ranges::all_of(type.fields, is_plain_member);
}

Misfit check_nested(const Type& type, std::string_view json, const ValueRules& rules) {
  if (!can_unfold(type) || json.starts_with('[') != (type.kind == TypeKind::array)) {
    return Misfit::kind;
  }
  const std::vector<Item> items = items_of(json);
  if (type.length && std::ssize(items) != *type.length) return Misfit::kind;
  const std::optional<std::vector<Value>> values = arrange(type, items);
  if (!values) return Misfit::kind;
  std::vector<BatchColumn> columns = member_columns(type, values->size() / type.fields.size());
  // No wider column can be asked for on a member's behalf, so the cause is not passed on.
  const ValueRules inner{.text_holds_nul = rules.text_holds_nul};
  return store_each(columns, 0, *values, inner) == Misfit::none ? Misfit::none : Misfit::kind;
}

Unfolded unfold(const BatchColumn& column) {
  const Type& type = column.type();
  const bool is_structure = type.kind == TypeKind::structure;
  Unfolded result{.offsets = {0}};
  std::vector<std::vector<Item>> rows(column.rows());
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!column.is_null(row)) rows[row] = items_of(column.text(row));
    const size_t count = is_structure ? 1 : rows[row].size();
    result.offsets.push_back(result.offsets.back() + static_cast<int32_t>(count));
  }
  result.members = member_columns(type, result.offsets.back());
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto values = column.is_null(row) ? std::nullopt : arrange(type, rows[row]);
    if (values) store_each(result.members, result.offsets[row], *values, {});
  }
  for (BatchColumn& member : result.members) {
    // Putting a column in a batch is what finishes it.
    Batch batch(member.rows());
    batch.put(std::move(member));
    member = batch.columns().front();
  }
  return result;
}

}  // namespace drumlin

#include "feed/formats/debezium_types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <ranges>
#include <utility>

#include "base/base64.h"
#include "batch/moment.h"
#include "contract/json_writer.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {
namespace {

using contract::Json;
using Kind = ConnectEncoding::Kind;

struct Logical {
  std::string_view name;
  Kind kind;
  TypeKind type;
  int scale = 0;
  bool zoned = false;
};

constexpr auto logicals = std::to_array<Logical>({
    {"org.apache.kafka.connect.data.Decimal", Kind::decimal, TypeKind::decimal},
    {"org.apache.kafka.connect.data.Date", Kind::date, TypeKind::date},
    {"org.apache.kafka.connect.data.Time", Kind::time, TypeKind::time, 3},
    {"org.apache.kafka.connect.data.Timestamp", Kind::timestamp, TypeKind::timestamp, 3},
    {"io.debezium.data.VariableScaleDecimal", Kind::variable_decimal, TypeKind::decimal},
    {"io.debezium.data.Json", Kind::json_text, TypeKind::json},
    {"io.debezium.data.Uuid", Kind::plain, TypeKind::uuid},
    {"io.debezium.time.Date", Kind::date, TypeKind::date},
    {"io.debezium.time.Time", Kind::time, TypeKind::time, 3},
    {"io.debezium.time.MicroTime", Kind::time, TypeKind::time, 6},
    {"io.debezium.time.NanoTime", Kind::time, TypeKind::time, 9},
    {"io.debezium.time.Timestamp", Kind::timestamp, TypeKind::timestamp, 3},
    {"io.debezium.time.MicroTimestamp", Kind::timestamp, TypeKind::timestamp, 6},
    {"io.debezium.time.NanoTimestamp", Kind::timestamp, TypeKind::timestamp, 9},
    {"io.debezium.time.ZonedTimestamp", Kind::plain, TypeKind::timestamp, 6, true},
    {"io.debezium.time.IsoDate", Kind::zone_letter, TypeKind::date},
    {"io.debezium.time.IsoTime", Kind::zone_letter, TypeKind::time, 6},
    {"io.debezium.time.IsoTimestamp", Kind::zone_letter, TypeKind::timestamp, 6},
});

// Postgres's infinities reach Debezium as numbers beyond any that its dates and timestamps give.
// Which ones depends on the release, and some releases let the last date wrap around.
std::string_view infinity_of(int64_t ticks, bool is_date) {
  constexpr int64_t last_date = 2'145'042'905;
  constexpr int64_t wrapped_date = -2'147'472'692;
  constexpr int64_t last_timestamp = 9'223'372'036'825'200'000;
  const int64_t limit = is_date ? last_date + 1 : last_timestamp;
  if (ticks >= limit || (is_date && ticks == wrapped_date)) return "infinity";
  return ticks <= -limit ? "-infinity" : "";
}

const Logical* logical_of(const Json& node) {
  const auto* found = std::ranges::find(logicals, node["name"].text(), &Logical::name);
  return found == logicals.end() ? nullptr : found;
}

int parameter(const Json& node, std::string_view name) {
  return static_cast<int>(std::clamp<int64_t>(node["parameters"][name].integer().value_or(0),
                                              -contract::max_digits, contract::max_digits));
}

Type type_of(const Json& node) {
  if (const Logical* logical = logical_of(node)) {
    const int precision = parameter(node, "connect.decimal.precision");
    const int scale = parameter(node, "scale");
    if (logical->kind != Kind::decimal || precision <= 0)
      return {.kind = logical->type, .scale = logical->scale, .zoned = logical->zoned};
    return scale < 0 ? Type::decimal(precision - scale, 0)
                     : Type::decimal(std::max(precision, scale), scale);
  }
  const std::string& type = node["type"].text();
  for (const int bits : {8, 16, 32, 64}) {
    if (type == fmt::format("int{}", bits)) return Type::integer(bits);
  }
  if (type == "float" || type == "float32") return Type::floating(32);
  if (type == "double" || type == "float64") return Type::floating(64);
  if (type == "boolean") return Type::boolean();
  if (type == "bytes") return Type::of(TypeKind::binary);
  return type == "string" ? Type::text() : Type::json();
}

const Json& element_of(const Json& node) { return node[node["items"] ? "items" : "values"]; }

contract::DeclaredFields fields_of(const Json& node) {
  if (logical_of(node) != nullptr) return {};
  if (const Json& element = element_of(node)) return fields_of(element);
  contract::DeclaredFields fields;
  for (const Json& field : node["fields"].items()) {
    fields.push_back({.name = field["field"].text(),
                      .type = type_of(field),
                      .nullable = !field["optional"].is(false),
                      .members = fields_of(field)});
  }
  return fields;
}

ConnectEncoding encoding_of(const Json& node) {
  ConnectEncoding encoding{.name = node["field"].text()};
  if (const Logical* logical = logical_of(node)) {
    encoding.kind = logical->kind;
    encoding.scale = logical->kind == Kind::decimal ? parameter(node, "scale") : logical->scale;
    return encoding;
  }
  // A map whose keys are not text is a list of pairs, which is left as it is.
  if (node["keys"] && node["keys"]["type"].text() != "string") return encoding;
  const Json& element = element_of(node);
  for (const Json& inner : element ? std::span(&element, 1) : node["fields"].items()) {
    ConnectEncoding within = encoding_of(inner);
    if (within.kind != Kind::plain) encoding.inner.push_back(std::move(within));
  }
  if (!encoding.inner.empty()) encoding.kind = element ? Kind::collection : Kind::record;
  return encoding;
}

// MySQL's TIME is a length of time, and Postgres has 24:00:00.
std::string hours_text(int64_t ticks, int scale) {
  const auto unit = static_cast<uint64_t>(ticks_per_unit(scale, 0));
  const uint64_t size = ticks < 0 ? 0 - static_cast<uint64_t>(ticks) : static_cast<uint64_t>(ticks);
  const uint64_t seconds = size / unit;
  return fmt::format("{}{:02}:{:02}:{:02}{}", ticks < 0 ? "-" : "", seconds / 3600,
                     seconds / 60 % 60, seconds % 60,
                     size % unit == 0 ? "" : fmt::format(".{:0{}}", size % unit, scale));
}

}  // namespace

const ConnectEncoding* ConnectEncoding::member(std::string_view member_name) const {
  const auto found = std::ranges::find(inner, member_name, &ConnectEncoding::name);
  return found == inner.end() ? nullptr : &*found;
}

ConnectRow ConnectRow::from(const Json& schema) {
  const std::span<const Json> fields = schema["fields"].items();
  const auto named = [&](std::string_view name) {
    return std::ranges::find(fields, name, [](const Json& field) { return field["field"].text(); });
  };
  const auto after = named("after");
  const bool enveloped =
      after != fields.end() && named("op") != fields.end() && (*after)["fields"].is_array();
  const Json& row = enveloped ? *after : schema;
  return {fields_of(row), encoding_of(row), enveloped};
}

// Its decoder leaves as a number only a time that has no text.
ConnectRow ConnectRow::from(const contract::DeclaredFields& declared) {
  using contract::DeclaredField;
  const auto after = std::ranges::find(declared, "after", &DeclaredField::name);
  const bool enveloped = after != declared.end() && !after->members.empty() &&
                         std::ranges::contains(declared, "op", &DeclaredField::name);
  ConnectRow row{.fields = enveloped ? after->members : declared, .enveloped = enveloped};
  for (const DeclaredField& field : row.fields) {
    for (const auto& [type, kind] : {std::pair(TypeKind::date, Kind::date),
                                     {TypeKind::time, Kind::time},
                                     {TypeKind::timestamp, Kind::timestamp}}) {
      if (field.type.kind == type)
        row.encoding.inner.push_back({field.name, kind, field.type.scale});
    }
  }
  return row;
}

std::string_view ConnectValues::keep(std::string_view text) {
  constexpr size_t block_bytes = size_t{64} << 10;
  if (block_ == nullptr || block_->size() + text.size() + text_padding > block_->capacity()) {
    block_ = &out_.records().unescaped.emplace_back();
    block_->reserve(std::max(block_bytes, text.size() + text_padding));
  }
  block_->append(text);
  return std::string_view(*block_).substr(block_->size() - text.size());
}

Value ConnectValues::read(const ConnectEncoding& encoding, const Value& value) {
  switch (encoding.kind) {
    case Kind::plain: return value;
    case Kind::decimal: return decimal(value, encoding.scale, value);
    case Kind::variable_decimal: {
      const JsonObject parts = splitter_.members(value);
      const std::optional<int64_t> scale = parts.integer("scale");
      return scale ? decimal(parts["value"], *scale, value) : value;
    }
    case Kind::date:
    case Kind::time:
    case Kind::timestamp: return moment(encoding, value);
    case Kind::zone_letter:
      if (value.kind != ValueKind::text || !value.text.ends_with('Z')) return value;
      return {ValueKind::text, value.text.substr(0, value.text.size() - 1)};
    case Kind::json_text: return json(value);
    case Kind::record:
    case Kind::collection: return nested(encoding, value);
  }
  std::unreachable();
}

Value ConnectValues::decimal(const Value& unscaled, int64_t scale, const Value& otherwise) {
  if (unscaled.kind != ValueKind::text) return otherwise;
  const std::optional<std::string> bytes = from_base64(unscaled.text);
  if (!bytes || bytes->empty()) return otherwise;
  scratch_.clear();
  contract::JsonWriter(scratch_).decimal(*bytes, scale);
  return {ValueKind::number, keep(scratch_)};
}

Value ConnectValues::moment(const ConnectEncoding& encoding, const Value& value) {
  int64_t ticks = 0;
  if (value.kind != ValueKind::number) return value;
  const auto [end, error] = std::from_chars(value.text.begin(), value.text.end(), ticks);
  if (error != std::errc() || end != value.text.end()) return value;

  const bool is_date = encoding.kind == Kind::date;
  if (const std::string_view word = infinity_of(ticks, is_date); !word.empty())
    return {ValueKind::text, word};
  scratch_.clear();
  contract::JsonWriter writer(scratch_);
  if (encoding.kind == Kind::time) {
    if (!writer.time(ticks, encoding.scale))
      return {ValueKind::text, keep(hours_text(ticks, encoding.scale))};
  } else if (!(is_date ? writer.date(ticks) : writer.timestamp(ticks, encoding.scale, false))) {
    return value;
  }
  return {ValueKind::text, keep(std::string_view(scratch_).substr(1, scratch_.size() - 2))};
}

Value ConnectValues::json(const Value& value) {
  if (value.kind != ValueKind::text) return value;
  try {
    const std::vector<Value> one =
        splitter_.elements({ValueKind::nested, keep(fmt::format("[{}]", value.text))});
    if (one.size() != 1) return value;
    // JSON's null is not the column's.
    return one.front().kind == ValueKind::null ? Value{ValueKind::nested, "null"} : one.front();
  } catch (const Error&) {
    return value;
  }
}

Value ConnectValues::nested(const ConnectEncoding& encoding, const Value& value) {
  if (value.kind != ValueKind::nested) return value;
  const bool alike = encoding.kind == Kind::collection;
  std::string text(1, value.text.front());
  const auto append = [&](const ConnectEncoding* inner, const Value& item) {
    append_json(text, inner != nullptr ? read(*inner, item) : item);
    text += ',';
  };
  for (const Value& element : splitter_.elements(value))
    append(alike ? &encoding.inner.front() : nullptr, element);
  for (const Member& member : splitter_.members(value)) {
    text += contract::json_string(member.name) + ':';
    append(alike ? &encoding.inner.front() : encoding.member(member.name), member.value);
  }
  if (text.ends_with(',')) text.pop_back();
  return {ValueKind::nested, keep(text + value.text.back())};
}

UnavailableMarker::UnavailableMarker(const std::string& text) {
  const std::string quoted = contract::json_string(text);
  const std::string hstore = fmt::format("{{{0}:{0}}}", quoted);
  const auto bytes = text | std::views::transform([](char c) { return static_cast<int8_t>(c); });
  std::string base64;
  contract::JsonWriter(base64).base64(text);
  texts_ = {text, base64.substr(1, base64.size() - 2), fmt::format("{:02x}", fmt::join(bytes, ""))};
  for (const std::string& form : texts_) nested_.push_back("[" + contract::json_string(form) + "]");
  texts_.push_back(hstore);
  nested_.push_back(hstore);
  nested_.push_back(fmt::format("[{}]", fmt::join(bytes, ",")));
  // An array of UUIDs gets the one that is made from the marker's MD5.
  if (text == FeedSettings().unavailable_value)
    nested_.emplace_back(R"(["b68a35a7-17ad-35b3-af2a-ae46edb4545a"])");
  for (std::string& form : nested_) std::erase_if(form, is_blank);
}

bool UnavailableMarker::matches(const Value& value) const {
  if (value.kind == ValueKind::text) return std::ranges::contains(texts_, value.text);
  return value.kind == ValueKind::nested && std::ranges::any_of(nested_, [&](const auto& form) {
           return std::ranges::equal(form, value.text | std::views::filter(std::not_fn(is_blank)));
         });
}

}  // namespace drumlin::feed

#include "feed/formats/json_object.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/text.h"
#include "feed/json_reader.h"

namespace drumlin::feed {

bool JsonObject::has(std::string_view name) const {
  return std::ranges::contains(*this, name, &Member::name);
}

Value JsonObject::operator[](std::string_view name) const {
  const auto found = std::ranges::find_last(*this, name, &Member::name);
  return found.empty() ? Value{} : found.front().value;
}

std::string_view JsonObject::text(std::string_view name) const {
  const Value value = (*this)[name];
  return value.kind == ValueKind::text ? value.text : "";
}

std::optional<int64_t> integer_of(const Value& value) {
  const std::string_view digits = value.text;
  int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

JsonSplitter::JsonSplitter(RecordBuilder& out)
    : out_(out), reader_(std::make_unique<JsonReader>(out)) {}

JsonSplitter::~JsonSplitter() = default;

JsonObject JsonSplitter::members(std::string_view object) {
  JsonReader::Document document;
  check(reader_->open(object, document));
  JsonReader::Object source;
  check(document.get_object().get(source));
  JsonObject result;
  result.source = object;
  for (auto field : source) {
    Member& member = result.emplace_back();
    check(reader_->read_key(field, member.name));
    const bool unescaped = member.name.begin() < object.begin() || member.name.end() > object.end();
    if (unescaped) member.name = out_.keep(std::string(member.name));
    check(reader_->read_value(field.value_unsafe().value(), member.value));
  }
  if (!document.at_end()) check(simdjson::TRAILING_CONTENT);
  return result;
}

JsonObject JsonSplitter::members(const Value& value) {
  return is_object(value) ? members(value.text) : JsonObject();
}

std::vector<Value> JsonSplitter::elements(const Value& value) {
  std::vector<Value> result;
  if (!is_array(value)) return result;
  JsonReader::Document document;
  check(reader_->open(value.text, document));
  for (auto element : document.get_array()) {
    check(element.error());
    check(reader_->read_value(element.value_unsafe(), result.emplace_back()));
  }
  if (!document.at_end()) check(simdjson::TRAILING_CONTENT);
  return result;
}

std::vector<JsonObject> JsonSplitter::objects(std::string_view json) {
  json = trim(json);
  if (!json.starts_with('[')) return {members(json)};
  std::vector<JsonObject> result;
  for (const Value& element : elements({ValueKind::nested, json})) {
    if (!is_object(element)) check(simdjson::INCORRECT_TYPE);
    result.push_back(members(element.text));
  }
  return result;
}

void JsonSplitter::add_members(std::string_view object) { check(reader_->add_object(object)); }

}  // namespace drumlin::feed

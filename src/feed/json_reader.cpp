#include "feed/json_reader.h"

#include <fmt/format.h>

namespace drumlin::feed {

Error unreadable_json(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR: return {"feed.bad-utf8", "the line is not UTF-8"};
    case simdjson::DEPTH_ERROR:
      return {"feed.too-deep", fmt::format("the record is nested more than {} deep", max_depth)};
    case simdjson::INCORRECT_TYPE: return {"feed.not-an-object", "the line is not a JSON object"};
    default: break;
  }
  std::string_view problem = "a comma, colon, bracket or quote is missing or misplaced";
  if (error == simdjson::NUMBER_ERROR) problem = "a value is not a number, true, false or null";
  if (error == simdjson::STRING_ERROR) problem = "a string has an invalid escape";
  if (error == simdjson::UNESCAPED_CHARS) problem = "a string has a raw control character";
  if (error == simdjson::UNCLOSED_STRING) problem = "a string is not closed";
  if (error == simdjson::INCOMPLETE_ARRAY_OR_OBJECT) problem = "it does not end with its object";
  if (error == simdjson::TRAILING_CONTENT) problem = "more follows the object";
  return {"feed.bad-json", fmt::format("the line is not JSON: {}", problem)};
}

simdjson::error_code JsonReader::add_object(std::string_view text) {
  Document document;
  SIMDJSON_TRY(open(text, document));
  Object object;
  SIMDJSON_TRY(document.get_object().get(object));
  SIMDJSON_TRY(add_members(object));
  return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

// On-Demand checks only what it is asked for, so this visits everything.
simdjson::error_code JsonReader::read_nested(simdjson::ondemand::value source, Value& value,
                                             int depth) {
  if (depth > depth_limit_) return simdjson::DEPTH_ERROR;
  const char* const start = source.raw_json_token().data();
  Value inner;
  if (*start == '{') {
    Object object;
    SIMDJSON_TRY(source.get_object().get(object));
    for (Members members(object); members.any_left();) {
      std::string_view name;
      SIMDJSON_TRY(members.take_name(name, escapes_));
      simdjson::ondemand::value member = members.value();
      SIMDJSON_TRY(read_value(member, inner, depth));
      SIMDJSON_TRY(members.advance());
    }
  } else {
    for (auto element : source.get_array()) {
      SIMDJSON_TRY(element.error());
      SIMDJSON_TRY(read_value(element.value_unsafe(), inner, depth));
    }
  }
  const char* next = nullptr;
  if (source.current_location().get(next) != simdjson::SUCCESS) return simdjson::TAPE_ERROR;
  value.kind = ValueKind::nested;
  value.text = without_trailing_blanks({start, next});
  return simdjson::SUCCESS;
}

}  // namespace drumlin::feed

#include "base/json_text.h"

#include <simdjson.h>

#include <nlohmann/json.hpp>

namespace drumlin {

void append_json_string(std::string& json, std::string_view text) {
  if (simdjson::validate_utf8(text)) return append_json_utf8(json, text);
  json += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void append_json_utf8(std::string& json, std::string_view text) {
  thread_local simdjson::builder::string_builder escaped;
  escaped.clear();
  escaped.escape_and_append_with_quotes(text);
  json += escaped.view().value();
}

}  // namespace drumlin

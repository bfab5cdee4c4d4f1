// A tree as text. The library's own dump() gives the same bytes, but escapes them one at a time.
#include "present/json_parts.h"

#include <fmt/format.h>

#include "base/json_text.h"

namespace drumlin::present {

void append_document(std::string& text, const Json& json, size_t depth) {
  if (json.is_string()) return append_json_string(text, json.get_ref<const std::string&>());
  if (json.is_null()) {
    text += "null";
  } else if (json.is_number_integer() && !json.is_number_unsigned()) {
    text += fmt::format_int(json.get<int64_t>()).c_str();
  } else if (!json.is_structured()) {
    text += json.dump();
  } else {
    const bool named = json.is_object();
    text += named ? '{' : '[';
    for (auto item = json.begin(); item != json.end(); ++item) {
      text.append(item == json.begin() ? "\n" : ",\n").append(2 * (depth + 1), ' ');
      if (named) {
        append_json_string(text, item.key());
        text += ": ";
      }
      append_document(text, *item, depth + 1);
    }
    if (!json.empty()) text.append("\n").append(2 * depth, ' ');
    text += named ? '}' : ']';
  }
}

std::string document(const Json& json) {
  std::string text;
  append_document(text, json, 0);
  return text;
}

}  // namespace drumlin::present

#include "feed/nested.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace drumlin::feed {
namespace {

namespace json = simdjson::ondemand;

// A parser, and a padded copy of the text that it reads.
struct Reader {
  json::parser parser;
  std::string copy;

  simdjson::simdjson_result<json::document> open(std::string_view text) {
    copy.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    return parser.iterate(copy.data(), text.size(), copy.size());
  }
};

Reader& reader() {
  thread_local Reader own;
  return own;
}

ValueKind kind_of(std::string_view text) {
  switch (text.front()) {
    case '{':
    case '[': return ValueKind::nested;
    case '"': return ValueKind::text;
    case 't':
    case 'f': return ValueKind::boolean;
    case 'n': return ValueKind::null;
    default: return ValueKind::number;
  }
}

simdjson::error_code read_inside(std::string_view text, std::vector<Inner>& found) {
  json::document document;
  SIMDJSON_TRY(reader().open(text).get(document));
  const auto add = [&](std::string_view name, simdjson::simdjson_result<json::value> value) {
    std::string_view raw;
    SIMDJSON_TRY(value.raw_json().get(raw));
    raw = trim(text.substr(raw.data() - reader().copy.data(), raw.size()));
    if (raw.empty()) return simdjson::TAPE_ERROR;
    found.push_back({std::string(name), kind_of(raw), raw});
    return simdjson::SUCCESS;
  };
  if (text.starts_with('[')) {
    for (auto element : document.get_array()) SIMDJSON_TRY(add("", element));
  } else {
    for (auto member : document.get_object()) {
      std::string_view name;
      SIMDJSON_TRY(member.unescaped_key().get(name));
      SIMDJSON_TRY(add(name, member.value()));
    }
  }
  return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

}  // namespace

std::optional<std::vector<Inner>> inside(std::string_view json) {
  std::vector<Inner> found;
  if (read_inside(json, found) != simdjson::SUCCESS) return std::nullopt;
  return found;
}

std::string unquoted(std::string_view json) {
  std::string_view text = json.substr(1, json.size() - 2);
  if (!text.contains('\\')) return std::string(text);
  auto document = reader().open(json);
  return std::string(document.get_string().get(text) == simdjson::SUCCESS ? text : json);
}

std::vector<std::string> steps_of(std::string_view path) {
  const std::string dotted = replace_all(replace_all(path, "]", ""), "[", ".");
  return dotted | std::views::split('.') | std::ranges::to<std::vector<std::string>>();
}

std::optional<Inner> follow(std::string_view json, std::span<const std::string> steps) {
  Inner at{.kind = ValueKind::nested, .json = json};
  for (const std::string& step : steps) {
    if (at.kind != ValueKind::nested) return std::nullopt;
    std::vector<Inner> all = inside(at.json).value_or(std::vector<Inner>());
    size_t index = all.size();
    if (at.json.starts_with('[')) {
      std::from_chars(step.data(), step.data() + step.size(), index);
    } else {
      index = std::ranges::find_last(all, step, &Inner::name).begin() - all.begin();
    }
    if (index >= all.size()) return std::nullopt;
    at = std::move(all[index]);
  }
  return at;
}

}  // namespace drumlin::feed

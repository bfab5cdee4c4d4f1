#include "feed/erased_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <ranges>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "batch/number.h"
#include "contract/json.h"

namespace drumlin::feed {
namespace {

constexpr std::string_view spaces = " \t\r\n";

bool is_uuid(std::string_view text) {
  return text.size() == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' &&
         text.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
}

// Past the quote that ends the string which starts at `at`.
size_t end_of_string(std::string_view text, size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return std::min(at + 1, text.size());
}

// None for null, a nested value, or a number that may have been cut short.
std::optional<std::string> leading_scalar(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  if (text.starts_with('"')) {
    try {
      const contract::Json quoted = contract::Json::parse(text.substr(0, end_of_string(text, 0)));
      return key_text({ValueKind::text, quoted.text()});
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  const size_t end = text.find_first_of(",}] \t\r\n");
  if (end == std::string_view::npos || !is_number(text.substr(0, end))) return std::nullopt;
  return key_text({ValueKind::number, text.substr(0, end)});
}

// The value that all the outermost members of this name have, if they agree.
std::optional<std::string> outermost(std::string_view text, std::string_view field) {
  std::optional<std::string> found;
  int found_depth = INT_MAX;
  int depth = 0;
  for (size_t at = 0; at < text.size();) {
    if (text[at] != '"') {
      depth += (text[at] == '{' ? 1 : 0) - (text[at] == '}' ? 1 : 0);
      ++at;
      continue;
    }
    const size_t start = std::exchange(at, end_of_string(text, at));
    const size_t colon = text.find_first_not_of(spaces, at);
    if (depth > found_depth || colon == std::string_view::npos || text[colon] != ':' ||
        !equal_ignoring_case(text.substr(start + 1, at - start - 2), field)) {
      continue;
    }
    std::optional<std::string> value = leading_scalar(text.substr(colon + 1));
    if (std::exchange(found_depth, depth) > depth) {
      found = std::move(value);
    } else if (value != found) {
      found.reset();
    }
  }
  return found;
}

}  // namespace

std::string key_text(Value value) {
  constexpr int64_t most_digits = 1000;
  if (value.kind == ValueKind::number) {
    const Number number(value.text);
    if (number.whole_digits() + number.scale() <= most_digits) return number.plain();
  }
  if (is_uuid(value.text)) return lower(value.text);
  if (value.text.size() >= 10 && value.text[4] == '-') {
    if (const std::optional<Instant> at = parse_instant(value.text)) return format_instant(*at);
  }
  return std::string(value.text);
}

std::string key_digest(std::string_view salt, std::span<const std::string> texts) {
  std::string joined(salt);
  for (const std::string& text : texts) joined += fmt::format(" {}:{}", text.size(), text);
  return digest(joined);
}

void ErasedKeys::add(const std::vector<std::string>& fields, std::string digest) {
  digests_[fields].insert(std::move(digest));
}

size_t ErasedKeys::remove_from(std::vector<Record>& part, const Records& records) const {
  size_t removed = 0;
  for (const auto& [fields, digests] : digests_) {
    // By the records' field: its place in the key.
    std::vector<size_t> places;
    for (const std::string& name : records.fields) {
      const bool is_exact = std::ranges::contains(fields, name);
      const auto is_it = [&](const std::string& field) {
        return is_exact ? field == name
                        : equal_ignoring_case(field, name) &&
                              !std::ranges::contains(records.fields, field);
      };
      places.push_back(std::ranges::find_if(fields, is_it) - fields.begin());
    }
    std::vector<std::string> texts(fields.size());
    removed += std::erase_if(part, [&](const Record& record) {
      size_t given = 0;
      for (const Entry& entry : records.entries_of(record)) {
        const size_t place = places[entry.field];
        if (place == fields.size() || entry.repeated || entry.kind == ValueKind::null) continue;
        texts[place] = key_text(entry.value());
        ++given;
      }
      return given >= fields.size() && digests.contains(key_digest(salt_, texts));
    });
  }
  return removed;
}

bool ErasedKeys::is_subject_of(std::string_view text) const {
  return std::ranges::any_of(digests_, [&](const auto& keys) {
    std::vector<std::string> texts;
    for (const std::string& field : keys.first) {
      std::optional<std::string> value = outermost(text, field);
      if (!value) return false;
      texts.push_back(std::move(*value));
    }
    return keys.second.contains(key_digest(salt_, texts));
  });
}

}  // namespace drumlin::feed

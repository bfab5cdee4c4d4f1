#include "feed/erased_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "batch/number.h"
#include "batch/uuid.h"
#include "contract/json.h"
#include "feed/targeting.h"

namespace drumlin::feed {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr size_t deepest = 256;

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

// The value that all the outermost members of this name have, if they agree. One inside anything
// but a format's envelope is another entity's, as in {"owner": {"id": 42}}.
std::optional<std::string> outermost(std::string_view text, std::string_view field) {
  constexpr auto envelopes = std::to_array<std::string_view>(
      {"", "payload", "before", "after", "record", "data", "properties"});
  std::optional<std::string> found;
  size_t found_depth = SIZE_MAX;
  std::string_view name;
  // The names of the objects that are open.
  std::vector<std::string_view> path;
  const auto is_envelope = [&](std::string_view it) {
    return std::ranges::contains(envelopes, it);
  };
  for (size_t at = 0; at < text.size();) {
    if (text[at] != '"') {
      if (text[at] == '{') path.push_back(std::exchange(name, {}));
      if (text[at] == '}' && !path.empty()) {
        name = path.back();
        path.pop_back();
      }
      if (path.size() > deepest) break;
      ++at;
      continue;
    }
    const size_t start = std::exchange(at, end_of_string(text, at));
    const size_t colon = text.find_first_not_of(spaces, at);
    if (colon == std::string_view::npos || text[colon] != ':') continue;
    name = text.substr(start + 1, at - start - 2);
    if (path.size() > found_depth || !equal_ignoring_case(name, field) ||
        !std::ranges::all_of(path, is_envelope)) {
      continue;
    }
    std::optional<std::string> value = leading_scalar(text.substr(colon + 1));
    if (std::exchange(found_depth, path.size()) > path.size()) {
      found = std::move(value);
    } else if (value != found) {
      found.reset();
    }
  }
  return found;
}

// By the records' field: its place in the key, under any of its names, or else the key's size.
std::vector<size_t> places_in(const std::vector<std::string>& key, const Records& records,
                              const Target& target) {
  std::vector<size_t> places;
  places.reserve(records.fields.size());
  for (const std::string& name : records.fields) {
    auto place = std::ranges::find_if(key, [&](const std::string& field) {
      return holder_of(target, field) == holder_of(target, name);
    });
    if (place == key.end()) {
      place = std::ranges::find_if(key, [&](const std::string& field) {
        return equal_ignoring_case(field, name) && !std::ranges::contains(records.fields, field);
      });
    }
    places.push_back(place - key.begin());
  }
  return places;
}

// For each field, whether what looks like a number is taken as it is spelt: in a column of text,
// 12e3 is not 12000. Without the columns it may be either.
std::set<std::vector<bool>> readings_of(const std::vector<std::string>& key, const Target& target) {
  std::set<std::vector<bool>> readings;
  for (const bool if_unknown : {false, true}) {
    std::vector<bool> as_text;
    for (const std::string& field : key) {
      const auto found = target.by_field.find(holder_of(target, field));
      as_text.push_back(found == target.by_field.end()
                            ? if_unknown
                            : target.destinations[found->second].column.type.kind ==
                                  TypeKind::text);
    }
    readings.insert(std::move(as_text));
  }
  return readings;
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

int64_t ErasedKeys::remove_from(std::vector<Record>& part, const Records& records,
                                const Target& target) const {
  const auto came = std::ssize(part);
  for (const auto& [fields, digests] : digests_) {
    const std::vector<size_t> places = places_in(fields, records, target);
    std::vector<std::string> texts(fields.size());
    std::vector<bool> given;
    for (const std::vector<bool>& as_text : readings_of(fields, target)) {
      std::erase_if(part, [&](const Record& record) {
        given.assign(fields.size(), false);
        for (const Entry& entry : records.entries_of(record)) {
          const size_t place = places[entry.field];
          if (place == fields.size() || entry.repeated || entry.kind == ValueKind::null) continue;
          texts[place] =
              key_text({as_text[place] ? ValueKind::text : entry.kind, entry.value().text});
          given[place] = true;
        }
        return !std::ranges::contains(given, false) && digests.contains(key_digest(salt_, texts));
      });
    }
  }
  return came - std::ssize(part);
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

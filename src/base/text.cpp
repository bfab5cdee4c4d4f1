#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

namespace drumlin {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

// Edits between two names, where swapping two neighbours is one edit and case is free.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
  std::ranges::iota(row, size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t differs = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + differs});
      if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
          lower(a[i - 2]) == lower(b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

bool is_plain(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return c < ' ' || c > '~'; }) == 0;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = upper(c);
  return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

std::string_view first_characters(std::string_view text, size_t count) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}

std::string printable(std::string_view text) {
  if (is_plain(text)) return std::string(text);
  // The debug format also escapes quotes and backslashes, which a terminal shows as they are.
  const std::string escaped = fmt::format("{:?}", text);
  std::string result;
  for (size_t at = 1; at + 1 < escaped.size(); ++at) {
    if (escaped[at] == '\\' && (escaped[at + 1] == '\\' || escaped[at + 1] == '"')) ++at;
    result += escaped[at];
  }
  return result;
}

std::string printable_lines(std::string_view text, std::string_view indent) {
  std::string result;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find('\n', begin), text.size());
    std::string_view line = text.substr(begin, end - begin);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (begin > 0) result.append("\n").append(line.empty() ? "" : indent);
    if (is_plain(line)) {
      result += line;
    } else {
      result += printable(replace_all(line, "\t", "  "));
    }
    begin = end + 1;
  }
  return result;
}

std::string counted(long long count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::optional<std::string> nearest(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t longest_name = 255;
  if (name.size() > longest_name) return std::nullopt;
  std::optional<std::string> best;
  size_t limit = std::max<size_t>(1, (name.size() + 1) / 3);
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) > limit) {
      continue;
    }
    const size_t distance = edit_distance(name, candidate);
    if (distance < limit || (distance == limit && !best)) {
      best = candidate;
      limit = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  const auto match = nearest(name, candidates);
  return match ? fmt::format("did you mean {}?", *match) : "";
}

}  // namespace drumlin

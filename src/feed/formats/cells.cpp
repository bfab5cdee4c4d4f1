#include "feed/formats/cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "batch/moment.h"
#include "batch/number.h"

namespace drumlin::feed {
namespace {

constexpr std::string_view digits = "0123456789";

std::string_view take_digits(std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(taken.size());
  return taken;
}

// "1.234,5" as JSON writes it, if `mark` is its decimal mark and its groups are of three digits.
std::optional<std::string> plain_number(std::string_view text, char mark) {
  std::string plain = text.starts_with('-') ? "-" : "";
  text.remove_prefix(plain.size());
  const std::string_view first = take_digits(text);
  plain += first;
  const auto take_separator = [&] {
    for (const std::string_view separator :
         {mark == ',' ? "." : ",", " ", "'", "\u00A0", "\u202F"}) {
      if (!text.starts_with(separator)) continue;
      text.remove_prefix(separator.size());
      return true;
    }
    return false;
  };
  while (take_separator()) {
    const std::string_view group = take_digits(text);
    if (first.empty() || first.size() > 3 || group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (text.starts_with(mark)) {
    plain += '.';
    text.remove_prefix(1);
  } else if (text.starts_with('.')) {
    return std::nullopt;
  }
  plain += text;
  return is_number(plain) ? std::optional(plain) : std::nullopt;
}

// "31/12/2024 10:00" with its year first. A year of two digits could be of any century.
std::optional<std::string> iso_date(std::string_view text, bool day_first) {
  std::array<std::string_view, 3> parts;
  for (std::string_view& part : parts) {
    if (&part != parts.data()) {
      if (text.find_first_of("/.-") != 0) return std::nullopt;
      text.remove_prefix(1);
    }
    part = take_digits(text);
  }
  if (parts[2].size() != 4) return std::nullopt;
  if (day_first) std::swap(parts[0], parts[1]);
  std::string iso = fmt::format("{}-{:0>2}-{:0>2}{}", parts[2], parts[0], parts[1], text);
  return parse_moment(iso, Spelling::usual) ? std::optional(std::move(iso)) : std::nullopt;
}

// Programs write an exponent with a sign or after a fraction, so "12E3" is more likely a code.
bool is_code(std::string_view number) {
  const auto is_exponent = [](char c) { return c == 'e' || c == 'E'; };
  const auto is_mark = [](char c) { return c == '.' || c == '+' || c == '-'; };
  return std::ranges::any_of(number, is_exponent) && std::ranges::none_of(number, is_mark);
}

ValueKind kind_spelt(std::string_view text) {
  if (is_number(text)) return is_code(text) ? ValueKind::text : ValueKind::number;
  const bool truth = (text.size() == 4 && equal_ignoring_case(text, "true")) ||
                     (text.size() == 5 && equal_ignoring_case(text, "false"));
  return truth ? ValueKind::boolean : ValueKind::text;
}

Value respelt(std::string_view text, const FeedSettings& settings, Records& records) {
  const auto keep = [&](std::string plain) -> std::string_view {
    return plain == text ? text : records.unescaped.emplace_back(std::move(plain));
  };
  if (text.empty() || (!is_digit(text.front()) && text.front() != '-')) {
    return {kind_spelt(text), text, true};
  }
  if (!settings.date_order.empty()) {
    if (auto iso = iso_date(text, settings.date_order == "dmy")) {
      return {ValueKind::text, keep(std::move(*iso)), true};
    }
  }
  if (settings.decimal_mark.empty()) return {kind_spelt(text), text, true};
  auto plain = plain_number(text, settings.decimal_mark.front());
  if (plain) return {ValueKind::number, keep(std::move(*plain)), true};
  return {ValueKind::text, text, true};
}

struct Tally {
  int64_t filled = 0;
  /// Cells that are read as numbers, or as dates.
  int64_t read = 0;
  /// Others, that a setting would read.
  int64_t dates = 0;
  int64_t with_comma = 0;
  int64_t with_point = 0;
  /// The first cell that is only text. Digits that start with 0 are meant to be.
  std::optional<int64_t> line;

  void add(Value value, int64_t at) {
    if (value.kind == ValueKind::null || value.text.empty()) return;
    ++filled;
    if (value.kind != ValueKind::text || parse_moment(value.text, Spelling::usual)) {
      ++read;
      return;
    }
    if (!line && value.text.find_first_not_of(digits) != std::string_view::npos) line = at;
    if (!is_digit(value.text.front()) && value.text.front() != '-') return;
    dates += iso_date(value.text, true) || iso_date(value.text, false) ? 1 : 0;
    with_comma += plain_number(value.text, ',') ? 1 : 0;
    with_point += plain_number(value.text, '.') ? 1 : 0;
  }

  // What is wrong, and what to do.
  std::optional<std::pair<std::string_view, std::string_view>> advice() const {
    if (!line) return std::nullopt;
    if (read + dates == filled) {
      return {{"dates whose year comes last", "give --date-order dmy or --date-order mdy"}};
    }
    if (read + std::max(with_comma, with_point) == filled) {
      return {{"numbers with a decimal comma or with groups of digits",
               "give --decimal-mark , or --decimal-mark ."}};
    }
    if (read * 2 < filled) return std::nullopt;
    return {{"other text among its numbers, dates or truths", "empty those cells, or mend them"}};
  }
};

void warn_of_text(const Chunk& chunk, Records& records) {
  constexpr size_t most_rows = 1000;
  std::vector<Tally> tallies(records.fields.size());
  const std::span<const Record> all = records.records;
  for (const Record& record : all.first(std::min(all.size(), most_rows))) {
    for (const Entry& entry : records.entries_of(record)) {
      tallies[entry.field].add(entry.value(), chunk.first_line + record.line);
    }
  }
  for (size_t field = 0; field < tallies.size(); ++field) {
    const auto advice = tallies[field].advice();
    if (!advice) continue;
    records.warnings.push_back(
        {.code = "feed.read-as-text",
         .message =
             fmt::format("the column '{}' has {}, as on line {}; those cells are text",
                         records.fields[field], advice->first, tallies[field].line.value_or(0)),
         .next_step = std::string(advice->second),
         .severity = Severity::warning});
  }
}

}  // namespace

void read_cells(const Chunk& chunk, const FeedSettings& settings, Records& records) {
  if (!chunk.untyped) return;
  for (Entry& entry : records.entries) {
    if (entry.kind == ValueKind::text) entry.set(respelt(entry.value().text, settings, records));
  }
  if (chunk.offset == 0) warn_of_text(chunk, records);
}

}  // namespace drumlin::feed

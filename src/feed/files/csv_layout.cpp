#include "feed/files/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <span>
#include <tuple>

#include "base/text.h"
#include "batch/number.h"
#include "feed/files/input.h"

namespace drumlin::feed {
namespace {

constexpr size_t none = std::string_view::npos;

bool is_empty(std::string_view cell) { return cell == "\"\"" || trim(cell).empty(); }

bool is_numeric(std::string_view cell) {
  return is_number(cell.starts_with('"') ? cell.substr(1, cell.size() - 2) : trim(cell));
}

// Just past the quote that closes the one at `open`.
size_t past_quotes(std::string_view text, size_t open) {
  for (size_t at = open; (at = text.find('"', at + 1)) != none;) {
    ++at;
    if (at == text.size() || text[at] != '"') return at;
  }
  return none;
}

struct Sampled {
  CsvRow row;
  size_t offset;
  int64_t line;
  bool after_blank;
};

// The first rows that are not blank, from a line on.
std::vector<Sampled> sample(std::string_view text, size_t start, char delimiter, bool last,
                            int64_t from_line) {
  constexpr size_t most = 50;
  std::vector<Sampled> rows;
  std::string_view rest = text.substr(start);
  CsvRow row;
  bool after_blank = false;
  for (int64_t line = 1; rows.size() < most && row.take(rest, delimiter, last);
       line += row.line_breaks) {
    const auto offset = static_cast<size_t>(row.text.data() - text.data());
    if (line >= from_line && !row.is_blank()) rows.push_back({row, offset, line, after_blank});
    after_blank = row.is_blank();
  }
  return rows;
}

// The commonest number of cells, after how many rows have it.
std::pair<size_t, size_t> usual_width(std::span<const Sampled> rows) {
  std::map<size_t, size_t> counts;
  std::pair<size_t, size_t> usual;
  for (const Sampled& sampled : rows) {
    const size_t width = sampled.row.cells.size();
    if (!sampled.row.misquoted) usual = std::max(usual, {++counts[width], width});
  }
  return usual;
}

// A title, or a line such as "Exported,today", fills fewer cells than the table does.
const Sampled& choose_header(std::span<const Sampled> rows) {
  const size_t width = usual_width(rows).second;
  size_t fullest = 0;
  for (const Sampled& sampled : rows) {
    if (sampled.row.cells.size() == width) fullest = std::max(fullest, sampled.row.filled());
  }
  const auto is_short = [&](const Sampled& sampled) {
    return sampled.row.filled() < std::min<size_t>(3, fullest);
  };
  const auto full = std::ranges::find_if_not(rows, is_short);
  if (full == rows.end()) return rows.front();
  if (full->after_blank) return *full;
  return *std::ranges::find_if(rows.begin(), full, [&](const Sampled& sampled) {
    const CsvRow& row = sampled.row;
    if (row.cells.size() != width) return false;
    return row.filled() * 2 > fullest || is_empty(row.cells.front());
  });
}

}  // namespace

bool CsvRow::take(std::string_view& rest, char delimiter, bool last) {
  if (rest.empty()) return false;
  const auto ends_cell = [&](size_t at) {
    return at == rest.size() || rest[at] == delimiter || rest[at] == '\n' || rest[at] == '\r';
  };
  const auto past_spaces = [&](size_t at) {
    while (at < rest.size() && rest[at] == ' ' && delimiter != ' ') ++at;
    return at;
  };
  cells.clear();
  line_breaks = 0;
  misquoted = false;
  size_t at = 0;
  for (;; ++at) {
    const size_t start = at;
    at = past_spaces(at);
    if (at < rest.size() && rest[at] == '"') {
      const size_t end = past_quotes(rest, at);
      if (end == none) return false;
      line_breaks += std::ranges::count(cells.emplace_back(rest.substr(at, end - at)), '\n');
      at = past_spaces(end);
      misquoted = !ends_cell(at);
      if (misquoted) at = std::min(rest.find_first_of("\r\n", at), rest.size());
    } else {
      while (!ends_cell(at)) ++at;
      cells.push_back(rest.substr(start, at - start));
    }
    if (at == rest.size() || rest[at] != delimiter) break;
  }
  ended = at < rest.size();
  if (!last && (!ended || rest.substr(at) == "\r")) return false;
  text = rest.substr(0, at);
  rest.remove_prefix(at);
  rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest.size()));
  line_breaks += ended ? 1 : 0;
  return true;
}

size_t CsvRow::filled() const { return cells.size() - std::ranges::count_if(cells, is_empty); }

// A lone "" is how a writer keeps an empty value from being a blank line.
bool CsvRow::is_blank() const {
  return !misquoted && text != "\"\"" && std::ranges::all_of(cells, is_empty);
}

std::optional<CsvLayout> find_layout(std::string_view text, bool last, const FeedSettings& settings,
                                     const std::string& name) {
  const size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  std::string candidates = ",;\t|";
  int64_t from_line = settings.header_line;
  // Excel's way to name the delimiter.
  if (text.substr(start).starts_with("sep=") && text.find_first_of("\r\n") == start + 5) {
    candidates = text.substr(start + 4, 1);
    from_line = std::max<int64_t>(from_line, 2);
  }
  if (!settings.delimiter.empty())
    candidates = settings.delimiter == "tab" ? "\t" : settings.delimiter;

  CsvLayout layout;
  std::vector<Sampled> rows;
  std::tuple<bool, size_t, size_t> best;
  for (const char delimiter : candidates) {
    std::vector<Sampled> tried = sample(text, start, delimiter, last, from_line);
    const auto [count, width] = usual_width(tried);
    if (!rows.empty() && std::tuple(width > 1, count, width) <= best) continue;
    best = {width > 1, count, width};
    layout.delimiter = delimiter;
    rows = std::move(tried);
  }
  if (rows.empty()) return std::nullopt;

  const Sampled& header = settings.header_line > 0 ? rows.front() : choose_header(rows);
  const std::vector<std::string_view>& cells = header.row.cells;
  if (header.row.misquoted ||
      (settings.header_line == 0 && std::ranges::any_of(cells, is_numeric))) {
    throw bad_input(
        "feed.no-header", name,
        fmt::format("line {} should name the columns, but {}", header.line,
                    header.row.misquoted ? "text follows a closing quote" : "it has a number"),
        "add a header, or give its line with --header-line", header.line);
  }
  layout.spaced =
      cells.size() > 1 && std::ranges::all_of(cells | std::views::drop(1), [](auto cell) {
        return *(cell.data() - 1) == ' ' || cell.starts_with(' ');
      });
  layout.header_offset = header.offset;
  layout.header_line = header.line;
  layout.titled = &header != &rows.front();
  return layout;
}

}  // namespace drumlin::feed

#include "feed/files/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "contract/json.h"
#include "contract/json_writer.h"
#include "feed/files/csv_layout.h"

namespace drumlin::feed {
namespace {

constexpr size_t csv_piece_bytes = size_t{4} << 20;
constexpr size_t max_cells = 16'384;
// Each row repeats the names, which must not make a piece of short rows a huge one.
constexpr size_t most_produced = size_t{16} << 20;

class Csv final : public Converter {
 public:
  Csv(InputPtr source, std::string name, FeedSettings settings)
      : Converter(std::move(source), std::move(name)), settings_(std::move(settings)) {}

  void describe(Chunk& chunk) override {
    chunk.untyped = true;
    chunk.warnings = std::exchange(warnings_, {});
  }

 private:
  bool produce(std::string& out) override {
    fill();
    std::string_view rest = in_;
    if (keys_.empty()) read_header(rest);
    if (!keys_.empty()) read_rows(rest, out);
    const bool stuck = rest.size() == in_.size();
    in_.erase(0, in_.size() - rest.size());
    wanted_ = stuck ? in_.size() + csv_piece_bytes : csv_piece_bytes;
    if (stuck && (in_.size() > max_line_bytes || (ended_ && !in_.empty()))) {
      throw bad_input("feed.bad-csv", name(),
                      ended_ ? "a quote in the row that starts here is never closed"
                             : fmt::format("the row that starts here is longer than {} MiB, or a "
                                           "quote in it is never closed",
                                           max_line_bytes >> 20),
                      "mend the row, or fetch the file again", line_);
    }
    return !ended_ || !in_.empty();
  }

  // A pipe that pauses has its rows read, once there are enough to tell the header.
  void fill() {
    constexpr size_t read_bytes = size_t{256} << 10;
    while (!ended_ && in_.size() < wanted_) {
      const std::optional<size_t> size = source().append_to(in_, read_bytes);
      ended_ = !size;
      const bool paused = size == 0U && !source().fraction_read();
      if (paused && (!keys_.empty() || std::ranges::count(in_, '\n') > 1)) return;
    }
  }

  void read_header(std::string_view& rest) {
    if (settings_.encoding.empty()) require_utf8(rest);
    const std::optional<CsvLayout> layout = find_layout(rest, ended_, settings_, name());
    if (!layout) {
      if (!ended_ || std::ranges::count(rest, '"') % 2 != 0) return;
      if (settings_.header_line > 0 && !rest.empty()) {
        throw bad_input("feed.no-header", name(), "it ends before the line of its header",
                        "check --header-line");
      }
      rest = {};
      return;
    }
    delimiter_ = layout->delimiter;
    rest.remove_prefix(layout->header_offset);
    row_.take(rest, delimiter_, ended_);
    header_ = row_.text;
    line_ = layout->header_line + row_.line_breaks;
    if (row_.cells.size() > max_cells || !contract::is_utf8(header_)) {
      throw bad_input("feed.no-header", name(),
                      fmt::format("its header is not UTF-8, or has over {} cells", max_cells),
                      "check --encoding and --delimiter", layout->header_line);
    }
    if (layout->titled) {
      warn(fmt::format("the header of {} is taken to be line {}; what is above it is not loaded",
                       name(), layout->header_line),
           "--header-line chooses the line, and ends this warning");
    }
    spaced_ = layout->spaced;
    name_columns();
  }

  // Bad bytes beside good UTF-8 are damage to some rows. With no good, it is another encoding.
  void require_utf8(std::string_view text) const {
    int64_t line = 0;
    int64_t first_bad = 0;
    if (!ended_) text = text.substr(0, text.rfind('\n') + 1);
    if (contract::is_utf8(text)) return;
    for (const auto part : text | std::views::split('\n')) {
      ++line;
      if (!contract::is_utf8(std::string_view(part))) {
        first_bad = first_bad > 0 ? first_bad : line;
      } else if (count_characters(std::string_view(part)) < part.size()) {
        return;
      }
    }
    throw bad_input("feed.bad-encoding", name(), "it is not in UTF-8",
                    "name its encoding, as in --encoding windows-1252, or save it as UTF-8",
                    first_bad);
  }

  // None for a cell that has nothing in it, not even quotes. The text lasts until the next call.
  std::optional<std::string_view> cell_text(size_t at) {
    std::string_view cell = row_.cells[at];
    if (spaced_ && at > 0 && cell.starts_with(' ')) cell.remove_prefix(1);
    if (cell.empty()) return std::nullopt;
    if (cell.front() != '"') return cell;
    cell = cell.substr(1, cell.size() - 2);
    if (!cell.contains('"')) return cell;
    unquoted_ = replace_all(cell, R"("")", R"(")");
    return unquoted_;
  }

  void name_columns() {
    std::vector<std::string> written;
    written.reserve(row_.cells.size());
    for (size_t at = 0; at < row_.cells.size(); ++at)
      written.emplace_back(trim(cell_text(at).value_or("")));
    std::set<std::string> reserved(written.begin(), written.end());
    std::map<std::string, int> uses;
    for (const std::string& cell : written) {
      std::string field = cell;
      if (int& use = ++uses[cell]; cell.empty() || use > 1) {
        field = cell.empty() ? fmt::format("column_{}", keys_.size() + 1)
                             : fmt::format("{}_{}", cell, use);
        while (!reserved.insert(field).second) field += '_';
        if (!cell.empty()) {
          warn(fmt::format("the header of {} repeats '{}': column {} is loaded as '{}'", name(),
                           cell, keys_.size() + 1, field));
        }
      }
      keys_.push_back(
          fmt::format("{}{}:", keys_.empty() ? '{' : ',', contract::json_string(field)));
    }
  }

  // Empty if the row is sound.
  std::string fault_of(const CsvRow& row) const {
    if (row.misquoted) return "text follows a closing quote";
    const auto extra = row.cells | std::views::drop(keys_.size());
    if (row.cells.size() < keys_.size() ||
        !std::ranges::all_of(extra, [](std::string_view cell) { return trim(cell).empty(); })) {
      return fmt::format("the row has {}, and the header has {}",
                         counted(std::ssize(row.cells), "cell"), keys_.size());
    }
    return contract::is_utf8(row.text) ? "" : "the row is not UTF-8";
  }

  // Exports that come in pages have a header on each.
  bool repeats_header(std::string_view row) const {
    if (row.starts_with(byte_order_mark)) row.remove_prefix(byte_order_mark.size());
    return keys_.size() > 1 && row == header_;
  }

  void read_rows(std::string_view& rest, std::string& out) {
    while (out.size() < most_produced && row_.take(rest, delimiter_, ended_)) {
      const int64_t line = std::exchange(line_, line_ + row_.line_breaks);
      if (row_.is_blank() || repeats_header(row_.text)) continue;
      out.append(static_cast<size_t>(line - 1 - lines_written_), '\n');
      lines_written_ = line;
      if (const std::string fault = fault_of(row_); !fault.empty()) {
        append_bad_row(fault, out);
      } else {
        append_object(out);
      }
    }
  }

  // A last row with no line break gets none: it may yet be completed.
  void append_bad_row(std::string_view fault, std::string& out) {
    for (const auto line : row_.text | std::views::split('\n')) {
      out += fmt::format("{0}{1}{0}{2}\n", bad_row_mark, fault, std::string_view(line));
    }
    lines_written_ += std::ranges::count(row_.text, '\n');
    if (!row_.ended) out.pop_back();
  }

  void append_object(std::string& out) {
    contract::JsonWriter json(out);
    for (size_t at = 0; at < keys_.size(); ++at) {
      json.raw(keys_[at]);
      if (const std::optional<std::string_view> text = cell_text(at)) {
        json.text(*text);
      } else {
        json.raw("null");
      }
    }
    json.raw("}\n");
  }

  void warn(std::string message, std::string next_step = {}) {
    warnings_.push_back({.code = "feed.csv-header",
                         .message = std::move(message),
                         .next_step = std::move(next_step),
                         .severity = Severity::warning});
  }

  FeedSettings settings_;
  std::string in_;
  size_t wanted_ = csv_piece_bytes;
  bool ended_ = false;
  /// Of the next row.
  int64_t line_ = 1;
  int64_t lines_written_ = 0;
  CsvRow row_;
  char delimiter_ = ',';
  bool spaced_ = false;
  std::string unquoted_;
  std::string header_;
  /// Each as it is written before its value. Empty until the header is known.
  std::vector<std::string> keys_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

InputPtr open_csv(InputPtr text, const std::string& name, const FeedSettings& settings) {
  return std::make_unique<Csv>(std::move(text), name, settings);
}

}  // namespace drumlin::feed

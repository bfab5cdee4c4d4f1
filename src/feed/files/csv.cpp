#include "feed/files/csv.h"

#include <arrow-adbc/adbc.h>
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
#include "driver/arrow_cells.h"
#include "feed/files/csv_layout.h"
#include "feed/files/duckdb_reader.h"

namespace drumlin::feed {
namespace {

constexpr size_t csv_piece_bytes = size_t{4} << 20;
constexpr size_t max_cells = 16'384;
// Each row repeats the names, which must not make a piece of short rows a huge one.
constexpr size_t piece_name_bytes = size_t{16} << 20;

// Sound rows of one width, for DuckDB to take apart.
class Piece {
 public:
  Piece(const CsvLayout& layout, size_t width) : layout_(layout), width_(width) {}

  size_t rows() const { return rows_; }

  void add(const CsvRow& row) {
    // A first cell that nothing reads, so that no row is blank or starts with a byte order mark.
    text_ += '0';
    for (size_t at = 0; at < width_; ++at) {
      std::string_view cell = row.cells[at];
      if (layout_.spaced && at > 0 && cell.starts_with(' ')) cell.remove_prefix(1);
      text_ += layout_.delimiter;
      text_ += cell;
    }
    text_ += '\n';
    ++rows_;
  }

  /// Calls `use` with each row's columns and its place in them, and forgets the rows.
  template <class Use>
  void read(driver::Adbc& duckdb, Spool& spool, const Use& use) {
    if (rows_ == 0) return;
    spool.cut_to(0);
    spool.append(text_);
    text_.clear();
    driver::Adbc::Cursor cursor(duckdb, statement(spool));
    while (const ArrowArray* batch = cursor.next()) {
      const std::span columns(batch->children, static_cast<size_t>(batch->n_children));
      for (int64_t row = 0; row < batch->length && rows_ > 0; ++row, --rows_) use(columns, row);
    }
    if (rows_ > 0)
      throw driver::failure(driver::Failure::statement, "DuckDB", "it lost a row of CSV");
  }

 private:
  std::string statement(const Spool& spool) const {
    std::string columns = "c0: 'VARCHAR'";
    for (size_t at = 1; at <= width_; ++at) columns += fmt::format(", c{}: 'VARCHAR'", at);
    return fmt::format(
        R"(SELECT * EXCLUDE c0 FROM read_csv({0}, auto_detect = false, header = false,
             delim = chr({1}), quote = '"', escape = '"', new_line = '\n', compression = 'none',
             allow_quoted_nulls = false, max_line_size = {2}, buffer_size = {2}, columns = {{{3}}}))",
        path_literal(spool.descriptor()), int{layout_.delimiter}, 2 * max_line_bytes, columns);
  }

  CsvLayout layout_;
  size_t width_;
  std::string text_;
  size_t rows_ = 0;
};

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
    if (!piece_) read_header(rest);
    if (piece_) read_rows(rest, out);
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
      if (paused && (piece_ || std::ranges::count(in_, '\n') > 1)) return;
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
    piece_.emplace(*layout, row_.cells.size());
    piece_->add(row_);
    piece_->read(duckdb_, spool_, [&](auto columns, int64_t at) { name_columns(columns, at); });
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

  void name_columns(std::span<ArrowArray*> columns, int64_t row) {
    std::vector<std::string> written;
    for (const ArrowArray* column : columns) {
      written.emplace_back(driver::is_null(*column, row) ? ""
                                                         : trim(driver::bytes_at(*column, row)));
    }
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
      key_bytes_ += keys_.back().size();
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
    // What stands before each sound row, and after the last: line breaks, and the bad rows.
    std::string between;
    std::vector<size_t> ends;
    while (piece_->rows() * key_bytes_ < piece_name_bytes && row_.take(rest, delimiter_, ended_)) {
      const int64_t line = std::exchange(line_, line_ + row_.line_breaks);
      if (row_.is_blank() || repeats_header(row_.text)) continue;
      between.append(static_cast<size_t>(line - 1 - lines_written_), '\n');
      lines_written_ = line;
      if (const std::string fault = fault_of(row_); !fault.empty()) {
        append_bad_row(fault, between);
      } else {
        ends.push_back(between.size());
        piece_->add(row_);
      }
    }
    size_t start = 0;
    auto end = ends.begin();
    piece_->read(duckdb_, spool_, [&](auto columns, int64_t row) {
      out.append(between, start, *end - start);
      start = *end++;
      append_object(columns, row, out);
    });
    out.append(between, start);
  }

  // A last row with no line break gets none: it may yet be completed.
  void append_bad_row(std::string_view fault, std::string& out) {
    for (const auto line : row_.text | std::views::split('\n')) {
      out += fmt::format("{0}{1}{0}{2}\n", bad_row_mark, fault, std::string_view(line));
    }
    lines_written_ += std::ranges::count(row_.text, '\n');
    if (!row_.ended) out.pop_back();
  }

  void append_object(std::span<ArrowArray*> columns, int64_t row, std::string& out) const {
    contract::JsonWriter json(out);
    for (size_t at = 0; at < keys_.size(); ++at) {
      json.raw(keys_[at]);
      if (driver::is_null(*columns[at], row)) {
        json.raw("null");
      } else {
        json.text(driver::bytes_at(*columns[at], row));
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
  driver::Adbc duckdb_ = open_duckdb_reader();
  Spool spool_;
  std::string in_;
  size_t wanted_ = csv_piece_bytes;
  bool ended_ = false;
  /// Of the next row.
  int64_t line_ = 1;
  int64_t lines_written_ = 0;
  CsvRow row_;
  char delimiter_ = ',';
  std::string header_;
  /// Each as it is written before its value.
  std::vector<std::string> keys_;
  size_t key_bytes_ = 0;
  /// Made once the header is known.
  std::optional<Piece> piece_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

InputPtr open_csv(InputPtr text, const std::string& name, const FeedSettings& settings) {
  return std::make_unique<Csv>(std::move(text), name, settings);
}

}  // namespace drumlin::feed

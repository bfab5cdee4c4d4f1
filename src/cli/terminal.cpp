#include "cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/text.h"

namespace drumlin::cli {

namespace {

bool is_watched() {
  static const bool watched = isatty(STDOUT_FILENO) != 0;
  return watched;
}

// JSON escapes only the first 32 controls, and terminals also obey U+0080 to U+009F.
std::string with_upper_controls_escaped(std::string_view text) {
  std::string escaped(text);
  for (unsigned code = 0x80; code <= 0x9F && escaped.contains('\xC2'); ++code) {
    const std::string control{'\xC2', static_cast<char>(code)};
    escaped = replace_all(escaped, control, fmt::format("\\u{:04x}", code));
  }
  return escaped;
}

void write_out(std::string_view text) {
  // A result that was cut short, as by a full disk, must not look like a success.
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    print_error(fmt::format("cannot write the output: {}\n", std::strerror(errno)));
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace

void print(std::string_view text) {
  is_watched() ? write_out(with_upper_controls_escaped(text)) : write_out(text);
}

void print_data(std::string_view text) {
  is_watched() ? write_out(printable_lines(text)) : write_out(text);
}

void print_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string toned(Tone tone, std::string_view text) {
  static const bool colour = is_watched() && std::getenv("NO_COLOR") == nullptr;
  constexpr std::array codes{0, 1, 2, 32, 33, 31};
  if (!colour || tone == Tone::plain) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<size_t>(tone)), printable(text));
}

std::string grid(const std::vector<std::vector<GridCell>>& rows, std::string_view indent) {
  // One long name or type does not push every other row's columns away.
  constexpr size_t widest = 44;
  const auto width_of = [](const GridCell& cell) { return count_characters(printable(cell.text)); };
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], std::min(widest, width_of(row[at])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    text += indent;
    size_t gap = 0;
    for (size_t at = 0; at < row.size(); ++at) {
      if (widths[at] == 0) continue;
      if (!row[at].text.empty()) {
        text += std::string(std::exchange(gap, 0), ' ') + toned(row[at].tone, row[at].text);
      }
      gap += widths[at] - std::min(widths[at], width_of(row[at])) + 2;
    }
    text += '\n';
  }
  return text;
}

}  // namespace drumlin::cli

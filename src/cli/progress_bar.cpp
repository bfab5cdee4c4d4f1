#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "base/text.h"
#include "cli/terminal.h"

namespace drumlin::cli {
namespace {

constexpr int64_t bar_width = 24;
constexpr size_t longest_name = 24;
constexpr std::string_view erase_line = "\r\x1b[K";

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() {
  const char* terminal = std::getenv("TERM");
  watched_ = isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string(terminal) != "dumb");
}

void ProgressBar::show(const app::IngestProgress& progress) {
  if (!watched_) return;
  std::string line(first_characters(printable(progress.source), longest_name));
  if (progress.total > 0) {
    const int64_t done = std::clamp<int64_t>(progress.done, 0, progress.total);
    const int64_t filled = done * bar_width / progress.total;
    line += fmt::format(" [{:#<{}}{:.<{}}] {:3}%", "", filled, "", bar_width - filled,
                        done * 100 / progress.total);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  const auto rate = static_cast<int64_t>(static_cast<double>(progress.rows) / elapsed.count());
  line += fmt::format("  {}  {}/s", counted(progress.rows, "row"), fmt::group_digits(rate));
  // A line that wraps could not be erased.
  print_error(fmt::format("{}{}", erase_line, first_characters(line, terminal_width() - 1)));
  shown_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(shown_, false)) print_error(erase_line);
}

}  // namespace drumlin::cli

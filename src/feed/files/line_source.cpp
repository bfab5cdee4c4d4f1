#include "feed/files/line_source.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "base/interrupt.h"
#include "feed/memory.h"

namespace drumlin::feed {
namespace {

// Small enough that the lines are counted while the bytes are still in the cache.
constexpr size_t read_bytes = size_t{256} << 10;

Error unreadable(std::string_view path, int error) {
  return {"file.unreadable",
          fmt::format("cannot read {}: {}", path, std::generic_category().message(error))};
}

// The whole lines at the start of a text that grows.
struct Lines {
  size_t count = 0;
  size_t end = 0;
  size_t scanned = 0;

  void extend(std::string_view text, size_t most) {
    while (count < most) {
      const size_t at = text.find('\n', scanned);
      scanned = at == std::string_view::npos ? text.size() : at + 1;
      if (at == std::string_view::npos) return;
      ++count;
      end = scanned;
    }
  }
};

}  // namespace

void require_readable(const std::string& path) {
  if (path == "-") return;
  if (access(path.c_str(), R_OK) != 0) throw unreadable(path, errno);
  if (std::filesystem::is_directory(path)) throw unreadable(path, EISDIR);
}

LineSource::LineSource(std::string path, const FeedSettings& /*settings*/)
    : path_(std::move(path)),
      descriptor_(path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) throw unreadable(path_, errno);
  is_file_ = path_ != "-" && S_ISREG(status.st_mode);
}

LineSource::~LineSource() { close(descriptor_); }

size_t LineSource::read_some(std::span<char> into, int64_t offset) const {
  while (true) {
    stop_if_interrupted();
    const ssize_t size = is_file_ ? pread(descriptor_, into.data(), into.size(), offset)
                                  : ::read(descriptor_, into.data(), into.size());
    if (size >= 0) return size;
    if (errno != EINTR) throw unreadable(path_, errno);
  }
}

bool LineSource::wait_for_input() const {
  constexpr int milliseconds = 50;
  stop_if_interrupted();
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  return is_file_ || poll(&watched, 1, milliseconds) > 0;
}

std::string LineSource::digest_of(const Extent& extent) const {
  const auto size = static_cast<size_t>(extent.end - extent.begin);
  const auto bytes = std::make_unique_for_overwrite<char[]>(size);
  for (size_t have = 0; have < size;) {
    const size_t more =
        read_some({bytes.get() + have, size - have}, extent.begin + static_cast<int64_t>(have));
    if (more == 0) return {};
    have += more;
  }
  return digest({bytes.get(), size});
}

void LineSource::pass_skipped() {
  for (; next_skip_ < skips_.size() && skips_[next_skip_].begin <= offset_; ++next_skip_) {
    offset_ = skips_[next_skip_].end;
    line_ += skips_[next_skip_].lines;
  }
}

bool LineSource::read(Chunk& chunk, const std::stop_token& stop) {
  pass_skipped();
  if (finished()) return false;
  if (!chunk.buffer) {
    chunk.buffer = std::make_unique_for_overwrite<char[]>(max_chunk_bytes + text_padding);
    prefer_huge_pages(chunk.buffer.get(), max_chunk_bytes);
  }
  char* const buffer = chunk.buffer.get();
  const auto before_skip = static_cast<size_t>(
      next_skip_ < skips_.size() ? skips_[next_skip_].begin - offset_ : INT64_MAX);
  const size_t room = std::min(std::max(chunk_bytes_.load(), carried_.size()), before_skip);
  const size_t most_lines = within_line_ ? 1 : max_chunk_lines;
  const auto due = std::chrono::steady_clock::now() + std::chrono::seconds(1);

  size_t size = carried_.copy(buffer, room);
  Lines lines;
  lines.extend({buffer, size}, most_lines);
  while (!at_end_ && size < room && lines.count < most_lines) {
    if (!is_file_ && lines.count > 0 && std::chrono::steady_clock::now() > due) break;
    if (lines.count == 0 && size >= first_chunk_bytes) break;
    if (stop.stop_requested()) return false;
    if (!wait_for_input()) continue;
    const size_t more = read_some({buffer + size, std::min(read_bytes, room - size)},
                                  offset_ + static_cast<int64_t>(size));
    at_end_ = more == 0;
    size += more;
    lines.extend({buffer, size}, most_lines);
  }

  const bool complete = lines.count < most_lines && (at_end_ || size == before_skip);
  const size_t end = complete || lines.count == 0 ? size : lines.end;
  const bool cut_short = !complete && lines.count == 0;
  chunk.text = {buffer, end};
  chunk.offset = offset_;
  chunk.first_line = line_;
  chunk.line_breaks = static_cast<int64_t>(lines.count);
  chunk.fragment = within_line_ || cut_short;
  carried_.assign(buffer + end, size - end);
  std::fill_n(buffer + size, text_padding, ' ');
  within_line_ = cut_short;
  offset_ += static_cast<int64_t>(end);
  line_ += chunk.line_breaks;
  return end > 0;
}

}  // namespace drumlin::feed

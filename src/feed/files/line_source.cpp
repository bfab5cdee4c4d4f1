#include "feed/files/line_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "base/text.h"
#include "feed/files/containers.h"
#include "feed/files/decoding.h"
#include "feed/memory.h"

namespace drumlin::feed {
namespace {

// Small enough that the lines are counted while the bytes are still in the cache.
constexpr size_t read_bytes = size_t{256} << 10;

// The whole lines at the start of a text that grows.
struct Lines {
  size_t count = 0;
  /// Those that are not empty. Indented JSON leaves many that are.
  size_t filled = 0;
  size_t end = 0;
  size_t scanned = 0;

  void extend(std::string_view text, size_t most, bool within_line) {
    while (filled < most) {
      const size_t at = text.find('\n', scanned);
      scanned = at == std::string_view::npos ? text.size() : at + 1;
      if (at == std::string_view::npos) return;
      ++count;
      filled += at > end || within_line ? 1 : 0;
      end = scanned;
    }
  }
};

}  // namespace

LineSource::LineSource(std::string path, FeedSettings settings)
    : path_(std::move(path)),
      settings_(std::move(settings)),
      bytes_(open_file(path_, stop_)),
      is_file_(bytes_->file().has_value()) {}

std::string LineSource::digest_of(const Extent& extent) {
  if (!checked_ || checked_offset_ > extent.begin) {
    checked_ = open_lines(from_start(), name(), settings_);
    checked_offset_ = 0;
  }
  checked_->skip(extent.begin - std::exchange(checked_offset_, extent.end));
  const auto size = static_cast<size_t>(extent.end - extent.begin);
  const auto bytes = std::make_unique_for_overwrite<char[]>(size);
  for (size_t have = 0; have < size;) {
    const size_t more = checked_->wait({bytes.get() + have, size - have});
    if (more == 0) return {};
    have += more;
  }
  return digest({bytes.get(), size});
}

void LineSource::skip(std::vector<Extent> extents) {
  skips_ = std::move(extents);
  const auto has_gap = [](const Extent& a, const Extent& b) { return a.end != b.begin; };
  if (!checked_ || skips_.empty() || skips_.front().begin != 0 ||
      skips_.back().end != checked_offset_ ||
      std::ranges::adjacent_find(skips_, has_gap) != skips_.end()) {
    return;
  }
  // The reading that checked the stretches stands where they end.
  lines_ = std::move(checked_);
  offset_ = checked_offset_;
  for (const Extent& extent : std::exchange(skips_, {})) line_ += extent.lines;
}

size_t LineSource::pass_skipped() {
  for (; next_skip_ < skips_.size(); ++next_skip_) {
    const Extent& next = skips_[next_skip_];
    if (offset_ < next.begin) return static_cast<size_t>(next.begin - offset_);
    if (offset_ >= next.end) continue;
    lines_->skip(next.end - std::exchange(offset_, next.end));
    line_ += next.lines;
  }
  return SIZE_MAX;
}

// A checksum comes last, so a damaged archive can give wrong values long before it gives an error.
void LineSource::check_archive() {
  if (!is_file_ || std::exchange(archive_checked_, true)) return;
  auto bytes = std::make_unique<Lookahead>(from_start());
  if (is_compressed(*bytes)) decompressed(std::move(bytes), name())->skip(INT64_MAX);
}

bool LineSource::read(Chunk& chunk, const std::stop_token& stop) {
  stop_ = stop;
  checked_.reset();
  try {
    if (stopped_) return false;
    if (!lines_) lines_ = open_lines(from_start(), name(), settings_);
    if (!fill(chunk)) return false;
    if (!at_end_) check_archive();
  } catch (const Stopped&) {
    stopped_ = true;
    return false;
  }
  lines_->describe(chunk);
  fraction_ = finished() ? 1 : lines_->fraction_read().value_or(0);
  return true;
}

bool LineSource::fill(Chunk& chunk) {
  const size_t before_skip = pass_skipped();
  if (finished()) return false;
  if (!chunk.buffer) {
    chunk.buffer = std::make_unique_for_overwrite<char[]>(max_chunk_bytes + text_padding);
    prefer_huge_pages(chunk.buffer.get(), max_chunk_bytes);
  }
  char* const buffer = chunk.buffer.get();
  const size_t room = std::min(std::max(chunk_bytes_.load(), carried_.size()), before_skip);
  const size_t most_lines = within_line_ ? 1 : max_chunk_lines;
  const auto due = std::chrono::steady_clock::now() + std::chrono::seconds(1);

  size_t size = carried_.copy(buffer, room);
  Lines lines;
  lines.extend({buffer, size}, most_lines, within_line_);
  while (!at_end_ && size < room && lines.filled < most_lines) {
    if (!is_file_ && lines.count > 0 && std::chrono::steady_clock::now() > due) break;
    if (lines.count == 0 && size >= first_chunk_bytes) break;
    if (stop_.stop_requested()) throw Stopped();
    const auto more = lines_->read({buffer + size, std::min(read_bytes, room - size)});
    at_end_ = !more;
    size += more.value_or(0);
    lines.extend({buffer, size}, most_lines, within_line_);
  }

  const bool complete = lines.filled < most_lines && (at_end_ || size == before_skip);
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

Chunk read_body(std::string body, const FeedSettings& settings, size_t limit) {
  const InputPtr lines = open_lines(open_bytes(std::move(body)), "the body", settings);
  limit = std::min(limit, max_chunk_bytes);
  std::string text;
  while (lines->append_to(text, read_bytes)) {
    if (text.size() <= limit) continue;
    throw Error("request.too-large",
                fmt::format("the body's records are more than {} as JSON Lines",
                            counted(static_cast<long long>(limit), "byte")),
                "send them in several requests");
  }
  Chunk chunk{.line_breaks = std::ranges::count(text, '\n'),
              .buffer = std::make_unique<char[]>(text.size() + text_padding)};
  chunk.text = {chunk.buffer.get(), text.copy(chunk.buffer.get(), text.size())};
  lines->describe(chunk);
  return chunk;
}

}  // namespace drumlin::feed

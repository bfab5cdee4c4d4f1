// A file or a stream, read as chunks of whole lines. Whatever its container, offsets and digests
// are those of the JSON Lines that it becomes.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "feed/chunk.h"
#include "feed/files/input.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// A stretch of a source.
struct Extent {
  int64_t begin = 0;
  int64_t end = 0;
  /// The line breaks within it.
  int64_t lines = 0;
};

/// For one thread at a time. Reading throws what open_lines and its result do.
class LineSource {
 public:
  /// "-" is standard input. Throws file.unreadable.
  explicit LineSource(std::string path, FeedSettings settings = {});
  LineSource(const LineSource&) = delete;
  LineSource& operator=(const LineSource&) = delete;

  /// False for standard input and pipes, which can be read only once.
  bool is_file() const { return is_file_; }
  /// The digest of a stretch of a file, or nothing if the file ends before it does. Asking in the
  /// order of the stretches reads the file once.
  std::string digest_of(const Extent& extent);
  /// Stretches of a file to pass over, in order.
  void skip(std::vector<Extent> extents);

  /// Sets the size of the next chunks, within Chunk's bounds. Safe on any thread.
  void prefer_chunks_of(size_t bytes) {
    chunk_bytes_ = std::clamp(bytes, first_chunk_bytes, max_chunk_bytes);
  }

  /// False at the end, or once told to stop, which is for good. A stream's lines are handed over
  /// within a second of arriving.
  bool read(Chunk& chunk, const std::stop_token& stop = {});
  bool finished() const { return at_end_ && carried_.empty(); }
  /// From 0 to 1. None for a stream. Safe on any thread.
  std::optional<double> fraction_read() const {
    return is_file_ ? std::optional(fraction_.load()) : std::nullopt;
  }

 private:
  std::string name() const { return path_ == "-" ? "standard input" : path_; }
  InputPtr from_start() { return is_file_ ? open_again(*bytes_, path_, stop_) : std::move(bytes_); }
  bool fill(Chunk& chunk);
  /// Says how many bytes lie before the next stretch to pass over.
  size_t pass_skipped();
  void check_archive();

  std::string path_;
  FeedSettings settings_;
  std::stop_token stop_;
  /// A stream's is handed to `lines_` by the first read. A file's is only opened again.
  InputPtr bytes_;
  InputPtr lines_;
  bool is_file_;
  bool stopped_ = false;
  /// A second reading, for digests, and how far it is.
  InputPtr checked_;
  int64_t checked_offset_ = 0;
  bool archive_checked_ = false;
  std::atomic<size_t> chunk_bytes_ = first_chunk_bytes;
  std::atomic<double> fraction_ = 0;
  std::vector<Extent> skips_;
  size_t next_skip_ = 0;
  int64_t offset_ = 0;
  int64_t line_ = 1;
  /// Read already, and the start of the next chunk.
  std::string carried_;
  bool within_line_ = false;
  bool at_end_ = false;
};

/// A request's body as one chunk. Throws request.too-large if it becomes more than `limit` bytes.
Chunk read_body(std::string body, const FeedSettings& settings, size_t limit = max_chunk_bytes);

}  // namespace drumlin::feed

// A file or a stream, read as chunks of whole lines.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "feed/chunk.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// A stretch of a source.
struct Extent {
  int64_t begin = 0;
  int64_t end = 0;
  /// The line breaks within it.
  int64_t lines = 0;
};

/// Throws file.unreadable if a LineSource could not open the path.
void require_readable(const std::string& path);

/// For one thread at a time.
class LineSource {
 public:
  /// "-" is standard input. Throws file.unreadable.
  explicit LineSource(std::string path, const FeedSettings& settings = {});
  LineSource(const LineSource&) = delete;
  LineSource& operator=(const LineSource&) = delete;
  ~LineSource();

  /// False for standard input and pipes, which can be read only once.
  bool is_file() const { return is_file_; }
  /// The digest of a stretch of a file, or nothing if the file ends before it does.
  std::string digest_of(const Extent& extent) const;
  /// Stretches of a file to pass over, in order.
  void skip(std::vector<Extent> extents, bool /*hand_over*/ = false) {
    skips_ = std::move(extents);
  }

  /// Sets the size of the next chunks, within the bounds above. Safe on any thread.
  void prefer_chunks_of(size_t bytes) {
    chunk_bytes_ = std::clamp(bytes, first_chunk_bytes, max_chunk_bytes);
  }

  /// False at the end, or once told to stop. A stream's lines are handed over within a second of
  /// arriving.
  bool read(Chunk& chunk, const std::stop_token& stop = {});
  bool finished() const { return at_end_ && carried_.empty(); }

 private:
  void pass_skipped();
  size_t read_some(std::span<char> into, int64_t offset) const;
  bool wait_for_input() const;

  std::string path_;
  int descriptor_;
  bool is_file_ = false;
  std::atomic<size_t> chunk_bytes_ = first_chunk_bytes;
  std::vector<Extent> skips_;
  size_t next_skip_ = 0;
  int64_t offset_ = 0;
  int64_t line_ = 1;
  /// Read already, and the start of the next chunk.
  std::string carried_;
  bool within_line_ = false;
  bool at_end_ = false;
};

}  // namespace drumlin::feed

#include "app/feed/intake.h"

#include <algorithm>
#include <memory>
#include <ranges>

#include "feed/memory.h"

namespace drumlin::app {
namespace {

constexpr size_t haul_bytes = size_t{48} << 20;

}  // namespace

std::string_view Haul::keep(std::string_view text) {
  const size_t at = kept_;
  kept_ += text.size();
  if (kept_ > haul_bytes) {
    std::string& copy = spilled_.emplace_back(text).append(feed::text_padding, ' ');
    return std::string_view(copy).substr(0, text.size());
  }
  if (!chunk.buffer) {
    chunk.buffer = std::make_unique_for_overwrite<char[]>(haul_bytes + feed::text_padding);
    feed::prefer_huge_pages(chunk.buffer.get(), haul_bytes);
  }
  char* const copy = chunk.buffer.get() + at;
  std::fill_n(std::ranges::copy(text, copy).out, feed::text_padding, ' ');
  return {copy, text.size()};
}

void Haul::clear() {
  chunk.messages.clear();
  arrivals.clear();
  unreadable.clear();
  first.clear();
  reached.clear();
  spilled_.clear();
  kept_ = 0;
  more = false;
}

bool Haul::is_full() const {
  return kept_ >= haul_bytes || chunk.messages.size() + unreadable.size() >= feed::max_chunk_lines;
}

Part slice(const Haul& haul, const Part& part, size_t begin, size_t end) {
  const auto between = [&](const auto& items) {
    const auto place = [&](const auto& item) { return haul.place_of(item); };
    return std::vector(std::ranges::lower_bound(items, begin, {}, place),
                       std::ranges::lower_bound(items, end, {}, place));
  };
  return {between(part.records), between(part.rejects), begin, end};
}

}  // namespace drumlin::app

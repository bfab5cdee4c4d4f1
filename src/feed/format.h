// How a source's JSON texts become records: as they are, or out of an envelope.
#pragma once

#include <memory>

#include "feed/chunk.h"
#include "feed/records.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// For one source.
class Format {
 public:
  virtual ~Format() = default;

  /// Fills `records` anew, reusing its memory. Each text gives records, a reject or, if it only
  /// speaks of others, nothing.
  virtual void decode(const Chunk& chunk, Records& records) = 0;

  /// True if a text can depend on an earlier one. Chunks must then be decoded one at a time and in
  /// order, those that an earlier run loaded included. Otherwise threads may share the format.
  virtual bool remembers() const { return false; }
};

/// Throws usage.unknown-format, usage.bad-format-option or feed.bad-metadata.
std::unique_ptr<Format> make_format(const FeedSettings& settings);

}  // namespace drumlin::feed

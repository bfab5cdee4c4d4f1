// Telling a file that is not JSON Lines from one with a few bad lines.
#pragma once

#include <string>

#include "feed/chunk.h"
#include "feed/records.h"

namespace drumlin::feed {

/// Throws feed.not-json-lines if a source's first chunk, decoded as `records`, shows it to be in
/// another format. Without this, each of its lines would be a dead letter.
void refuse_other_formats(const Chunk& chunk, const Records& records, const std::string& file);

}  // namespace drumlin::feed

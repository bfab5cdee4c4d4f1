// From a file's bytes to those that it stands for: decompressed, and in UTF-8.
#pragma once

#include <memory>
#include <string>

#include "feed/files/input.h"

namespace drumlin::feed {

/// Past its first `free_expansion_bytes`, an archive may give this many bytes for each of its own.
constexpr size_t max_expansion = 1000;
constexpr size_t free_expansion_bytes = size_t{64} << 20;

bool is_compressed(Lookahead& bytes);

/// Expands gzip or zstd, of any number of members, and passes anything else on. Reading the result
/// throws feed.bad-archive.
std::unique_ptr<Lookahead> decompressed(std::unique_ptr<Lookahead> bytes, const std::string& name);

/// Converts text from the encoding of its byte order mark or, if it has none, the named one.
/// Throws usage.bad-format-option, and reading the result feed.bad-encoding.
std::unique_ptr<Lookahead> in_utf8(std::unique_ptr<Lookahead> bytes, const std::string& name,
                                   std::string encoding);

}  // namespace drumlin::feed

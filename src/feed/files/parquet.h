// Parquet as JSON Lines.
#pragma once

#include <string>

#include "feed/files/input.h"

namespace drumlin::feed {

/// A line for each row, with the file's types declared. Bytes that are not a regular file's are
/// copied to a temporary one first. It and reading the result throw feed.bad-parquet.
InputPtr open_parquet(InputPtr bytes, const std::string& name);

}  // namespace drumlin::feed

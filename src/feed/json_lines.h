// JSON Lines: one object per line.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "feed/chunk.h"
#include "feed/records.h"

namespace drumlin::feed {

/// A record with objects and arrays nested deeper than this is a dead letter.
constexpr int max_depth = 200;

/// Fills `records` anew, reusing its memory. Every byte is checked: each line that is not blank
/// gives a record or a reject, and so does each message. `schema` is for those that have none.
void decode_json_lines(const Chunk& chunk, Records& records, const DeclaredPtr& schema = nullptr);

/// The same for objects that Drumlin wrote itself, with no limit on their size. A record's `line`
/// is its index. It pads the texts, and the result points into them.
Records decode_json_objects(std::span<std::string> objects);

}  // namespace drumlin::feed

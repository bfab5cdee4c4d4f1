// A record's key as one text, which outlasts a column's widening or renaming: a JSON array.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "batch/batch.h"
#include "feed/target.h"

namespace drumlin::feed {

/// `cells` are the key's columns in the order of the key, with that row set.
std::string record_key(std::span<const BatchColumn> cells, size_t row);
/// None if a value does not fit its column. Every field of the key must have one.
std::optional<std::string> record_key(const Target& target, std::span<const Value> values);

/// Empty columns for the key's fields.
std::vector<BatchColumn> key_columns(const Target& target, size_t rows);
/// The key's columns again, from such texts. It leaves out one that no longer fits them.
Batch key_batch(const Target& target, std::span<const std::string> keys);

}  // namespace drumlin::feed

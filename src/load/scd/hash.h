// The value of scd_hash, whose format docs/models.md specifies: "1:COLUMNS:VALUES".
//
// Loads compare columns, not hashes. What they read here is which columns a row was last compared
// on, so that a column that is new to the row can be told from one that was NULL.
#pragma once

#include <string>
#include <string_view>

#include "load/scd/terms.h"

namespace drumlin::load {

constexpr int hash_length = 43;

/// The literal that starts the hash of a row compared on all the tracked columns.
std::string compared_prefix(const Terms& terms);
/// The same for an adopted row, which has not been compared on any.
std::string adopted_prefix();
/// The start of a stored row's hash; '' if it has none.
std::string stored_prefix(const Terms& terms, std::string_view row);

/// The hash of a row's tracked columns, after `prefix`.
std::string row_hash(const Terms& terms, std::string_view row, std::string_view prefix);

/// The number of leading tracked columns that a stored row was compared on. NULL if they were not
/// the leading ones, or if it never was.
std::string compared_columns(const Terms& terms, std::string_view row);

/// That a tracked column, counted from 1, is not new to a row. `digits` is the row's _drumlin_new.
std::string was_compared(std::string_view digits, int position);

}  // namespace drumlin::load

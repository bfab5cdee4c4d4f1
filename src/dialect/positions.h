// Where rows lie in a table's storage, on engines that can read one stretch of it by itself.
#pragma once

#include <cstdint>
#include <string>

#include "dialect/dialect.h"

namespace drumlin {

/// Selects a number that every row's position is below. Empty if the table's rows have none.
std::string count_positions(const Dialect& dialect, const Table& table);

/// That a row's position is at least `from` and below `to`. A row may move at any time.
std::string lies_between(const Dialect& dialect, int64_t from, int64_t to);

}  // namespace drumlin

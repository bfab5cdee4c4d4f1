// What a Parquet file's footer says, and a footer under which DuckDB alters no value.
//
// DuckDB cuts nanoseconds from times, from timestamps in UTC and from INT96, misreads decimals of
// more than 38 digits, and renames columns that differ only in case. Without their annotations it
// gives those values as they are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/type.h"

namespace drumlin::feed {

struct ParquetFooter {
  int64_t rows = 0;
  std::vector<std::string> columns;
  /// For each value that is not nested further, in order: its type, if `plain` hides that.
  std::vector<std::optional<Type>> leaves;
  /// The footer without those annotations.
  std::string plain;
};

/// From Thrift's compact encoding. None if it is damaged.
std::optional<ParquetFooter> read_parquet_footer(std::string_view bytes);

}  // namespace drumlin::feed

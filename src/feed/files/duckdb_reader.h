// DuckDB as the reader of Parquet, whatever the warehouse.
#pragma once

#include <string>
#include <string_view>

#include "driver/adbc.h"

namespace drumlin::feed {

/// A connection to a database in memory, which fetches and writes nothing.
driver::Adbc open_duckdb_reader();

/// An open file's path as a literal. Its own could be taken for a pattern, or for partitions.
std::string path_literal(int descriptor);

/// A temporary file with no name, so that nothing is left of it. Throws file.unwritable.
class Spool {
 public:
  Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  int descriptor() const { return descriptor_; }
  void append(std::string_view bytes);
  void cut_to(int64_t size);

 private:
  int descriptor_;
  int64_t size_ = 0;
};

}  // namespace drumlin::feed

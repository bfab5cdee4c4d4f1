#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "driver/postgres.h"
#include "warehouse/catalogue.h"

namespace drumlin {

void read_postgres_catalogue(const Fetch& fetch, const Selection& selection, Catalogue& catalogue);

/// Asks the catalogue about each of Postgres's own types once, and about users' types each time.
class PostgresResultTypes {
 public:
  /// A result's columns with their types, as a table's columns would have them.
  std::vector<Column> columns(const Fetch& fetch,
                              std::span<const driver::Postgres::ResultColumn> result);

 private:
  /// What the catalogue last said, by a type's OID and modifier.
  std::map<std::pair<uint32_t, int>, Row> known_;
};

}  // namespace drumlin

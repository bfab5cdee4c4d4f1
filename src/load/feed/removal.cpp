// ClickHouse's DELETE writes only a mask, and only in the parts that it hits. Rows are named to it
// by part and offset. Those never come to mean another row, so a row that another writer adds
// meanwhile is safe, and replicas need no work table. A merge renames a part, which then hides its
// rows from the DELETE: so they are looked for again, until none is left.
#include "load/feed/removal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "base/diagnostic.h"
#include "dialect/ddl.h"

namespace drumlin::load {
namespace {

constexpr int most_rounds = 100;

// A column of the table's own would hide the engine's.
bool can_locate(const Dialect& dialect, const Table& table) {
  return table.storage.engine.ends_with("MergeTree") && !dialect.find_column(table, "_part") &&
         !dialect.find_column(table, "_part_offset");
}

// `rows` selects _drumlin_part and _drumlin_offset.
void remove_located(Warehouse& warehouse, const Table& table, const std::string& rows) {
  const Dialect& dialect = warehouse.dialect();
  // A replicated mutation travels as text in one Keeper node, which holds 1 MB.
  const int most_rows = table.storage.engine.starts_with("Replicated") ? 50'000 : 1'000'000;
  const std::string by_part = fmt::format(
      "SELECT _drumlin_part, arrayStringConcat(groupArray(_drumlin_offset), ',')\n"
      "FROM ({} LIMIT {})\nGROUP BY _drumlin_part\nSETTINGS final = 0, apply_deleted_mask = 1",
      rows, most_rows);
  for (int round = 0; round < most_rounds; ++round) {
    std::vector<std::string> places;
    for (const Row& row : warehouse.query(by_part)) {
      // As text, the list is one node of the statement, which is analysed again for each part.
      places.push_back(
          fmt::format("(_part = {} AND bitmapContains(bitmapBuild(CAST('[{}]' AS Array(UInt64))), "
                      "_part_offset))",
                      dialect.literal(*row[0]), *row[1]));
    }
    if (places.empty()) return;
    warehouse.execute(fmt::format("DELETE FROM {} WHERE {}", dialect.quote(table.name),
                                  fmt::join(places, "\nOR ")));
  }
  throw Error({"warehouse.conflict",
               fmt::format("rows of {} are still there after {} deletes of them",
                           to_string(table.name), most_rounds),
               "stop whatever else writes the same keys, and load again"},
              Retry::may_help);
}

}  // namespace

void remove_matching(Warehouse& warehouse, const Table& table, const std::string& predicate) {
  const Dialect& dialect = warehouse.dialect();
  if (!can_locate(dialect, table)) {
    warehouse.execute(dialect.ddl().delete_rows(table, predicate));
    return;
  }
  remove_located(
      warehouse, table,
      fmt::format("SELECT _part AS _drumlin_part, _part_offset AS _drumlin_offset FROM {} WHERE {}",
                  dialect.quote(table.name), predicate));
}

// A part's name is PARTITION_FIRSTBLOCK_…, and of a key's rows the one in the latest block stands.
void remove_replaced(Warehouse& warehouse, const Table& table, std::span<const std::string> key,
                     const std::string& predicate) {
  const Dialect& dialect = warehouse.dialect();
  if (!can_locate(dialect, table)) {
    warehouse.execute(fmt::format("OPTIMIZE TABLE {} FINAL", dialect.quote(table.name)));
    return;
  }
  remove_located(
      warehouse, table,
      fmt::format("SELECT _drumlin_part, _drumlin_offset FROM (\n"
                  "  SELECT _part AS _drumlin_part, _part_offset AS _drumlin_offset, row_number() "
                  "OVER (PARTITION BY {}\n"
                  "    ORDER BY toInt64(splitByChar('_', _part)[2]) DESC, _part_offset DESC) "
                  "AS _drumlin_age\n"
                  "  FROM {} WHERE {}\n) WHERE _drumlin_age > 1",
                  dialect.quote_list(key), dialect.quote(table.name), predicate));
}

}  // namespace drumlin::load

// How far each partition of a broker is stored in one table, recorded with its rows.
// docs/kafka.md gives the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/diagnostic.h"
#include "load/feed/log.h"

namespace drumlin::load {

/// By partition: every message for the table that lies before this offset is in it. A partition's
/// name holds neither a space nor an equals sign.
using Marks = std::map<std::string, int64_t>;

/// What was stored when it is called. It needs no lease.
Marks stored_marks(Warehouse& warehouse, const TableName& table);

/// Whether a write failed because another writer has moved the marks since they were read.
bool is_overtaken(const Error& error);

/// One table's marks. The caller holds the table's lease, and drops this after a failed write.
class OffsetLog {
 public:
  OffsetLog(Warehouse& warehouse, TableName table);

  /// Reads the marks. A batch that was begun and not finished is stored if its rows all arrived,
  /// and otherwise they are removed. Returns the rows that may be there though it cannot tell.
  int64_t settle(const std::optional<Table>& live);
  const Marks& marks() const { return marks_; }

  /// Raises the marks, and gives what records that. It must be written.
  Checkpoint advance(const Marks& reached);
  void forget();

 private:
  void prepare();
  std::string statement(std::string_view status, int64_t batch_id, int64_t rows) const;
  void record_marks(Marks marks);

  Warehouse& warehouse_;
  const Dialect& dialect_;
  TableName table_;
  bool exists_ = false;
  bool swept_ = false;
  /// Counts the changes of the marks. 0: the table has no entry.
  int64_t turn_ = 0;
  Marks marks_;
};

}  // namespace drumlin::load

// A feed's changes as SCD 2 versions, by the strategy that models use.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "load/feed/write.h"

namespace drumlin::load {

/// Names are those of columns.
struct Versioning {
  /// Those that the feed writes, the key's included.
  std::vector<Column> columns;
  std::vector<std::string> untracked;
  /// The old and the new column of each rename that may yet be approved.
  std::vector<std::pair<std::string, std::string>> twins;
  /// Given what is stored in `_extra`: by row, whether it changes a value that is parked.
  std::function<std::vector<bool>(std::map<size_t, std::string>)> changes_parked;
};

/// What a row of the batch is. Those of one key are together, in order.
struct VersionStep {
  /// It is the first of its key.
  bool first = false;
  bool removes = false;
  /// It takes nothing from the stored version.
  bool fresh = false;
  /// It takes effect then or, if its key has got that far, a microsecond after.
  Instant at;
};

/// A cell that was not sent keeps the value of the current version. Otherwise as write().
void write_versions(Warehouse& warehouse, const Table& table, Batch batch,
                    const std::vector<VersionStep>& steps, const Versioning& versioning,
                    const Write& how);

/// Closes the current version of every key but those of `kept`. Otherwise as truncate().
void close_versions(Warehouse& warehouse, const Table& table, Batch kept, Instant at,
                    const std::string& until, const Versioning& versioning, const Write& how);

/// On an engine without transactions: writes the rest of a batch whose position was recorded.
void finish_versions(Warehouse& warehouse, const Table& table);

}  // namespace drumlin::load

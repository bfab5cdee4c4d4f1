// Writing one batch of a feed, together with its position.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/batch.h"
#include "load/feed/keys.h"
#include "load/feed/log.h"
#include "warehouse/warehouse.h"

namespace drumlin::load {

struct Write {
  /// Columns. With any, the batch has one row per key, which updates the table's or is added.
  std::vector<std::string> key;
  /// Null if the table has no `_extra`.
  const Column* extra = nullptr;
  /// Gives the batch's `_extra` anew, from what is stored under the keys of some of its rows.
  std::function<BatchColumn(std::map<size_t, std::string>)> merge_extra;
  /// Columns that a new row cannot do without. Rows with a new key that lack one are not stored,
  /// and are reported before the rest is.
  std::vector<std::string> required;
  std::function<void(std::span<const size_t>)> report_incomplete;
  /// The rows whose keys were deleted earlier in the batch, and so are new.
  std::vector<size_t> fresh;
  /// The keys' source positions after the batch.
  std::vector<KeyRow> orders;
  /// None for a source that cannot be read again.
  std::optional<Checkpoint> position;
  /// Differs between the writers that work on the table at one time.
  int slot = 0;

  /// Records the position, if there is one, as stored with so many rows.
  void record(Warehouse& warehouse, size_t rows) const {
    if (position) position->record(warehouse, static_cast<int64_t>(rows), BatchStatus::stored);
  }
};

/// Whether the table ends up the same in whatever order batches are appended to it.
bool takes_any_order(const Table& table);

/// If it throws or the process dies, the batch is either stored with its position, or safe to write
/// again once FeedLog::progress has settled it.
/// The keys of `removed` are deleted first.
void write(Warehouse& warehouse, const Table& table, Batch batch, const Write& how,
           Batch removed = Batch(0));

/// Deletes every row but those with the keys of `kept`, and forgets the positions up to `until`.
void truncate(Warehouse& warehouse, const Table& table, Batch kept, const std::string& until,
              const Write& how);

}  // namespace drumlin::load

// The one way from routed records into a feed's table, whatever kind that is.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "feed/routing.h"
#include "load/feed/keeping.h"
#include "load/feed/write.h"

namespace drumlin::app {

struct Delivery {
  load::Keeping keeping;
  /// None for a source that cannot be read again.
  decltype(load::Write::position) position;
  /// Differs between the writers that work on the table at one time, which only appends may.
  int slot = 0;
  /// Makes dead letters of records that the routing accepted and the table's rows rule out. It is
  /// called before the part is stored, and at most once for a record.
  std::function<void(std::span<const feed::Reject>)> keep;
};

struct Written {
  /// Deletes that were applied, and changes that lost to later ones.
  int64_t deleted = 0;
  int64_t late = 0;
};

/// Writes the part and its position. The routing's table must exist, with columns for the key. If
/// it throws or the process dies, the part is either stored with its position, or safe to write
/// again once resume_writing() and the log have settled it. Throws feed.no-place.
Written write_part(Warehouse& warehouse, feed::Routing& routing, const Delivery& delivery);

/// Call it on taking the table's lease, before the log is read. It finishes what a writer that died
/// had committed. False if the table is gone or was emptied, other than by its source's deletes:
/// its keys' positions are then forgotten, and so should its batches be.
bool resume_writing(Warehouse& warehouse, const TableName& name, const std::optional<Table>& live);

}  // namespace drumlin::app

// Loading a model: the statements, and running them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "load/scd/model.h"
#include "warehouse/warehouse.h"

namespace drumlin::load {

struct LoadOptions {
  /// The effective time. None: the warehouse's clock, read once, when the source has been staged.
  std::optional<Instant> at;
  /// The most keys that someone approved closing as deleted, from an earlier outcome's
  /// `counts.deleted`. It matters only for a load that would otherwise wait.
  int64_t approved_deletes = 0;
  /// Where a load that its time does not identify keeps what it replaced. None: it keeps nothing.
  std::optional<TableName> journal;
};

struct LoadCounts {
  /// Keys that had no current row; for an append, rows.
  int64_t inserted = 0;
  /// Changes to a key that had one: it was overwritten, or closed and followed by a new version.
  int64_t updated = 0;
  /// Keys that left the source, and were closed or removed.
  int64_t deleted = 0;
  /// Other writers' rows that became versions.
  int64_t adopted = 0;
  /// Current rows amended in place: a new column was filled, or an untracked one changed.
  int64_t filled = 0;
  /// Source rows older than their key's current row.
  int64_t late = 0;
  int64_t unchanged = 0;

  bool operator==(const LoadCounts&) const = default;
};

struct LoadOutcome {
  LoadCounts counts;
  /// The load would close more than half of `current_keys`, and more than 100, as deleted. Nothing
  /// was written: `counts` says what would have been.
  bool needs_approval = false;
  /// The keys that were current and in the model's scope before the load. Counted only if more than
  /// 100 are deleted.
  int64_t current_keys = 0;
  /// The effective time, if the table keeps versions and the load changed it.
  std::optional<Instant> at;
  /// Set if it kept a journal.
  std::optional<TableName> journal;
};

/// The model's tables as they are now.
LiveTables describe(Warehouse& warehouse, const Model& model);

/// The statements that load() runs, without semicolons, as a user could paste them into a console
/// once needs() are met. `live` is the tables as they are now, met or not. No I/O; throws as
/// needs() does. The result depends only on the arguments.
std::vector<std::string> script(const Dialect& dialect, const Model& model, const LiveTables& live,
                                std::optional<Instant> at = std::nullopt);

/// Loads a model whose needs() are met. The source is evaluated once. A load that throws has
/// changed nothing or, on an engine without transactions, is finished by the next one.
LoadOutcome load(Warehouse& warehouse, const Model& model, const LoadOptions& options = {});

}  // namespace drumlin::load

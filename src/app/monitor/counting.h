// Keeps the state's counters. Most follow from the ledger and the registry's versions, which are
// each counted once, by whichever process comes first. The calls here add what those do not hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "app/session.h"

namespace drumlin::app {

/// Counts the ledger entries and the versions that are new.
void count_history(Session& session);

struct LoadErrors {
  /// The declared feed's name, else the table's.
  std::string feed;
  TableName table;
  /// Records that became dead letters.
  int64_t decode = 0;
  /// Values that were parked because they do not fit the column that their field has.
  int64_t type = 0;
  /// When the batch was read, which is before any migration that it caused. None: now.
  std::optional<Instant> came_at;
};

/// For each batch, once it is stored. With no errors it does not touch the state.
void count_load_errors(Session& session, const LoadErrors& errors);

/// The registry turned a schema down.
void count_refused_schema(Session& session, const std::string& subject);

}  // namespace drumlin::app

// `erase`: removing one key from a table, and from all that Drumlin keeps beside it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

struct EraseRequest {
  /// As the user typed them. Each part of the key is NAME=VALUE, or a value in the key's order.
  std::string table;
  std::vector<std::string> key;
  bool dry_run = false;
};

struct ErasedRows {
  TableName table;
  int64_t rows = 0;
};

/// It holds no value of the key.
struct Erasure {
  TableName table;
  bool dry_run = false;
  std::vector<std::string> key_columns;
  /// The table itself, and each history, copy and clone that had any.
  std::vector<ErasedRows> tables;
  int64_t dead_letters = 0;
  int64_t samples = 0;
  /// Where the key's values may still be, and what to do about each.
  std::vector<std::string> not_reached;
};

/// Feeds leave the key's records out from then on. It is safe to repeat, and finishes what an
/// interruption left. Throws erase.unknown-table or usage.bad-key.
Erasure erase(Session& session, const EraseRequest& request);

struct Readmission {
  TableName table;
  bool was_erased = false;
};

/// Lets feeds load the key again.
Readmission readmit(Session& session, const EraseRequest& request);

}  // namespace drumlin::app

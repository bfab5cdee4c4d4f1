// What the warehouse itself records of a feed: the state that it writes with, and which stretches
// of which sources are stored. docs/feeds.md gives the format.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/warehouse.h"

namespace drumlin::load {

/// Where an engine has no transactions, this column says which batch each appended row came in.
constexpr std::string_view batch_word = "_drumlin_batch";

/// A stretch of a source, whose records are written as one batch.
struct Position {
  std::string source;
  /// Names one reading of the source, from its start and through any interruptions.
  std::string load;
  int64_t begin = 0;
  int64_t end = 0;
  int64_t lines = 0;
  /// Of the stretch's bytes.
  std::string digest;

  /// Positive, and the same whenever this stretch is written in this load.
  int64_t batch_id() const;
};

enum class BatchStatus {
  stored,
  begun,           ///< Its rows carry its id, so that they can be counted.
  begun_unmarked,  ///< Nothing will tell whether its rows arrived.
};

struct Progress {
  /// In order. Batches are written side by side, so there may be gaps.
  std::vector<Position> stored;
  /// Not in `stored`, though their rows may be in the table.
  int64_t rows_in_doubt = 0;
};

/// How a writer records a batch, whatever its source.
struct Checkpoint {
  /// Positive. Appended rows carry it where the engine has no transactions.
  int64_t batch_id = 0;
  /// Run those for `stored` in the transaction that writes the rows or, without one, after them;
  /// and those for begun before rows that a second write would double.
  std::function<std::vector<std::string>(int64_t rows, BatchStatus)> statements;

  void record(Warehouse& warehouse, int64_t rows, BatchStatus status) const {
    for (const std::string& statement : statements(rows, status)) warehouse.execute(statement);
  }
};

Checkpoint checkpoint_of(const Dialect& dialect, const TableName& table, Position position);

/// One table's entries. The caller holds the table's lease.
class FeedLog {
 public:
  /// Throws feed.newer-format.
  FeedLog(Warehouse& warehouse, TableName table);

  /// For a caller that has taken the lease anew. It throws as the constructor does.
  void read_again();

  /// The id of the state that the feed writes with. Empty if no feed has written.
  const std::string& state() const { return state_; }
  /// Records that id, making the log's tables if need be. Call it before anything is written.
  void claim(const std::string& state);

  /// Settles the source's batches that were begun and not finished: one whose rows all arrived is
  /// stored, and of any other the rows are removed.
  Progress progress(const std::string& source, const Table& live);
  /// The batches of one source, or with none of all.
  void forget(const std::optional<std::string>& source);
  /// Puts one entry in place of the stored ones that make up this stretch.
  void join(const Position& whole);

 private:
  void read_state();
  void await_orphans();

  Warehouse& warehouse_;
  const Dialect& dialect_;
  TableName table_;
  /// Picks the table's entries.
  std::string ours_;
  bool exists_ = false;
  std::string state_;
};

}  // namespace drumlin::load

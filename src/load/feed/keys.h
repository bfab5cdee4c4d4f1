// The table beside a feed's own that has the source position of each key, deleted keys included.
// docs/cdc.md gives the format.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "batch/batch.h"
#include "load/feed/stage.h"
#include "warehouse/warehouse.h"

namespace drumlin::load {

/// The key under which the position of the latest truncate is kept.
constexpr std::string_view every_key = "*";
/// In a history, a key followed by this and a digest stands for one change that has arrived.
constexpr char change_mark = '#';

struct KeyRow {
  std::string key;
  std::string position;
  bool present = false;
  std::string detail;
};

/// The caller holds the lease of the feed's table.
class KeyTable {
 public:
  KeyTable(Warehouse& warehouse, const TableName& target);

  const Table& table() const { return table_; }
  /// Whether a row that is inserted takes the place of the one with its key.
  bool replaces_rows() const { return !table_.storage.engine.empty(); }
  bool exists() const;
  /// Does nothing if it exists. Call it outside a transaction, before the methods below.
  void create();

  /// The rows with these keys whose position is not before the one given with the key.
  std::vector<KeyRow> find(std::span<const KeyRow> wanted);
  /// The keys that are present, and were changed after a position.
  std::vector<std::string> changed_after(const std::string& position);
  bool has_present_keys();

  /// Removes the keys that were not changed after the position. Empty: all of them.
  std::string forget_until(const std::string& position) const;
  /// Removes all that it has of a key, if it exists.
  void erase(const std::string& key);
  void drop();

  /// The statements that put the rows of a KeyUpdate's stage in place.
  std::vector<std::string> update_statements() const;
  TableName stage_name() const;

 private:
  std::string position_is(std::string_view comparison, const std::string& position) const;

  Warehouse& warehouse_;
  const Dialect& dialect_;
  Table table_;
};

/// Rows for a KeyTable, which are staged and then written with the batch that they belong to.
class KeyUpdate {
 public:
  /// A stage lets a later run finish the update, with statements().
  enum class Staging { always, if_needed };

  /// With no rows it does nothing.
  KeyUpdate(Warehouse& warehouse, const TableName& target, std::span<const KeyRow> rows,
            Staging staging = Staging::always);

  void fill();
  void apply();
  /// What apply() runs, if the rows are staged.
  std::vector<std::string> statements() const;
  std::vector<std::string> removal() const;

 private:
  Warehouse& warehouse_;
  KeyTable keys_;
  Batch batch_;
  std::optional<Stage> stage_;
};

}  // namespace drumlin::load

// Which column of a table plays which part in a strategy, once the model's needs are met.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dialect/dml.h"
#include "load/scd/model.h"

namespace drumlin::load {

/// A column that the model writes, other than its key.
struct Attribute {
  Column column;
  /// Its change makes a new version.
  bool tracked = false;
  /// COL_previous and COL_current, where the strategy keeps them.
  std::optional<Column> previous;
  std::optional<Column> current;
  /// The column that this may be a new name for. It stands in for a NULL when rows are compared.
  std::optional<Column> twin;
};

struct AuditColumns {
  Column hash;
  Column is_active;
  Column start;
  Column end;
  /// The end column is not one that Drumlin would make, so open rows may hold a far date, not NULL.
  bool own_open_end = false;
  /// What else a dbt snapshot keeps.
  std::optional<Column> dbt_id;
  std::optional<Column> dbt_updated_at;
  std::optional<Column> dbt_is_deleted;
};

struct Layout {
  const Dialect* dialect = nullptr;
  /// Never scd4, which is a type 1 table and a type 2 table.
  WriteMode mode = WriteMode::scd1;
  /// With its needs met.
  Table table;
  std::vector<NeededColumn> needed;

  std::vector<Column> key;
  /// In the table's order.
  std::vector<Attribute> attributes;
  /// One of the attributes.
  std::optional<Column> updated_at;
  /// Set where the table keeps versions.
  std::optional<AuditColumns> audit;
  /// Other writers' columns whose values pass from one version to the next.
  std::vector<Column> carried;

  /// The staged rows are a feed's changes: see load/scd/staged.h.
  bool streamed = false;
  bool closes_deleted = false;
  std::string scope;
  /// For a history table: the table of current rows that it belongs to.
  std::optional<Table> history_of;

  /// The attributes' columns.
  std::vector<Column> values() const;
  std::vector<Column> tracked() const;
  /// Those that Drumlin works out: _previous, _current and the audit columns.
  std::vector<Column> derived() const;
};

/// The target's layout, then the history table's if there is one. Throws as needs() does.
std::vector<Layout> layouts(const Dialect& dialect, const Model& model, const LiveTables& live);

/// Refers to the layout.
RowTarget row_target(const Layout& layout);

std::vector<std::string> names_of(const std::vector<Column>& columns);

}  // namespace drumlin::load

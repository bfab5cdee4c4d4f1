// The staged relation, which is all that the strategies know of where rows come from. It has
//
//   the key, never NULL, and the attributes, in the target's types;
//   _drumlin_operation: 'upsert' or 'delete';
//   _drumlin_at, for a table of versions: when that happened, in the type of a start.
//
// Several rows of one key are ordered by the @updated_at column. It need not hold rows that change
// nothing.
//
// A feed's has no such column. A key's rows, deletes among them, have rising times that come after
// all that is stored of it, and _drumlin_new is 'opens' in a row that must begin a version.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "load/scd/terms.h"

namespace drumlin::load {

/// The whole result of a model's SELECT, in a work table.
struct Snapshot {
  TableName table;
  std::vector<Column> columns;
};

/// A query of the snapshot's key and attributes in the layout's types.
clauses::Select typed_rows(const Terms& terms, const Snapshot& snapshot);

/// The query that stages what differs between a snapshot and the current rows. `now` is the load's
/// time, in the type of a start.
std::string stage(const Terms& terms, const Snapshot& snapshot, std::string_view now);

/// Counts the snapshot's rows that are older than their key's current row.
clauses::Select late_rows(const Terms& terms, const Snapshot& snapshot);
/// Counts the current rows that are in the model's scope.
clauses::Select closable_rows(const Terms& terms);

/// The table's rows as a FROM item named "t". A history table's include those of its target that it
/// has yet to adopt, and _drumlin_stored tells them apart.
std::string existing_rows(const Terms& terms);

}  // namespace drumlin::load

// A key's history as a line of points in time, from which its versions follow.
//
// Stored versions and staged rows both become points, so a late row, a revived key and an ordinary
// change are all one case. A point's _drumlin_kind is one of:
//
//   version    a stored version begins
//   tombstone  the same, for a row by which dbt marked a deletion
//   seen       the last time that a stored version's values were reported
//   gap        a stored version ends, and no other begins
//   upsert     a staged row, after everything stored
//   late       a staged row, before that
//   delete     a staged deletion
#pragma once

#include <string_view>
#include <vector>

#include "load/scd/terms.h"

namespace drumlin::load {

/// Queries that end in one named "versions", with a row for each version that the touched keys
/// should have. It has the key, the attributes, _drumlin_start, _drumlin_end and
///
///   _drumlin_kind    of the last point that reports its values
///   _drumlin_origin  the start of the stored version that it is, or else of the one before it
///   _drumlin_outcome the count that it adds to, if any, should it have to be written
std::vector<clauses::NamedQuery> timeline(const Terms& terms, const TableName& staged,
                                          const TableName& touched, std::string_view now);

}  // namespace drumlin::load

// Sending the values of a renamed field to one column, under whichever name they come.
#pragma once

#include <span>

#include "feed/records.h"
#include "feed/target.h"

namespace drumlin::feed {

/// Whether follow_renames() may have anything to do. It is cheap if not.
bool meets_renames(const Records& records, std::span<const Record> part, const Target& target);

/// Gives the part's entries the fields that the target wants them under, and says whether that
/// changed any. Call it before routing; a second call does nothing. Routings of the records that
/// were made earlier must not be used again if it did.
///
/// A record that has a field under two names keeps the other value parked. While a rename waits, a
/// keyed record's null under the new name is parked too, so that the join does not fill that row.
/// So is one under a name that has had only nulls, and may yet turn out to be a rename.
/// So is its null for a withdrawn field, so that the value that was set aside does not return.
bool follow_renames(Records& records, std::span<Record> part, const Target& target);

}  // namespace drumlin::feed

// Records that a table's key cannot place, which are taken out of a part before it is routed.
#pragma once

#include <vector>

#include "feed/records.h"
#include "feed/target.h"

namespace drumlin::app {

/// Takes all out if a field of the key has no column and none of them has it, since no routing
/// could then tell that they lack it.
std::vector<feed::Reject> take_keyless(std::vector<feed::Record>& part,
                                       const feed::Records& records, const feed::Target& target);

/// Takes out those that have the table's key but that their source identifies by other fields. By
/// the table's key, one could overwrite another's row.
std::vector<feed::Reject> take_rekeyed(std::vector<feed::Record>& part,
                                       const feed::Records& records, const feed::Target& target);

}  // namespace drumlin::app

// The versions of keys that are staged in one state each, which comes after all that is stored.
//
// That is so of a model without @updated_at. That state only has to be compared with the key's last
// version, where timeline() sorts every point of the key several times.
#pragma once

#include <vector>

#include "load/scd/terms.h"

namespace drumlin::load {

/// Queries that end in the same "versions" as timeline() would give.
std::vector<clauses::NamedQuery> succession(const Terms& terms, const TableName& staged,
                                            const TableName& touched);

}  // namespace drumlin::load

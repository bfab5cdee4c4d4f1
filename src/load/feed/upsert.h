// Writing a batch that has one row for each of its keys.
#pragma once

#include "load/feed/write.h"

namespace drumlin::load {

/// As write(), which it is a part of.
void upsert(Warehouse& warehouse, const Table& table, Batch& batch, Batch& removed,
            const Write& how);

}  // namespace drumlin::load

// A failure that says nothing against the statement that met it.
#pragma once

#include "base/diagnostic.h"

namespace drumlin::driver {

/// Whether the warehouse had no room for a write. Without transactions, a part of it may be stored.
bool is_disk_full(const Error& error);

}  // namespace drumlin::driver

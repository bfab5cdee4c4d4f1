// Between a routing and the table of its keys' source positions.
#pragma once

#include <vector>

#include "feed/routing.h"
#include "load/feed/keys.h"

namespace drumlin::app {

/// Has the routing, which has keys, take in what is stored of them, and returns what to store once
/// its rows are. With `versions` it also remembers each change, to tell a replay from a late one.
std::vector<load::KeyRow> recall_keys(load::KeyTable& table, feed::Routing& routing, bool versions);

}  // namespace drumlin::app

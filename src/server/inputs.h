// Holds a request to what its route describes.
#pragma once

#include "server/route.h"

namespace drumlin::server {

/// Throws request.bad-input for a query parameter or a body's member that a route of /api/v1 does
/// not take. To pass over a mistyped `dry_run` would do for real what was only to be shown.
/// Records, and the query of a webhook's URL, are the sender's own.
void require_described_input(Request& request, const Route& route);

}  // namespace drumlin::server

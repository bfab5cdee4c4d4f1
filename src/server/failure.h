// How a failure is answered.
#pragma once

#include <string_view>

#include "server/http.h"

namespace drumlin::server {

/// The document that the command line prints for it or, under /registry, the one that registry
/// clients read.
Response failure(std::string_view path, const Diagnostic& problem, Retry retry);

}  // namespace drumlin::server

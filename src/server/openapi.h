// The OpenAPI description, made from the table of routes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "server/route.h"

namespace drumlin::server {

std::string openapi(const Routes& routes);

struct NamedShape {
  std::string_view name;
  std::string_view shape;
};

/// The shapes that routes refer to by name. In one, "...": "Name" adds the members of another.
std::span<const NamedShape> named_shapes();

}  // namespace drumlin::server

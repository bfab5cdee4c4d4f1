// A route is data. One table of them is what is served, what is guarded and what OpenAPI describes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/request.h"

namespace drumlin::server {

using state::Role;

/// A JSON document, drawn as JSON with a type's name in place of each value:
///
///     {"plans": ["Plan"], "count": "integer", "note?": "string|null", "levels": {"*": "number"}}
///
/// The names are those of JSON Schema, "any", and those in shapes.cpp. A key that ends in `?` may
/// be absent, and `*` stands for any key. For a body that is not JSON, give its media type instead.
using Shape = std::string;

struct QueryParameter {
  std::string name;
  /// "string", "integer" or "boolean".
  std::string type;
  std::string summary;
};

struct Route {
  /// A GET changes nothing, and also answers HEAD.
  std::string method;
  /// "/api/v1/plans/{id}": a name in braces stands for one segment.
  std::string path;
  /// The weakest that may call it. None: anyone may, with no token.
  std::optional<Role> role = Role::admin;
  std::string summary;
  std::vector<QueryParameter> query;
  Shape body;
  Shape answer;
  /// Called on any thread, once the caller is known to have the role. An Error that it throws is
  /// answered with the status that failure.cpp gives its code.
  std::function<Response(Request&)> handler;
  /// Another way to know the caller, which is tried first. It gives none to leave that to the
  /// token.
  std::function<std::optional<app::Caller>(Request&)> signer;
};

using Routes = std::vector<Route>;

inline Response json(std::string document) { return {.body = std::move(document)}; }

/// All that the service answers. The first that matches a request gets it.
const Routes& all_routes();

// Each is defined by the file of its name in routes/.
Routes service_routes();
Routes access_routes();
Routes plan_routes();
Routes feed_routes();
Routes monitor_routes();
Routes overview_routes();
Routes page_routes();
Routes registry_routes();

}  // namespace drumlin::server

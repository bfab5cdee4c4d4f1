#include "server/openapi.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "present/json_parts.h"

namespace drumlin::server {
namespace {

using present::Json;

Json schema_of(const Json& shape);

Json schema_named(const std::string& names) {
  Json choices = Json::array();
  for (const auto part : std::views::split(names, '|')) {
    const std::string name(part.begin(), part.end());
    if (name == "any") return Json::object();
    const bool ours = upper(name.front()) == name.front();
    choices.push_back(ours ? Json{{"$ref", "#/components/schemas/" + name}} : Json{{"type", name}});
  }
  return choices.size() == 1 ? choices.front() : Json{{"anyOf", choices}};
}

void add_members(Json& schema, const Json& shape) {
  for (const auto& [key, member] : shape.items()) {
    if (key == "*") {
      schema["additionalProperties"] = schema_of(member);
    } else if (key == "...") {
      const auto shapes = named_shapes();
      const auto base = std::ranges::find(shapes, member.get<std::string>(), &NamedShape::name);
      if (base != shapes.end()) add_members(schema, Json::parse(base->shape));
    } else {
      schema["properties"][key.substr(0, key.find('?'))] = schema_of(member);
      if (!key.ends_with('?')) schema["required"].push_back(key);
    }
  }
}

Json schema_of(const Json& shape) {
  if (shape.is_string()) return schema_named(shape);
  if (shape.is_array()) return {{"type", "array"}, {"items", schema_of(shape.at(0))}};
  Json schema{{"type", "object"}};
  add_members(schema, shape);
  return schema;
}

Json content_of(const Shape& shape) {
  if (shape.starts_with('{') || shape.starts_with('[')) {
    return {{"application/json", {{"schema", schema_of(Json::parse(shape))}}}};
  }
  if (shape.contains('/')) return {{shape, Json::object()}};
  return {{"application/json", {{"schema", schema_named(shape)}}}};
}

Json parameters_of(const Route& route) {
  Json parameters = Json::array();
  for (const auto part : std::views::split(route.path, '/')) {
    const std::string_view segment(part);
    if (!segment.starts_with('{')) continue;
    parameters.push_back({{"name", segment.substr(1, segment.size() - 2)},
                          {"in", "path"},
                          {"required", true},
                          {"schema", schema_named("string")}});
  }
  for (const QueryParameter& parameter : route.query) {
    parameters.push_back({{"name", parameter.name},
                          {"in", "query"},
                          {"description", parameter.summary},
                          {"schema", schema_named(parameter.type)}});
  }
  return parameters;
}

// "post_plans_id_approve", which generated clients use as a function's name.
std::string operation_id(const Route& route) {
  std::string id = lower(route.method);
  for (const char c : replace_all(route.path, "/api/v1", "")) {
    if (c != '{' && c != '}') id += is_letter(c) || is_digit(c) ? c : '_';
  }
  return id;
}

Json operation_of(const Route& route) {
  Json done{{"description", "Done"}};
  if (!route.answer.empty()) done["content"] = content_of(route.answer);
  const Json failed{
      {"description", "Failed"},
      {"content", content_of(route.path.starts_with("/registry") ? "RegistryFailure" : "Failure")}};
  Json operation{{"operationId", operation_id(route)},
                 {"summary", route.summary},
                 {"x-role", route.role ? Json(to_string(*route.role)) : Json()},
                 {"parameters", parameters_of(route)},
                 {"responses", {{"200", done}, {"default", failed}}}};
  if (!route.role) operation["security"] = Json::array();
  if (!route.body.empty()) operation["requestBody"] = {{"content", content_of(route.body)}};
  return operation;
}

}  // namespace

std::string openapi(const Routes& routes) {
  Json document = Json::parse(R"({
    "openapi": "3.1.0",
    "info": {"title": "Drumlin", "version": "1",
             "description": "x-role is the weakest role that may call a route. Answers may gain members."},
    "security": [{"bearer": []}, {"basic": []}],
    "paths": {},
    "components": {"securitySchemes": {
      "bearer": {"type": "http", "scheme": "bearer"},
      "basic": {"type": "http", "scheme": "basic", "description": "The token is the password."}}}})");
  for (const Route& route : routes) {
    document["paths"][route.path][lower(route.method)] = operation_of(route);
  }
  for (const NamedShape& named : named_shapes()) {
    document["components"]["schemas"][named.name] = schema_of(Json::parse(named.shape));
  }
  return present::document(document);
}

}  // namespace drumlin::server

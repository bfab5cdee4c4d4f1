// Confluent's Schema Registry API, over Drumlin's registry. docs/api.md says how they differ.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/registry/registry.h"
#include "app/service/jobs.h"
#include "base/text.h"
#include "driver/crypto.h"
#include "present/json_parts.h"
#include "server/route.h"

namespace drumlin::server {
namespace {

using app::Registry;
using present::Json;
using present::list;

Response answer(const Json& json) {
  return {.body = json.dump(-1, ' ', false, Json::error_handler_t::replace),
          .content_type = "application/vnd.schemaregistry.v1+json"};
}

// The part of a list that `offset` and `limit` ask for. A limit of -1 is none.
template <class Items>
Response paged_list(const Request& request, const Items& items) {
  const int64_t limit =
      request.query("limit") == "-1" ? INT64_MAX : request.number("limit", INT64_MAX);
  Json page = Json::array();
  for (const auto& item :
       items | std::views::drop(request.number("offset", 0)) | std::views::take(limit)) {
    page.push_back(item);
  }
  return answer(page);
}

Json schema_json(const Request& request, const state::StoredSchema& schema) {
  const contract::Definition& definition = schema.definition;
  std::string text = definition.text;
  // Clients that have no parser for .proto ask for the compiled file, which is the normal form.
  if (definition.format == contract::Format::protobuf && request.query("format") == "serialized") {
    text = driver::base64_encode(contract::read_schema(definition)->normal_form());
  }
  const auto reference_json = [](const state::Reference& each) -> Json {
    return {{"name", each.name}, {"subject", each.subject}, {"version", each.version}};
  };
  return {{"id", schema.id},
          {"guid", schema.guid},
          {"schemaType", to_string(definition.format)},
          {"references", list(schema.references, reference_json)},
          {"schema", text}};
}

Response version_answer(const Request& request, Registry& registry,
                        const state::SchemaVersion& version) {
  Json json{{"subject", version.subject}, {"version", version.version}};
  json.update(schema_json(request, registry.stored(version)));
  return answer(json);
}

// Registry::find would read every subject, to suggest a near one. Clients ask for subjects that are
// not there as a matter of course.
state::SchemaVersion find(Registry& registry, const std::string& subject,
                          std::optional<int64_t> number = {}) {
  if (auto found = registry.state().version(subject, number)) return std::move(*found);
  if (number && registry.state().version(subject)) return registry.find(subject, number);
  throw Error("registry.unknown-subject", fmt::format("the registry has no subject {}", subject));
}

state::SchemaVersion named_version(const Request& request, Registry& registry) {
  const std::string& word = request.parameter("version");
  const std::optional<int64_t> number = whole_number(word, INT32_MAX);
  if (number.value_or(0) == 0 && word != "latest" && word != "-1") {
    throw Error("registry.bad-version", fmt::format("'{}' is not a version", word),
                "give a number from 1, or latest");
  }
  return find(registry, request.parameter("subject"), number);
}

Error unknown_schema() { return {"registry.unknown-schema", "there is no such schema"}; }

state::StoredSchema named_schema(const Request& request, Registry& registry) {
  const std::optional<int64_t> id = request.parameters.contains("guid")
                                        ? registry.state().id_with(lower(request.parameter("guid")))
                                        : whole_number(request.parameter("id"));
  auto schema = id ? registry.state().schema(*id) : std::nullopt;
  if (!schema) throw unknown_schema();
  return std::move(*schema);
}

state::Reference given_reference(Registry& registry, const Json& given) {
  const Json number = given.is_object() ? given.value("version", Json()) : Json();
  if (!number.is_number_integer()) throw contract::bad_schema("a reference has no version");
  const std::string name = text_member(given, "name");
  const std::string subject = text_member(given, "subject");
  const auto wanted = number == -1 ? std::nullopt : std::optional(number.get<int64_t>());
  const auto found =
      printable(subject) == subject ? registry.state().version(subject, wanted) : std::nullopt;
  if (!found) throw contract::missing_reference(name);
  return {name, subject, found->version};
}

state::StoredSchema given_schema(const Json& body, Registry& registry) {
  // To drop them in silence would have serializers skip a rule, such as one to encrypt a field.
  for (const char* part : {"metadata", "ruleSet"}) {
    if (body.contains(part) && !body[part].empty()) {
      throw contract::bad_schema(fmt::format("this registry keeps no {}", part));
    }
  }
  const std::string type = text_member(body, "schemaType");
  const auto format = type.empty() ? contract::Format::avro : contract::format_named(type);
  if (!format) throw contract::bad_schema("schemaType is not AVRO, JSON or PROTOBUF");
  std::vector<state::Reference> references;
  for (const Json& given : body.value("references", Json())) {
    references.push_back(given_reference(registry, given));
  }
  return registry.resolve(*format, text_member(body, "schema"), std::move(references));
}

Response schema(Request& request, Registry& registry) {
  return answer(schema_json(request, named_schema(request, registry)));
}

Response schema_text(Request& request, Registry& registry) {
  const state::StoredSchema stored = request.parameters.contains("id")
                                         ? named_schema(request, registry)
                                         : registry.stored(named_version(request, registry));
  return {.body = schema_json(request, stored)["schema"], .content_type = "text/plain"};
}

Response schema_versions(Request& request, Registry& registry) {
  return paged_list(request, list(registry.state().holders(named_schema(request, registry).id),
                                  [](const state::Reference& holder) -> Json {
                                    return {{"subject", holder.subject},
                                            {"version", holder.version}};
                                  }));
}

Response schema_subjects(Request& request, Registry& registry) {
  std::vector<std::string> subjects;
  for (state::Reference& holder : registry.state().holders(named_schema(request, registry).id)) {
    if (subjects.empty() || subjects.back() != holder.subject) {
      subjects.push_back(std::move(holder.subject));
    }
  }
  return paged_list(request, subjects);
}

Response subjects(Request& request, Registry& registry) {
  std::vector<std::string> names = registry.state().subjects();
  // ":*:" stands for every context, and there is only one.
  const std::string prefix = replace_all(request.query("subjectPrefix").value_or(""), ":*:", "");
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  return paged_list(request, names);
}

Response versions(Request& request, Registry& registry) {
  const std::string subject = find(registry, request.parameter("subject")).subject;
  return paged_list(request, registry.state().version_numbers(subject));
}

Response version(Request& request, Registry& registry) {
  return version_answer(request, registry, named_version(request, registry));
}

Response look_up(Request& request, Registry& registry) {
  const std::string& subject = request.parameter("subject");
  if (const auto found = registry.look_up(subject, given_schema(request.json(), registry))) {
    return version_answer(request, registry, *found);
  }
  find(registry, subject);
  throw unknown_schema();
}

Response add(Request& request, Registry& registry) {
  const std::string& subject = request.parameter("subject");
  const state::StoredSchema schema = given_schema(request.json(), registry);
  // Each producer registers its schema when it starts, and need not wait for the state's writer.
  if (const auto known = registry.look_up(subject, schema)) {
    return version_answer(request, registry, *known);
  }
  const state::SchemaVersion added = registry.add(subject, schema);
  if (std::ranges::contains(request.service().config.watches, subject, &project::Watch::subject)) {
    request.service().supervisor.wake(app::watcher_job);
  }
  return version_answer(request, registry, added);
}

Response compatibility(Request& request, Registry& registry) {
  const std::string& subject = request.parameter("subject");
  const state::StoredSchema schema = given_schema(request.json(), registry);
  const contract::Level level = registry.level(subject);
  std::vector<app::Objection> objections;
  if (!request.parameters.contains("version")) {
    objections = registry.check(subject, schema, level).objections;
  } else if (request.parameter("version") != "latest" || registry.state().version(subject)) {
    const auto proposed = contract::read_schema(schema.definition);
    const state::SchemaVersion earlier = named_version(request, registry);
    for (auto& conflict : contract::conflicts(*proposed, *registry.read(earlier), level)) {
      objections.push_back({earlier.version, std::move(conflict)});
    }
  }
  return answer({{"is_compatible", objections.empty()},
                 {"messages", list(objections, [](const auto& it) { return to_string(it); })}});
}

std::string subject_or_all(const Request& request) {
  return request.parameters.contains("subject") ? request.parameter("subject") : "";
}

Response level(Request& request, Registry& registry) {
  const std::string subject = subject_or_all(request);
  if (!subject.empty() && !request.flag("defaultToGlobal") && !registry.state().level(subject)) {
    throw Error("registry.no-level", fmt::format("{} has no level of its own", subject));
  }
  return answer({{"compatibilityLevel", to_string(registry.level(subject))}});
}

Response set_level(Request& request, Registry& registry) {
  const auto chosen = contract::level_named(text_member(request.json(), "compatibility"));
  if (!chosen) {
    throw Error("registry.bad-level",
                "compatibility is NONE, BACKWARD, FORWARD or FULL, with or without _TRANSITIVE");
  }
  registry.set_level(subject_or_all(request), *chosen);
  return answer({{"compatibility", to_string(*chosen)}});
}

Response clear_level(Request& request, Registry& registry) {
  Response before = level(request, registry);
  registry.state().set_level(subject_or_all(request), std::nullopt);
  return before;
}

Response types(Request& /*request*/, Registry& /*registry*/) {
  return answer(Json::array({"AVRO", "JSON", "PROTOBUF"}));
}

Response mode(Request& /*request*/, Registry& /*registry*/) {
  return answer({{"mode", "READWRITE"}});
}

Route route(std::string method, const std::string& path, Role role, std::string summary,
            Response (*handler)(Request&, Registry&), Shape answer, Shape body = {}) {
  return {.method = std::move(method),
          .path = "/registry" + path,
          .role = role,
          .summary = std::move(summary),
          .body = std::move(body),
          .answer = std::move(answer),
          .handler = [=](Request& request) {
            Registry registry(request.session());
            return handler(request, registry);
          }};
}

}  // namespace

Routes registry_routes() {
  using enum Role;
  const Shape given =
      R"({"schema": "string", "schemaType?": "string", "references?": ["Reference"]})";
  const Shape verdict = R"({"is_compatible": "boolean", "messages": ["string"]})";
  const Shape read_level = R"({"compatibilityLevel": "string"})";
  const Shape written_level = R"({"compatibility": "string"})";
  const Shape names = R"(["string"])";
  const std::string one = "/subjects/{subject}/versions/{version}";
  Routes routes{
      route("GET", "/schemas/types", viewer, "The languages of schemas", types, names),
      route("GET", "/schemas/ids/{id}", viewer, "A schema", schema, "Schema"),
      route("GET", "/schemas/guids/{guid}", viewer, "A schema", schema, "Schema"),
      route("GET", "/schemas/ids/{id}/schema", viewer, "A schema's text", schema_text,
            "text/plain"),
      route("GET", "/schemas/ids/{id}/versions", viewer, "The versions that have a schema",
            schema_versions, R"([{"subject": "string", "version": "integer"}])"),
      route("GET", "/schemas/ids/{id}/subjects", viewer, "The subjects that have a schema",
            schema_subjects, names),
      route("GET", "/subjects", viewer, "The subjects", subjects, names),
      route("POST", "/subjects/{subject}", viewer, "The version that has a schema", look_up,
            "SubjectVersion", given),
      route("GET", "/subjects/{subject}/versions", viewer, "A subject's versions", versions,
            R"(["integer"])"),
      route("POST", "/subjects/{subject}/versions", producer, "Register a schema", add,
            "SubjectVersion", given),
      route("GET", one, viewer, "A version, or the latest", version, "SubjectVersion"),
      route("GET", one + "/schema", viewer, "A version's text", schema_text, "text/plain"),
      route("POST", "/compatibility/subjects/{subject}/versions", viewer,
            "Whether a schema could be registered", compatibility, verdict, given),
      route("POST", "/compatibility" + one, viewer, "Whether a schema may follow one version",
            compatibility, verdict, given),
      route("GET", "/mode", viewer, "Always READWRITE", mode, R"({"mode": "string"})"),
  };
  for (const std::string path : {"/config", "/config/{subject}"}) {
    routes.push_back(route("GET", path, viewer, "The compatibility level", level, read_level));
    routes.push_back(
        route("PUT", path, admin, "Set the level", set_level, written_level, written_level));
    routes.push_back(route("DELETE", path, admin, "Unset the level", clear_level, read_level));
  }
  return routes;
}

}  // namespace drumlin::server

#include "app/registry/registry_client.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/interrupt.h"
#include "base/text.h"
#include "contract/limits.h"
#include "driver/url.h"
#include "driver/web.h"

namespace drumlin::app {
namespace {

using contract::Json;

constexpr size_t most_followed = 100;

Error bad_answer(std::string_view path, std::string_view problem, Retry retry = Retry::no) {
  return Error(
      {.code = "registry.bad-answer",
       .message = fmt::format("the schema registry answered GET {} with {}", path, problem),
       .next_step = "check the URL's user, password and path; Apicurio's path ends in "
                    "/apis/ccompat/v7"},
      retry);
}

std::string versions_path(const std::string& subject) {
  return fmt::format("/subjects/{}/versions", driver::percent_encode(subject));
}

}  // namespace

RegistryClient::RegistryClient(std::string url) : url_(std::move(url)) {
  while (url_.ends_with('/')) url_.pop_back();
}

Json RegistryClient::get(const std::string& path) const {
  stop_if_interrupted();
  const driver::WebResponse response =
      driver::send({.url = url_ + path,
                    .headers = {"Accept: application/vnd.schemaregistry.v1+json, application/json"},
                    .service = "the schema registry"});
  Json answer;
  try {
    answer = Json::parse(response.body);
  } catch (const Error&) {
    if (response.ok()) throw bad_answer(path, "something other than JSON");
  }
  if (response.ok()) return answer;
  // A wrong path gives 404 too, but without one of the API's own codes.
  if (response.status == 404 && answer["error_code"].integer() > 40'400) {
    throw Error("registry.not-found", fmt::format("the schema registry has no {}", path),
                "check the subject's name, and that producers use this registry");
  }
  throw bad_answer(path, fmt::format("status {}", response.status),
                   response.status >= 500 || response.status == 429 ? Retry::may_help : Retry::no);
}

RegistryClient::Fetched RegistryClient::fetch(const std::string& path) const {
  const Json answer = get(path);
  const auto format = answer["schemaType"].is_text()
                          ? contract::format_named(answer["schemaType"].text())
                          : contract::Format::avro;
  if (!format || !answer["schema"].is_text()) {
    throw bad_answer(path, "no Avro, JSON or Protobuf schema");
  }
  Fetched fetched{answer["version"].integer().value_or(0),
                  {.definition = {*format, answer["schema"].text()}}};
  if (fetched.version < 0 || fetched.version > INT32_MAX) throw bad_answer(path, "a wrong version");
  for (const Json& each : answer["references"].items()) {
    fetched.schema.references.push_back(
        {each["name"].text(), each["subject"].text(), each["version"].integer().value_or(0)});
  }
  return fetched;
}

const RegistryClient::Fetched& RegistryClient::version(const std::string& subject, int64_t number) {
  const std::string path = fmt::format("{}/{}", versions_path(subject), number);
  if (const auto found = versions_.find(path); found != versions_.end()) return found->second;
  // A reference may name a version that has been deleted softly since.
  return versions_[path] = fetch(path + "?deleted=true");
}

void RegistryClient::add_imports(const std::vector<state::Reference>& references,
                                 std::set<std::string>& seen, contract::ImportList& imports) {
  for (const state::Reference& reference : references) {
    if (!seen.insert(reference.name).second) continue;
    if (seen.size() > contract::max_references) {
      throw contract::too_large("the schema", contract::max_references, "reference");
    }
    const state::StoredSchema& used = version(reference.subject, reference.version).schema;
    add_imports(used.references, seen, imports);
    imports.add({reference.name, used.definition.text});
  }
}

state::StoredSchema RegistryClient::with_imports(state::StoredSchema schema) {
  std::set<std::string> seen;
  contract::ImportList imports;
  add_imports(schema.references, seen, imports);
  schema.definition.imports = std::move(imports).take();
  return schema;
}

contract::Definition RegistryClient::definition(const contract::SchemaId& id) {
  const std::scoped_lock lock(mutex_);
  const auto* guid = std::get_if<std::string>(&id);
  const std::string path = guid != nullptr ? "/schemas/guids/" + driver::percent_encode(*guid)
                                           : fmt::format("/schemas/ids/{}", std::get<int64_t>(id));
  return with_imports(fetch(path).schema).definition;
}

state::SchemaVersion RegistryClient::follow(const std::string& subject, Registry& into) {
  const std::scoped_lock lock(mutex_);
  const Fetched latest = fetch(versions_path(subject) + "/latest");
  const std::optional<state::SchemaVersion> known = into.state().version(subject);
  const int64_t since = known ? known->version : 0;
  if (since == latest.version && known &&
      into.stored(*known).definition.text == latest.schema.definition.text) {
    return *known;
  }
  const auto copy = [&](const Fetched& fetched) {
    // What a subject went through before it was first followed is no drift.
    return into.record(
        {.subject = subject, .version = fetched.version, .source = "followed", .counted = !known},
        with_imports(fetched.schema));
  };
  if (latest.version > since + 1) {
    const Json listed = get(versions_path(subject));
    std::set<int64_t> between;
    for (const Json& each : listed.items()) {
      const int64_t number = each.integer().value_or(0);
      if (number > since && number < latest.version) between.insert(number);
      if (between.size() == most_followed) between.erase(between.begin());
    }
    for (const int64_t number : between) copy(version(subject, number));
  }
  return copy(latest);
}

}  // namespace drumlin::app

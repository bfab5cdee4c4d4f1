#include "app/registry/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/monitor/counting.h"
#include "base/digest.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "contract/limits.h"

namespace drumlin::app {
namespace {

constexpr size_t most_objections = 100;
constexpr size_t max_subject_bytes = 1000;

void require_valid(const std::string& subject) {
  if (subject.empty() || subject.size() > max_subject_bytes || printable(subject) != subject) {
    throw Error("registry.bad-subject",
                "a subject's name is 1 to 1,000 bytes of UTF-8, with no control characters");
  }
}

// Stored ids are made from this, so it must never change.
std::string identity(const state::StoredSchema& stored, const contract::Schema& schema) {
  std::string text = fmt::format("{} {}", to_string(schema.format()), digest(schema.normal_form()));
  for (const contract::Import& import : stored.definition.imports) {
    text += digest(import.name) + digest(import.text);
  }
  for (const state::Reference& reference : stored.references) {
    text += fmt::format("{}{}", digest(reference.subject), reference.version);
  }
  return text;
}

Error incompatible(const Compatibility& found) {
  Diagnostic diagnostic{
      .code = "registry.incompatible",
      .message = fmt::format("the schema breaks the level {} of {}: {}", to_string(found.level),
                             found.subject, to_string(found.objections.front())),
      .next_step = "change the schema, or the level with `drumlin registry level`"};
  if (found.objections.size() > 1) {
    diagnostic.next_step += "; `drumlin registry check` lists every reason";
  }
  return Error(std::move(diagnostic));
}

}  // namespace

std::string to_string(const Objection& objection) {
  const contract::Reason& reason = objection.conflict.reason;
  return fmt::format("{}, against version {}: {}{}{}", objection.conflict.direction,
                     objection.version, reason.field, reason.field.empty() ? "" : ": ",
                     reason.problem);
}

state::SchemaVersion Registry::find(const std::string& subject, std::optional<int64_t> number) {
  require_valid(subject);
  if (auto found = state_.version(subject, number)) return std::move(*found);
  if (const auto latest = state_.version(subject)) {
    throw Error("registry.unknown-version",
                fmt::format("{} has no version {}", subject, number.value_or(0)),
                fmt::format("its latest is {}", latest->version));
  }
  std::vector<std::string> subjects;
  for (state::SchemaVersion& each : state_.latest_versions()) {
    subjects.push_back(std::move(each.subject));
  }
  throw Error("registry.unknown-subject", fmt::format("the registry has no subject {}", subject),
              suggestion(subject, subjects));
}

state::StoredSchema Registry::stored(const state::SchemaVersion& version) {
  return state_.schema(version.schema_id).value();
}

std::shared_ptr<const contract::Schema> Registry::read(const state::SchemaVersion& version) {
  return contract::read_schema(stored(version).definition);
}

state::StoredSchema Registry::resolve(contract::Format format, std::string text,
                                      std::vector<state::Reference> references) {
  contract::ImportList imports;
  for (const state::Reference& reference : references) {
    contract::Definition used = stored(find(reference.subject, reference.version)).definition;
    for (contract::Import& import : used.imports) imports.add(std::move(import));
    imports.add({reference.name, std::move(used.text)});
  }
  return {.definition = {format, std::move(text), std::move(imports).take()},
          .references = std::move(references)};
}

contract::Level Registry::level(const std::string& subject) {
  if (!subject.empty()) require_valid(subject);
  return state_.level(subject)
      .or_else([&] { return state_.level(""); })
      .value_or(session_.config().registry.level);
}

void Registry::set_level(const std::string& subject, contract::Level level) {
  if (!subject.empty()) require_valid(subject);
  state_.set_level(subject, level);
}

std::optional<state::SchemaVersion> Registry::look_up(const std::string& subject,
                                                      const state::StoredSchema& schema) {
  require_valid(subject);
  return state_.id_of(identity(schema, *contract::read_schema(schema.definition)))
      .and_then([&](int64_t id) { return state_.version_with(subject, id); });
}

Compatibility Registry::check(const std::string& subject, const state::StoredSchema& schema,
                              contract::Level level) {
  require_valid(subject);
  const auto proposed = contract::read_schema(schema.definition);
  Compatibility found{subject, level};
  std::set<int64_t> compared;
  constexpr int64_t page = 500;
  for (int64_t before = INT64_MAX; level.backward || level.forward;) {
    stop_if_interrupted();
    const auto earlier = state_.versions(subject, level.transitive ? page : 1, before);
    for (const state::SchemaVersion& version : earlier) {
      if (!compared.insert(version.schema_id).second) continue;
      for (contract::Conflict& conflict : contract::conflicts(*proposed, *read(version), level)) {
        found.objections.push_back({version.version, std::move(conflict)});
        if (found.objections.size() == most_objections) return found;
      }
    }
    if (std::ssize(earlier) < page) break;
    before = earlier.back().version;
  }
  return found;
}

state::SchemaVersion Registry::add(const std::string& subject, const state::StoredSchema& schema) {
  std::optional<state::SchemaVersion> version;
  Compatibility found;
  session_.store().connection().transact([&] {
    version = look_up(subject, schema);
    if (version) return;
    found = check(subject, schema, level(subject));
    if (found.objections.empty()) {
      version = record({.subject = subject, .source = "registered"}, schema);
    } else {
      count_refused_schema(session_, subject);
    }
  });
  if (!version) throw incompatible(found);
  return std::move(*version);
}

state::SchemaVersion Registry::record(state::SchemaVersion draft,
                                      const state::StoredSchema& schema) {
  require_valid(draft.subject);
  const auto now = contract::read_schema(schema.definition);
  const contract::DeclaredFields fields = now->fields();
  session_.store().connection().transact([&] {
    draft.schema_id = state_.add_schema(schema, identity(schema, *now));
    const std::optional<state::SchemaVersion> last = state_.version(draft.subject);
    if (last && last->schema_id == draft.schema_id && last->version >= draft.version) {
      draft = *last;
      return;
    }
    draft.version = std::max(draft.version, last ? last->version + 1 : 1);
    draft.author = session_.actor();
    if (last) draft.changes = contract::diff(read(*last)->fields(), fields);
    state_.add_version(draft);
    draft = find(draft.subject, draft.version);
  });
  return draft;
}

}  // namespace drumlin::app

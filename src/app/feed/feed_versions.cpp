#include "app/feed/feed_versions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "app/monitor/account.h"
#include "app/registry/registry.h"
#include "base/text.h"
#include "contract/json.h"
#include "contract/json_schema/schema.h"

namespace drumlin::app {
namespace {

constexpr size_t max_sample_bytes = size_t{64} << 10;

// A nested value is hidden whole, since its keys may be data too.
std::string masked(const feed::Records& records, const feed::Record& record) {
  // By ValueKind.
  constexpr auto masks = std::to_array<std::string_view>(
      {"null", R"("<boolean>")", R"("<number>")", R"("<text>")", R"("<nested>")"});
  std::string json = "{";
  for (const feed::Entry& entry : records.entries_of(record)) {
    json += fmt::format("{}{}:{}", json.size() > 1 ? "," : "",
                        contract::json_string(records.fields[entry.field]),
                        masks.at(static_cast<size_t>(entry.kind)));
  }
  return json + "}";
}

}  // namespace

void FeedVersions::note(std::span<const feed::Finding> findings) {
  for (const feed::Finding& finding : findings) lines_.emplace(finding.field, finding.line);
}

void FeedVersions::note(const migrate::Outcome& outcome) {
  for (const auto* plans :
       {&outcome.applied, &outcome.waiting, &outcome.refused, &outcome.failed}) {
    for (const state::StoredPlan& stored : *plans) note(stored.plan);
  }
}

void FeedVersions::note(const plan::Plan& plan) {
  std::set<std::string>& columns = plans_[plan.id];
  std::set<std::string_view> changed;
  for (const plan::Change& change : plan.changes) {
    columns.insert(change.kind == "rename_column" ? change.to : change.column);
    if (change.kind != "allow_null") changed.insert(change.column);
  }
  const bool creates = std::ranges::contains(plan.changes, "create_table", &plan::Change::kind);
  for (const NeededColumn& column : plan.request.need.columns) {
    if (creates || changed.contains(column.name)) asked_[column.name] = column.type;
  }
}

// A field keeps the type that it was recorded with until a plan asks for another. Its column's
// type would differ from one engine to the next.
std::vector<Field> FeedVersions::snapshot(const feed::Evolution& evolution,
                                          std::vector<Field> fields) const {
  std::set<std::string> known;
  for (const Field& field : fields) known.insert(field.name);
  for (const feed::Destination& destination : evolution.target()->destinations) {
    if (!destination.field || !known.insert(*destination.field).second) continue;
    const bool json = destination.rules.text_use == TextUse::json;
    fields.push_back({*destination.field, json ? Type::json() : destination.column.type});
  }
  for (const auto& [name, field] : evolution.fields()) {
    if (field.awaited && !known.contains(name)) fields.push_back({name, *field.awaited});
  }
  std::erase_if(fields, [&](const Field& field) { return departed_.contains(field.name); });
  for (Field& field : fields) {
    const auto named = evolution.fields().find(field.name);
    if (named != evolution.fields().end() && asked_.contains(named->second.column)) {
      field.type = asked_.at(named->second.column);
    }
  }
  return fields;
}

state::Trigger FeedVersions::trigger(const Sighting& sighting, const feed::Record& record) const {
  const project::Samples mode = session_.config().registry.samples;
  std::string sample;
  if (mode == project::Samples::whole && record.raw.size() <= max_sample_bytes) {
    sample = exclusion_.redact(trim(record.raw));
  }
  // A message in a binary format is no text to keep.
  if (mode != project::Samples::none && !sample.starts_with('{')) {
    sample = masked(sighting.records, record);
  }
  return {fmt::format("{}:{}", printable(sighting.file), sighting.first_line + record.line),
          sample.size() <= max_sample_bytes ? sample : ""};
}

// The first record in which one of the fields found no place. If there is none, the change shows
// in what the records lack or declare, and the last one has that.
const feed::Record& FeedVersions::first_with(const Sighting& sighting,
                                             const std::set<std::string>& fields) const {
  uint32_t line = UINT32_MAX;
  for (const std::string& field : fields) {
    if (lines_.contains(field)) line = std::min(line, lines_.at(field));
  }
  const auto found = std::ranges::find(sighting.part, line, &feed::Record::line);
  return found == sighting.part.end() ? sighting.part.back() : *found;
}

void FeedVersions::record_triggers(const feed::Evolution& evolution, const Sighting& sighting) {
  state::DriftState state(session_.store());
  for (const auto& [id, columns] : plans_) {
    std::set<std::string> fields;
    for (const auto& [name, field] : evolution.fields()) {
      if (columns.contains(field.column) || columns.contains("")) fields.insert(name);
    }
    state.add_trigger(id, table_, trigger(sighting, first_with(sighting, fields)));
  }
}

// The source has changed already, so a breach is recorded and not refused.
state::SchemaVersion FeedVersions::add(std::string subject, const state::StoredSchema& schema,
                                       const Sighting& sighting, const feed::Record& record,
                                       bool checked) {
  Registry registry(session_);
  const Compatibility found =
      checked ? registry.check(subject, schema, registry.level(subject)) : Compatibility();
  state::Trigger why = trigger(sighting, record);
  state::SchemaVersion draft{.subject = std::move(subject),
                             .source = std::move(why.source),
                             .sample = std::move(why.sample)};
  draft.feed = settings_.name;
  draft.account = account_of(settings_, sighting.records, record);
  state::SchemaVersion version = registry.record(std::move(draft), schema);
  if (found.objections.empty()) return version;
  const std::string message =
      fmt::format("version {} of {} breaks the level {}: {}", version.version, version.subject,
                  to_string(found.level), to_string(found.objections.front()));
  session_.store().record({.actor = session_.actor(),
                           .event = "incompatible",
                           .table = table_,
                           .origin = {Origin::Kind::feed, to_string(table_)},
                           .why = message});
  warnings_.push_back({.code = "feed.incompatible-schema",
                       .message = message,
                       .next_step = "its records are loaded; check what else reads them",
                       .severity = Severity::warning});
  return version;
}

void FeedVersions::record_sources(const Sighting& sighting) {
  for (const feed::DeclaredPtr& declared : unmet_) {
    if (!declared->definition) continue;
    const auto first = std::ranges::find_if(sighting.part, [&](const feed::Record& record) {
      return record.schema != feed::no_index && sighting.records.schemas[record.schema] == declared;
    });
    add(printable(to_string(table_)) + "-source", {.definition = *declared->definition}, sighting,
        first == sighting.part.end() ? sighting.part.back() : *first, true);
  }
}

void FeedVersions::record_table(const feed::Evolution& evolution, const Sighting& sighting) {
  Registry registry(session_);
  const std::string subject = printable(to_string(table_));
  std::optional<state::SchemaVersion> version = registry.state().version(subject);
  const auto before = version ? registry.read(*version)->fields() : contract::DeclaredFields();
  std::vector<Field> fields;
  fields.reserve(before.size());
  for (const contract::DeclaredField& field : before) fields.push_back({field.name, field.type});
  const state::StoredSchema schema{
      .definition = {contract::Format::json_schema,
                     contract::json_schema::schema_of(snapshot(evolution, std::move(fields)))}};

  std::set<std::string> changed;
  for (contract::FieldChange& change :
       contract::diff(before, contract::read_schema(schema.definition)->fields())) {
    changed.insert(std::move(change.field));
  }
  if (!changed.empty()) {
    // An inferred type promises nothing, and a source's own schema is checked as it is.
    const bool checked = std::ranges::any_of(
        unmet_, [](const feed::DeclaredPtr& declared) { return !declared->definition; });
    version = add(subject, schema, sighting, first_with(sighting, changed), checked);
  }
  if (!version || (changed.empty() && plans_.empty())) return;
  std::vector<std::string> ids(std::from_range, std::views::keys(plans_));
  // A version also waits for what earlier loads asked for.
  for (const state::StoredPlan& stored : session_.store().current_plans(table_)) {
    if (stored.plan.origin.kind == Origin::Kind::feed) ids.push_back(stored.plan.id);
  }
  // The table holds the records whatever comes of a suspicion.
  std::erase_if(ids, [&](const std::string& id) {
    const auto stored = session_.store().with_id(id);
    return stored &&
           (stored->status == state::Status::superseded || stored->plan.request.suspicion);
  });
  registry.state().set_plans(*version, table_, ids);
}

std::vector<Diagnostic> FeedVersions::record(const feed::Evolution& evolution,
                                             const Sighting& sighting,
                                             const std::set<std::string>& departed) {
  const bool as_before = plans_.empty() && unmet_.empty() && departed_ == departed &&
                         recorded_target_ == evolution.target();
  if (!sighting.part.empty() && !as_before) {
    recorded_target_ = evolution.target();
    departed_ = departed;
    record_triggers(evolution, sighting);
    record_sources(sighting);
    record_table(evolution, sighting);
    unmet_.clear();
    plans_.clear();
    asked_.clear();
  }
  lines_.clear();
  return std::exchange(warnings_, {});
}

}  // namespace drumlin::app

#include "present/registry_json.h"
#include "present/json_parts.h"

namespace drumlin::present {
namespace {

Json field_change_json(const contract::FieldChange& change) {
  return {{"kind", change.kind},
          {"field", change.field},
          {"from", or_null(change.from)},
          {"to", or_null(change.to)}};
}

Json subject_json(const app::WatchedSubject& watched) {
  return {{"subject", watched.subject},
          {"table", to_string(watched.table)},
          {"version", watched.version},
          {"deployed", watched.open.empty()},
          {"applied", list(watched.applied, stored_json)},
          {"open", list(watched.open, stored_json)},
          {"restarted_connector", or_null(watched.restarted_connector)}};
}

}  // namespace

Json version_json(const state::SchemaVersion& version) {
  return {{"subject", version.subject},
          {"version", version.version},
          {"id", version.schema_id},
          {"format", to_string(version.format)},
          {"recorded_at", format_instant(version.recorded_at)},
          {"author", version.author},
          {"source", version.source},
          {"status", to_string(version.deployment)},
          {"table", or_null(version.table)},
          {"changes", list(version.changes, field_change_json)},
          {"sample", or_null(version.sample)}};
}

std::string to_json(const app::VersionList& versions) {
  return document({{"versions", list(versions.versions, version_json)}});
}

std::string to_json(const app::VersionDetail& detail) {
  Json json = version_json(detail.version);
  json["guid"] = detail.schema.guid;
  json["level"] = to_string(detail.level);
  json["plans"] = detail.plans;
  json["references"] = list(detail.schema.references, [](const state::Reference& each) -> Json {
    return {{"name", each.name}, {"subject", each.subject}, {"version", each.version}};
  });
  json["fields"] = list(detail.fields, [](const contract::DeclaredField& field) -> Json {
    return {{"name", field.name},
            {"type", contract::type_name(field.type)},
            {"nullable", field.nullable}};
  });
  json["schema"] = detail.schema.definition.text;
  return document(json);
}

std::string to_json(const app::VersionDiff& diff) {
  return document({{"subject", diff.subject},
                   {"from", diff.from},
                   {"to", diff.to},
                   {"changes", list(diff.changes, field_change_json)}});
}

std::string to_json(const app::Compatibility& found) {
  const auto reason_json = [](const app::Objection& objection) -> Json {
    return {{"version", objection.version},
            {"direction", objection.conflict.direction},
            {"field", or_null(objection.conflict.reason.field)},
            {"problem", objection.conflict.reason.problem}};
  };
  return document({{"subject", found.subject},
                   {"level", to_string(found.level)},
                   {"compatible", found.objections.empty()},
                   {"reasons", list(found.objections, reason_json)}});
}

std::string to_json(const app::SubjectLevel& level) {
  return document({{"subject", or_null(level.subject)}, {"level", to_string(level.level)}});
}

std::string to_json(const app::WatchReport& report) {
  return document({{"subjects", list(report.subjects, subject_json)},
                   {"model_gaps", list(report.model_gaps, stored_json)},
                   {"pull_request", or_null(report.proposal ? report.proposal->pull_request : "")},
                   {"diagnostics", list(report.diagnostics, diagnostic_json)}});
}

}  // namespace drumlin::present

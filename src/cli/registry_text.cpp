#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/text.h"
#include "cli/plan_text.h"
#include "cli/registry_text.h"
#include "cli/terminal.h"
#include "cli/text.h"

namespace drumlin::cli {
namespace {

using Rows = std::vector<std::vector<GridCell>>;

std::string words(std::string_view name) { return replace_all(name, "_", " "); }

GridCell deployment_cell(const state::SchemaVersion& version) {
  switch (version.deployment) {
    case state::Deployment::no_table: return {"no table", Tone::faint};
    case state::Deployment::waiting: return {"waiting", Tone::caution};
    case state::Deployment::deployed: return {"deployed", Tone::good};
  }
  std::unreachable();
}

// "2 added, 1 retyped".
std::string summary(std::span<const contract::FieldChange> changes) {
  std::map<std::string, int> counts;
  for (const contract::FieldChange& change : changes) ++counts[words(change.kind)];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", count, kind));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string field_changes(std::span<const contract::FieldChange> changes) {
  Rows rows;
  for (const contract::FieldChange& change : changes) {
    const bool both = !change.from.empty() && !change.to.empty();
    rows.push_back({{words(change.kind), change.kind == "added" ? Tone::good : Tone::caution},
                    {change.field},
                    {change.from + (both ? " -> " : "") + change.to}});
  }
  return grid(rows);
}

std::string title_line(std::string_view text) { return toned(Tone::strong, text) + "\n"; }

}  // namespace

std::string to_text(const app::VersionList& list) {
  Rows rows;
  for (const state::SchemaVersion& version : list.versions) {
    rows.push_back({{version.subject, Tone::strong},
                    {fmt::format("version {}", version.version)},
                    {fmt::format("id {}", version.schema_id)},
                    {std::string(to_string(version.format))},
                    {format_instant(version.recorded_at).substr(0, 10), Tone::faint},
                    deployment_cell(version),
                    {summary(version.changes)}});
  }
  return rows.empty() ? "The registry has no subjects.\n" : grid(rows, "");
}

std::string to_text(const app::VersionDetail& detail) {
  const state::SchemaVersion& version = detail.version;
  Rows facts{{{"recorded"},
              {fmt::format("{} by {}", format_instant(version.recorded_at), version.author)}},
             {{"source"}, {version.source}},
             {{"level"}, {to_string(detail.level)}}};
  const auto add = [&](std::string label, std::string text) {
    if (!text.empty()) facts.push_back({{std::move(label)}, {std::move(text)}});
  };
  add("table", version.table);
  add("plans", fmt::to_string(fmt::join(detail.plans, ", ")));
  for (const state::Reference& each : detail.schema.references) {
    add("reference", fmt::format("{} = {}, version {}", each.name, each.subject, each.version));
  }
  add("sample", version.sample);

  Rows fields;
  for (const contract::DeclaredField& field : detail.fields) {
    fields.push_back({{field.name},
                      {contract::type_name(field.type)},
                      {field.nullable ? "" : "required", Tone::faint}});
  }
  std::string text = to_text(app::VersionList{{version}}) + grid(facts);
  if (!version.changes.empty()) text += title_line("Changes") + field_changes(version.changes);
  return text + title_line("Fields") + grid(fields) + title_line("Schema") +
         printable_lines(trim(detail.schema.definition.text)) + "\n";
}

std::string to_text(const app::VersionDiff& diff) {
  return title_line(fmt::format("{}, version {} to {}", diff.subject, diff.from, diff.to)) +
         (diff.changes.empty() ? "  No field differs.\n" : field_changes(diff.changes));
}

std::string to_text(const app::Compatibility& found) {
  const bool passed = found.objections.empty();
  std::string text =
      toned(passed ? Tone::good : Tone::bad,
            fmt::format("{} with {} at the level {}", passed ? "Compatible" : "Not compatible",
                        found.subject, to_string(found.level)));
  for (const app::Objection& each : found.objections) text += "\n  " + printable(to_string(each));
  return text + "\n";
}

std::string to_text(const app::SubjectLevel& level) { return to_string(level.level) + "\n"; }

std::string to_text(const app::WatchReport& report) {
  std::string text;
  for (const app::WatchedSubject& each : report.subjects) {
    const bool ready = each.open.empty();
    text += fmt::format("{} version {} -> {}: {}\n", toned(Tone::strong, each.subject),
                        each.version, printable(to_string(each.table)),
                        toned(ready ? Tone::good : Tone::caution, ready ? "deployed" : "waiting"));
    for (const state::StoredPlan& stored : each.applied) text += changes_text(stored.plan.changes);
    for (const state::StoredPlan& stored : each.open) text += brief_text(stored);
    if (!each.restarted_connector.empty()) {
      text += fmt::format("  restarted the connector {}\n", printable(each.restarted_connector));
    }
  }
  if (!report.model_gaps.empty()) text += title_line("The models' next run needs:");
  for (const state::StoredPlan& stored : report.model_gaps) text += brief_text(stored);
  if (report.proposal) text += to_text(*report.proposal);
  return text.empty() && !has_error(report.diagnostics) ? "No table lacks anything.\n" : text;
}

}  // namespace drumlin::cli

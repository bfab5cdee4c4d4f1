#include "app/feed/drift_keeper.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/feed/unfolded_view.h"
#include "base/digest.h"
#include "dialect/ddl.h"
#include "dialect/views.h"
#include "feed/drift/tally.h"
#include "feed/unfolding.h"
#include "migrate/runner.h"

namespace drumlin::app {
namespace {

using Kind = plan::Suspicion::Kind;

constexpr size_t remembered_schemas = 64;

// In the order in which they first came.
std::vector<feed::DeclaredPtr> schemas_of(const Sighting& sighting) {
  std::vector<feed::DeclaredPtr> schemas;
  uint32_t last = feed::no_index;
  for (const feed::Record& record : sighting.part) {
    if (record.schema == last || record.schema == feed::no_index) continue;
    last = record.schema;
    const feed::DeclaredPtr& schema = sighting.records.schemas[last];
    if (!schema->fields.empty() && !std::ranges::contains(schemas, schema))
      schemas.push_back(schema);
  }
  return schemas;
}

// A default with no type of its own has that of the way in which it is written.
Type type_of(const FieldDefault& given) {
  if (given.is_text) return Type::text();
  if (given.text == "true" || given.text == "false") return Type::boolean();
  feed::Evidence evidence;
  evidence.add({ValueKind::number, given.text}, Misfit::none);
  return feed::infer(evidence).value().type;
}

}  // namespace

DriftKeeper::DriftKeeper(Session& session, TableName table, const FeedSettings& settings)
    : session_(session),
      table_(std::move(table)),
      is_declared_(!settings.name.empty()),
      shape_(settings.shape),
      shaping_(settings),
      state_(session.store()) {
  reload();
}

void DriftKeeper::reload() {
  std::string document = state_.habits(session_.dialect().name_key(table_)).value_or("{}");
  if (document == saved_) return;
  saved_ = std::move(document);
  habits_ = feed::decode_habits(saved_);
  if (is_declared_) {
    habits_.renames = shape_.renames;
    habits_.unfolding.wanted = shape_.unfold;
    habits_.unfolding.computed = shape_.computed;
  } else {
    shape_.renames = habits_.renames;
    habits_.unfolding.wanted |= shape_.unfold;
  }
}

void DriftKeeper::start_over() {
  told_.clear();
  told_settings_ = false;
  withdrawn_.clear();
  for (const state::StoredPlan& stored : session_.store().ended_plans(table_)) {
    for (const plan::Change& change : stored.plan.changes) {
      if (stored.ending == plan::Ending::rolled_back && change.kind == "add_column")
        withdrawn_.insert(change.column);
    }
  }
}

void DriftKeeper::forget() {
  habits_ = {.renames = habits_.renames,
             .unfolding = {habits_.unfolding.wanted, habits_.unfolding.computed}};
}

void DriftKeeper::save() {
  std::string document = feed::encode(habits_);
  if (document == saved_) return;
  state_.set_habits(session_.dialect().name_key(table_), document);
  saved_ = std::move(document);
}

feed::Guidance DriftKeeper::guidance() {
  feed::Guidance guidance{.shape = shape_, .withdrawn = withdrawn_};
  for (const state::StoredPlan& stored : session_.store().current_plans(table_)) {
    const std::optional<plan::Suspicion>& suspicion = stored.plan.request.suspicion;
    if (stored.status == state::Status::applied) {
      for (const plan::KeptColumn& kept : stored.plan.kept) {
        if (kept.renamed) guidance.joined.push_back({kept.name, kept.successor});
      }
    } else if (suspicion && suspicion->kind == Kind::rename) {
      guidance.twins.emplace_back(suspicion->column, suspicion->to);
    }
  }
  bool any_removal = false;
  for (const auto& [field, habit] : habits_.fields) {
    if (!habit.declared.empty() && habit.declared.back().starts_with("bytes"))
      guidance.binary.insert(field);
    any_removal |= habit.asked == "removal";
  }
  removed_.clear();
  if (!any_removal) return guidance;
  for (const state::StoredPlan& stored : session_.store().ended_plans(table_)) {
    const std::optional<plan::Suspicion>& suspicion = stored.plan.request.suspicion;
    if (stored.status == state::Status::applied && suspicion && suspicion->kind == Kind::removal)
      removed_.insert(suspicion->column);
  }
  return guidance;
}

std::vector<feed::DeclaredPtr> DriftKeeper::declare(feed::Evolution& evolution,
                                                    const Sighting& sighting) {
  if (sighting.part.empty()) return {};
  std::vector<feed::DeclaredPtr> unmet;
  declared_now_.clear();
  const auto by_settings = [&](const std::string& field) {
    return std::ranges::any_of(std::views::keys(shape_.types), [&](const std::string& typed) {
      return feed::holder_of(*evolution.target(), typed) == field;
    });
  };
  for (const feed::DeclaredPtr& schema : schemas_of(sighting)) {
    contract::DeclaredFields fields = shaping_.fields_of(*schema);
    for (contract::DeclaredField& field : fields) {
      field.name = feed::holder_of(*evolution.target(), field.name);
      declared_now_.insert(field.name);
    }
    if (std::ranges::contains(told_, schema)) continue;
    if (told_.size() == remembered_schemas) told_.erase(told_.begin());
    told_.push_back(schema);
    const auto retyped = feed::note_schema(habits_, fields);
    std::vector<feed::DeclaredColumn> columns;
    for (const contract::DeclaredField& field : fields) {
      const bool changed = retyped && retyped->contains(field.name);
      columns.push_back({field.name, field.type, changed, by_settings(field.name)});
    }
    evolution.declare(columns, "the source's schema");
    if (retyped) unmet.push_back(schema);
  }
  if (!unmet.empty()) evolution.guide(guidance());

  if (!std::exchange(told_settings_, true)) {
    std::vector<feed::DeclaredColumn> columns;
    for (const auto& [field, coercion] : shape_.types)
      columns.push_back({field, coercion.type, true, true});
    for (const auto& [field, given] : shape_.defaults) {
      const bool has_column =
          evolution.fields().contains(feed::holder_of(*evolution.target(), field));
      if (!has_column && !shape_.types.contains(field)) columns.push_back({field, type_of(given)});
    }
    evolution.declare(columns, "the feed's settings");
  }
  return unmet;
}

bool DriftKeeper::is_removed(const std::string& field, const feed::Evolution& evolution) const {
  return !removed_.empty() && evolution.fields().contains(field) &&
         removed_.contains(evolution.fields().at(field).column) && habits_.fields.contains(field) &&
         habits_.fields.at(field).asked == "removal";
}

std::set<std::string> DriftKeeper::departed(const feed::Evolution& evolution) const {
  std::set<std::string> fields(std::from_range, std::views::keys(evolution.target()->renamed));
  for (const auto& [field, habit] : habits_.fields) {
    if (habit.left != 0 || is_removed(field, evolution)) fields.insert(field);
  }
  return fields;
}

std::optional<Diagnostic> DriftKeeper::refresh_view(const feed::Evolution& evolution) {
  const feed::Target& target = *evolution.target();
  if (!unfolds() || !target.table) return std::nullopt;
  const Dialect& dialect = session_.dialect();
  const TableName view = unfolded_view(table_, dialect);
  std::set<std::string> removed;
  for (const auto& [field, named] : evolution.fields()) {
    if (is_removed(field, evolution)) removed.insert(named.column);
  }
  feed::Unfolded unfolded = feed::unfold(dialect, target, evolution.fields(), habits_, removed);
  // Some engines keep the types that a view's columns had when it was made.
  std::string source = unfolded.query;
  for (const Column& column : target.table->columns) source += dialect.ddl().type_of(column);
  const bool first = !std::exchange(view_checked_, true);
  if (digest(source) == habits_.unfolding.made &&
      (!first || session_.warehouse().describe_table(view))) {
    return std::nullopt;
  }
  if (digest(source) == std::exchange(tried_, digest(source))) return std::nullopt;
  try {
    make_view(session_.warehouse(), view, unfolded.query);
  } catch (const Error& error) {
    if (migrate::is_passing(error)) throw;
    return Diagnostic{
        .code = "feed.view-not-made",
        .message =
            fmt::format("{} could not be brought up to date: {}", to_string(view), error.what()),
        .next_step = "the rows are loaded all the same, and the next load tries again",
        .severity = Severity::warning};
  }
  tried_.clear();
  habits_.unfolding.made = digest(source);
  habits_.unfolding.columns = std::move(unfolded.columns);
  save();
  return std::nullopt;
}

}  // namespace drumlin::app

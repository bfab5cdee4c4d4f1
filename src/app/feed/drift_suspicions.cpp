// The half of DriftKeeper that turns what the habits show into suspicions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/feed/drift_keeper.h"
#include "base/text.h"
#include "dialect/ddl.h"
#include "dialect/json_paths.h"
#include "feed/drift/nested_drift.h"
#include "feed/drift/tally.h"
#include "feed/entries.h"

namespace drumlin::app {
namespace {

using Kind = plan::Suspicion::Kind;

constexpr int sampled_rows = 10'000;
constexpr size_t sampled_values = 2000;
constexpr size_t listed_characters = 600;

bool is_open(const state::StoredPlan& stored) {
  return stored.plan.request.suspicion &&
         (stored.status == state::Status::pending || stored.status == state::Status::approved);
}

std::string place_of(const Sighting& sighting) {
  return fmt::format("{}:{}", sighting.file, sighting.first_line + sighting.part.back().line);
}

}  // namespace

// Values come from the warehouse and the part as they are needed, so the state keeps none.
const feed::ValueSample& DriftKeeper::values_of(const std::string& field,
                                                const feed::Target& target,
                                                const Sighting& sighting) {
  if (!sampled_now_.insert(field).second) return samples_.at(field);
  const Column& column = target.destinations[target.by_field.at(field)].column;
  const auto [stored, unread] = samples_.try_emplace(field);
  if (unread) {
    const Dialect& dialect = session_.dialect();
    const std::string name = dialect.quote(column.name);
    for (const Row& row : session_.warehouse().query(
             fmt::format("SELECT substr({}, 1, 200) FROM {} WHERE {} IS NOT NULL LIMIT {}",
                         dialect.ddl().convert(name, column.type, Type::text()),
                         dialect.quote(table_), name, sampled_rows))) {
      if (row[0]) stored->second.add(*row[0], column.type);
    }
  }
  const uint32_t index = feed::find_field(sighting.records, field);
  size_t added = 0;
  for (const feed::Record& record : sighting.part) {
    if (index == feed::no_index || added == sampled_values) break;
    for (const feed::Entry& entry : sighting.records.entries_of(record)) {
      if (entry.field != index || entry.kind == ValueKind::null) continue;
      stored->second.add(entry.value().text, column.type);
      ++added;
    }
  }
  return stored->second;
}

plan::Suspicion DriftKeeper::rename_of(const feed::Evolution& evolution, const std::string& from,
                                       const std::string& to, std::string reason) const {
  const feed::Target& target = *evolution.target();
  return {.kind = Kind::rename,
          .column = evolution.fields().at(from).column,
          .to = evolution.fields().at(to).column,
          .reason = std::move(reason),
          .cleared = target.extra && !to.contains('\0')
                         ? json_has(session_.dialect(), target.extra->column.name, to)
                         : ""};
}

// A rename that is declared after both names got columns.
void DriftKeeper::find_declared_joins(const feed::Evolution& evolution,
                                      std::vector<plan::Suspicion>& found) {
  const feed::Target& target = *evolution.target();
  for (const auto& [old_name, last] : shape_.renames) {
    const auto old = evolution.fields().find(old_name);
    if (old == evolution.fields().end() || !target.by_field.contains(last) ||
        !session_.dialect().find_column(*target.table, old->second.column) ||
        std::ranges::contains(evolution.guidance().joined, old->second.column, &Rename::from) ||
        std::exchange(habits_.fields[old_name].asked, "declared") == "declared") {
      continue;
    }
    withdraw(old->second.column, false);
    found.push_back(rename_of(evolution, old_name, last, "the rename is declared"));
    found.back().declared = true;
  }
}

// A column has one open plan, which lists all that has changed since the last review.
void DriftKeeper::find_nested(const feed::Evolution& evolution, const Sighting& sighting,
                              std::vector<plan::Suspicion>& found) {
  for (auto& [field, changes] :
       feed::follow_nested(habits_, sighting.records, sighting.part, *evolution.target())) {
    const std::string& column = evolution.fields().at(field).column;
    std::string list = printable(fmt::format("{}", fmt::join(changes, ", ")));
    for (const state::StoredPlan& stored : session_.store().current_plans(table_)) {
      const std::optional<plan::Suspicion>& earlier = stored.plan.request.suspicion;
      if (is_open(stored) && earlier->kind == Kind::nested && earlier->column == column)
        list = fmt::format("{}, {}", earlier->to, list);
    }
    if (count_characters(list) > listed_characters)
      list = std::string(first_characters(list, listed_characters)) + "...";
    found.push_back({.kind = Kind::nested,
                     .column = column,
                     .to = std::move(list),
                     .reason = fmt::format("seen by {}; the values are stored whole all the same",
                                           place_of(sighting))});
  }
}

void DriftKeeper::withdraw(const std::string& column, bool rename_too) {
  session_.store().connection().transact([&] {
    for (state::StoredPlan& stored : session_.store().current_plans(table_)) {
      const std::optional<plan::Suspicion>& suspicion = stored.plan.request.suspicion;
      if (!is_open(stored) || stored.status == state::Status::approved ||
          suspicion->column != column || suspicion->kind == Kind::nested ||
          (suspicion->kind == Kind::rename && !rename_too)) {
        continue;
      }
      stored.status = state::Status::superseded;
      session_.store().save(stored);
    }
  });
}

// The records that lack a value for a NOT NULL column are dead letters until it takes NULL.
void DriftKeeper::find_missing_values(feed::Evolution& evolution, int64_t counted_before) const {
  const std::shared_ptr<const feed::Target> target = evolution.target();
  for (const feed::Destination& destination : target->destinations) {
    if (!destination.required || !destination.field || habits_.records == counted_before ||
        std::ranges::contains(target->key, *destination.field)) {
      continue;
    }
    const auto habit = habits_.fields.find(*destination.field);
    if (habit == habits_.fields.end()) continue;
    // An update may leave out what its row has.
    const bool gone = target->key.empty() ? habits_.records - habit->second.sent.last >= 3
                                          : !habit->second.asked.empty();
    if (gone || habit->second.left != 0)
      evolution.ask_for_null(*destination.field, "it is required, and no longer sent");
  }
}

std::vector<plan::Suspicion> DriftKeeper::review(feed::Evolution& evolution,
                                                 const Sighting& sighting,
                                                 const feed::Routing& routing) {
  const std::shared_ptr<const feed::Target> target = evolution.target();
  if (sighting.part.empty() || !target->table) return {};
  const feed::Scene scene{*target, habits_.records, declared_now_,
                          [&](const std::string& field) -> const feed::ValueSample& {
                            return values_of(field, *target, sighting);
                          }};
  feed::count_fields(habits_, sighting.records, sighting.part, *target);
  for (const feed::Finding& finding : routing.findings()) {
    if (finding.parked == 0 || finding.kind == ValueKind::null) continue;
    if (feed::Habit* habit = habits_.find_or_add(finding.field, false)) habit->parked = true;
  }

  sampled_now_.clear();
  const feed::Suspects suspects = feed::find_suspects(habits_, scene);
  std::erase_if(samples_, [&](const auto& it) { return !sampled_now_.contains(it.first); });
  const auto column_of = [&](const std::string& field) {
    return evolution.fields().at(field).column;
  };
  for (const std::string& field : suspects.returned) withdraw(column_of(field), true);
  if (!suspects.returned.empty()) evolution.guide(guidance());

  std::vector<plan::Suspicion> found;
  for (const auto& [field, successor, evidence] : suspects.raised) {
    const std::string reason = fmt::format("suspected at {}: {}", place_of(sighting), evidence);
    if (successor.empty()) {
      found.push_back({.kind = Kind::removal, .column = column_of(field), .reason = reason});
    } else {
      withdraw(column_of(field), false);
      found.push_back(rename_of(evolution, field, successor, reason));
    }
  }
  find_declared_joins(evolution, found);
  find_nested(evolution, sighting, found);
  find_missing_values(evolution, scene.counted_before);
  return found;
}

}  // namespace drumlin::app

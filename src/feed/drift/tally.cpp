#include "feed/drift/tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "base/digest.h"

namespace drumlin::feed {
namespace {

constexpr size_t remembered_schemas = 200;

struct Tally {
  Presence sent;
  int first_place = 0;
  int last_place = 0;
};

bool is_counted(const Records& records, const Record& record, double width) {
  if (record.event != no_index) {
    const Event& event = records.events[record.event];
    if (event.operation != Operation::put) return false;
    if (event.whole) return true;
  }
  return 2.0 * (record.end_entry - record.first_entry) >= width;
}

void find_successor(Habit& old, const std::string& name, const contract::DeclaredFields& fields) {
  for (const contract::DeclaredField& field : fields) {
    if (std::ranges::contains(field.aliases, name)) {
      old.succession = "the schema gives the old name as an alias";
    } else if (old.number != 0 && field.number == old.number) {
      old.succession = fmt::format("both have the field number {}", old.number);
    } else {
      continue;
    }
    old.successor = field.name;
    return;
  }
}

}  // namespace

void count_fields(Habits& habits, const Records& records, std::span<const Record> part,
                  const Target& target) {
  std::vector<Tally> tallies(records.fields.size());
  const int64_t before = habits.records;
  size_t entries = 0;
  for (const Record& record : part) {
    if (!is_counted(records, record, habits.width)) continue;
    const int64_t at = ++habits.records;
    int place = 0;
    for (const Entry& entry : records.entries_of(record)) {
      Tally& tally = tallies[entry.field];
      if (tally.sent.count == 0) tally.first_place = place;
      if (!entry.repeated && !entry.held) tally.sent.add(at);
      tally.last_place = place++;
    }
    entries += place;
  }
  // If records stay small, they are what this feed now sends.
  habits.width = habits.records == before
                     ? habits.width * 0.95
                     : static_cast<double>(entries) / static_cast<double>(habits.records - before);

  for (const auto& [field, tally] : std::views::zip(records.fields, tallies)) {
    if (tally.sent.count == 0) continue;
    Habit* habit = habits.find_or_add(field, target.by_field.contains(field));
    if (habit == nullptr) continue;
    if (habit->sent.count == 0) {
      habit->sent.first = tally.sent.first;
      habit->first_place = tally.first_place;
    }
    habit->sent.last = tally.sent.last;
    habit->sent.count += tally.sent.count;
    habit->last_place = tally.last_place;
  }
}

std::optional<std::set<std::string>> note_schema(Habits& habits,
                                                 const contract::DeclaredFields& fields) {
  std::string text;
  std::set<std::string> now;
  for (const contract::DeclaredField& field : fields) {
    text += fmt::format("{} {} {} {}\n", field.name.size(), field.name,
                        contract::type_name(field.type), field.nullable);
    now.insert(field.name);
  }
  if (std::ranges::contains(habits.schemas, digest(text))) return std::nullopt;
  habits.schemas.push_back(digest(text));
  if (habits.schemas.size() > remembered_schemas) habits.schemas.erase(habits.schemas.begin());
  const int64_t serial = ++habits.schema_count;

  const std::set<std::string> before(habits.schema_fields.begin(), habits.schema_fields.end());
  int slot = 0;
  for (const std::string& name : std::exchange(habits.schema_fields, {})) {
    if (now.contains(name)) {
      ++slot;
      continue;
    }
    Habit& habit = habits.fields[name];
    habit.left = serial;
    habit.slot = slot;
    find_successor(habit, name, fields);
  }

  std::set<std::string> retyped;
  slot = 0;
  for (const contract::DeclaredField& field : fields) {
    habits.schema_fields.push_back(field.name);
    Habit& habit = habits.fields[field.name];
    if (before.contains(field.name)) {
      ++slot;
    } else {
      habit.came = serial;
      habit.slot = slot;
    }
    habit.left = 0;
    habit.successor.clear();
    habit.number = field.number;
    const std::string type = contract::type_name(field.type);
    if (habit.declared.empty() || habit.declared.back() != type) retyped.insert(field.name);
    std::erase(habit.declared, type);
    habit.declared.push_back(type);
  }
  return retyped;
}

}  // namespace drumlin::feed

#include "feed/drift/habits.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/diagnostic.h"

namespace drumlin::feed {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Presence, first, last, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PathHabit, steps, seen, kinds, missed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Habit, sent, first_place, last_place, parked, asked,
                                                declared, number, came, left, slot, successor,
                                                succession, sampled, paths)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Unfolding, wanted, computed, columns, made)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Habits, records, width, fields, schemas,
                                                schema_count, schema_fields, stream, renames,
                                                unfolding)

Habit* Habits::find_or_add(const std::string& field, bool has_column) {
  constexpr size_t most_fields = 2000;
  if (!has_column && fields.size() >= most_fields && !fields.contains(field)) return nullptr;
  return &fields[field];
}

std::string encode(const Habits& habits) {
  return nlohmann::json(habits).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Habits decode_habits(std::string_view text) {
  try {
    return nlohmann::json::parse(text).get<Habits>();
  } catch (const nlohmann::json::exception& error) {
    throw Error("state.damaged", fmt::format("a feed's drift cannot be read: {}", error.what()),
                "restore the state from a backup");
  }
}

}  // namespace drumlin::feed

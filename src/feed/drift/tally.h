// Bringing a feed's habits up to date with its records and its declared schemas.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "feed/drift/habits.h"
#include "feed/target.h"

namespace drumlin::feed {

/// Counts which fields the records send. It reads no value.
void count_fields(Habits& habits, const Records& records, std::span<const Record> part,
                  const Target& target);

/// Takes in a schema, and gives the fields that it is the first to declare with their type. None
/// if the schema was met before: old messages may come after new ones, and tell of no change.
std::optional<std::set<std::string>> note_schema(Habits& habits,
                                                 const contract::DeclaredFields& fields);

}  // namespace drumlin::feed

// What a feed remembers of how its fields have behaved: counts and names, never values.
// docs/drift.md gives the stored format.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feed/records.h"

namespace drumlin::feed {

/// In which of a series of records something was. They are numbered from 1.
struct Presence {
  int64_t first = 0;
  int64_t last = 0;
  int64_t count = 0;

  void add(int64_t at) {
    if (count++ == 0) first = at;
    last = at;
  }
  int64_t span() const { return last - first + 1; }
};

/// A place inside a nested field.
struct PathHabit {
  /// Members' names, with `element_step` for an array's elements and `any_step` for keys that are
  /// data. Empty for the field's value itself.
  std::vector<std::string> steps;
  /// Among the field's sampled values.
  Presence seen;
  /// "object", "array", "text", "number" and "boolean", in the order in which they came.
  std::vector<std::string> kinds;
  bool missed = false;
};

constexpr std::string_view element_step = "[]";
constexpr std::string_view any_step = "*";

struct Habit {
  /// Among the records that are counted.
  Presence sent;
  /// Its index in the first and in the last of them.
  int first_place = 0;
  int last_place = 0;
  bool parked = false;
  /// "rename" or "removal", once its absence has been put to a person; "declared" once a rename
  /// from the feed's settings has.
  std::string asked;

  /// The names of the types that it has been declared with, the latest last.
  std::vector<std::string> declared;
  int number = 0;
  /// The schemas, counted from 1, that added it and that dropped it, and the number of unchanged
  /// fields before it then.
  int64_t came = 0;
  int64_t left = 0;
  int slot = 0;
  /// The field that took over its number, or has its name as an alias, and which of the two.
  std::string successor;
  std::string succession;

  int64_t sampled = 0;
  std::map<std::string, PathHabit> paths;
};

/// How the table was declared, for the commands that are not told of its feed.
struct Unfolding {
  bool wanted = false;
  std::map<std::string, std::string> computed;
  /// The view's columns in their order, and a digest of what it was made from.
  std::vector<std::string> columns;
  std::string made;
};

struct Habits {
  /// The records that were counted: all but deletes and those that look like partial updates.
  int64_t records = 0;
  /// How many fields those have of late.
  double width = 0;
  std::map<std::string, Habit> fields;

  /// Digests of the latest declared schemas, how many there have been, and the last one's fields.
  std::vector<std::string> schemas;
  int64_t schema_count = 0;
  std::vector<std::string> schema_fields;

  /// The stream whose records the key identifies, where each stream numbers its own.
  std::string stream;

  /// See FeedShape.
  std::map<std::string, std::string> renames;
  Unfolding unfolding;

  /// Null if it is new and there are too many already, unless it `has_column`.
  Habit* find_or_add(const std::string& field, bool has_column);
};

std::string encode(const Habits& habits);
/// Throws state.damaged.
Habits decode_habits(std::string_view text);

}  // namespace drumlin::feed

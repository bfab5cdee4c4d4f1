// What a feed declares of its fields. docs/drift.md describes each setting.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "schema/type.h"

namespace drumlin {

/// A type that a field's values are brought to as they are loaded.
struct Coercion {
  Type type;
  /// For a timestamp sent as a count since 1970: the microseconds in one tick. Otherwise 0.
  int64_t tick = 0;
};

struct FieldDefault {
  std::string text;
  /// False for a number, true and false.
  bool is_text = true;
};

struct FeedShape {
  static constexpr size_t usual_max_columns = 1000;
  /// Postgres allows 1,600, and counts those that were dropped.
  static constexpr size_t most_columns = 1500;

  /// By a field's old name: its last one. The other settings go by the last.
  std::map<std::string, std::string> renames;
  /// Patterns of fields, or of paths inside them, that are never stored.
  std::vector<std::string> exclude;
  std::map<std::string, Coercion> types;
  /// By field: what a new row gets if its record leaves the field out.
  std::map<std::string, FieldDefault> defaults;
  /// By column of the unfolded view: an expression in the warehouse's SQL.
  std::map<std::string, std::string> computed;
  /// Paths inside nested values that are fields too, named as the path is written.
  std::vector<std::string> promote;
  /// Keep a view that shows nested and parked values as columns.
  bool unfold = false;
  /// No field gets a new column in a table that has this many.
  size_t max_columns = usual_max_columns;
};

}  // namespace drumlin

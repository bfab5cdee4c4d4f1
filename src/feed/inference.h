// From the values that found no place to the type that would hold them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "batch/value_fit.h"
#include "dialect/types.h"

namespace drumlin::feed {

/// What a set of values has in common. It is the same in whatever order they are added.
struct Evidence {
  /// By ValueKind.
  std::array<int64_t, 5> counts{};
  /// One bit per Misfit.
  uint32_t misfits = 0;
  /// The most that any number has.
  int64_t whole_digits = 0;
  int64_t scale = 0;
  /// A number was written with a point or an exponent.
  bool fractional = false;
  bool beyond_bigint = false;
  bool beyond_double = false;
  /// Some were untyped. Of their texts, this many are dates, timestamps, and those with an offset.
  bool untyped = false;
  int64_t dates = 0;
  int64_t timestamps = 0;
  int64_t zoned_timestamps = 0;
  bool has_nanoseconds = false;
  /// Empty cells, which any column takes. They are not in `counts`.
  int64_t empty = 0;

  void add(Value value, Misfit misfit);
  int64_t count(ValueKind kind) const { return counts.at(static_cast<size_t>(kind)); }
  bool has(Misfit misfit) const { return ((misfits >> static_cast<int>(misfit)) & 1) != 0; }
};

struct Inferred {
  Type type;
  /// What the column will hold, if the engine makes it text.
  TextUse text_use;
};

/// A new column, for the commonest kind of value. None if there were only nulls.
std::optional<Inferred> infer(const Evidence& evidence);

/// What a column would have to become for those values that are of its own kind.
std::optional<Type> wider_type(const Type& column, const Evidence& evidence, const Types& types);

/// What it would have to become for the values of other kinds.
std::optional<Type> other_type(const Type& column, const Evidence& evidence);

}  // namespace drumlin::feed

// Dates and times as records write them, in ISO 8601.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace drumlin {

struct Moment {
  /// Since 1970. None for a time of day alone.
  std::optional<int64_t> days;
  /// Since midnight. None for a date alone.
  std::optional<int64_t> nanoseconds;
  /// East of UTC. None if the text names no offset.
  std::optional<int64_t> offset_seconds;
};

enum class Spelling : uint8_t {
  iso,
  /// Also the other spellings that have one meaning: "2024/1/31", "31 Jan 2024", "Jan 31, 2024",
  /// "6:05 PM", and an offset that is set apart or written "UTC".
  usual,
};

/// Reads a date of the years 1 to 9999, a time of day to the nanosecond, or both.
std::optional<Moment> parse_moment(std::string_view text, Spelling spelling = Spelling::iso);

/// How many ticks of 10^-fine seconds make one of 10^-coarse seconds.
constexpr int64_t ticks_per_unit(int fine, int coarse) {
  int64_t ticks = 1;
  for (; coarse < fine; ++coarse) ticks *= 10;
  return ticks;
}

}  // namespace drumlin

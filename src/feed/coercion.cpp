#include "feed/coercion.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <utility>

#include "base/clock.h"
#include "base/text.h"
#include "batch/moment.h"
#include "batch/number.h"
#include "batch/value_fit.h"

namespace drumlin::feed {
namespace {

std::optional<Value> as_number(std::string_view text, const Type& type) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (!is_number(text)) return std::nullopt;
  const Value number{ValueKind::number, text};
  BatchColumn trial("", type, true, 1);
  return store(trial, 0, number, {}) == Misfit::none ? std::optional(number) : std::nullopt;
}

std::optional<Value> as_boolean(std::string_view text) {
  constexpr auto words =
      std::to_array<std::string_view>({"true", "false", "t", "f", "yes", "no", "y", "n", "1", "0"});
  const auto* const found = std::ranges::find(words, lower(text));
  if (found == words.end()) return std::nullopt;
  return Value{ValueKind::boolean, words.at((found - words.begin()) % 2)};
}

std::optional<std::string> from_ticks(std::string_view text, int64_t tick) {
  if (!is_number(text)) return std::nullopt;
  const int scale = tick == 1000 ? 3 : 6;
  const Number ticks(text);
  // Past the year 5000, or it is a count of finer ticks.
  if (!ticks.has_scale(scale) || !ticks.is_below(17 - scale)) return std::nullopt;
  return format_instant(
      Instant(std::chrono::microseconds(static_cast<int64_t>(ticks.scaled(scale)))));
}

// A date is its midnight, and midnight in UTC is its date.
std::optional<std::string> as_moment(std::string_view text, TypeKind kind) {
  const std::optional<Moment> moment = parse_moment(text);
  if (!moment || !moment->days) return std::nullopt;
  if (kind == TypeKind::timestamp && !moment->nanoseconds) return std::string(text) + "T00:00:00";
  if (kind == TypeKind::date && moment->nanoseconds == 0 && moment->offset_seconds.value_or(0) == 0)
    return std::string(text.substr(0, text.find_first_of("Tt ")));
  return std::nullopt;
}

}  // namespace

std::optional<Value> coerced(Value value, const Coercion& coercion,
                             std::deque<std::string>& texts) {
  const Type& type = coercion.type;
  if (value.kind == ValueKind::null || type.kind == TypeKind::json) return std::nullopt;
  if (type.kind == TypeKind::text) return Value{ValueKind::text, value.text};
  const std::string_view text = trim(value.text);
  if (text.empty()) return Value{};

  if (type.kind == TypeKind::boolean) return as_boolean(text);
  if (type.is_number()) return value.kind == ValueKind::text ? as_number(text, type) : std::nullopt;
  auto moment = coercion.tick == 0 ? std::nullopt : from_ticks(text, coercion.tick);
  if (!moment) moment = as_moment(text, type.kind);
  if (moment) return Value{ValueKind::text, texts.emplace_back(std::move(*moment))};
  return Value{value.kind, text};
}

}  // namespace drumlin::feed

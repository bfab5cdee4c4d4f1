// The width, scale and zone of the dates and timestamps that ClickHouse's functions return.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "dialect/type_text.h"
#include "sql/typing/clickhouse/parts.h"

namespace drumlin::sql::clickhouse {
namespace {

using enum TypeKind;

constexpr std::string_view calendar_units = "week|month|quarter|year";

Type seconds(const std::string& zone) {
  return {.kind = timestamp, .bits = 32, .zoned = true, .zone = zone};
}

Type ticks(int scale, const std::string& zone) {
  return {
      .kind = timestamp, .bits = scale == 9 ? 64 : 0, .scale = scale, .zoned = true, .zone = zone};
}

int scale_of(std::string_view unit) {
  return unit == "millisecond" ? 3 : unit == "microsecond" ? 6 : unit == "nanosecond" ? 9 : 0;
}

// A unit in the singular, from an interval's type or from a word: "DAYS", "3 days".
std::string unit_of(const Operand& operand) {
  constexpr std::string_view prefix = "Interval";
  const std::string& spelling = operand.type.spelling;
  if (spelling.starts_with(prefix)) return lower(spelling.substr(prefix.size()));
  std::string unit = lower(operand.text.substr(operand.text.rfind(' ') + 1));
  if (unit.ends_with('s')) unit.pop_back();
  return unit;
}

bool is_unit(std::string_view unit) {
  return scale_of(unit) > 0 || is_one_of(unit, calendar_units) ||
         is_one_of(unit, "second|minute|hour|day");
}

Type moved(const Type& type, std::string_view unit) {
  if (!is_unit(unit)) return {};
  if (type.kind == text) return ticks(std::max(3, scale_of(unit)), "");
  if (type.kind == date) {
    if (unit == "day" || is_one_of(unit, calendar_units)) return type;
    return type.bits == 16 ? seconds("") : ticks(3, "");
  }
  if (type.kind != timestamp) return {};
  return scale_of(unit) > type.scale ? ticks(scale_of(unit), type.zone.value_or("")) : type;
}

// The zone that a later text operand names, or else the first operand's own.
std::optional<std::string> zone_of(Operands in) {
  for (const Operand& operand : in.subspan(std::min<size_t>(1, in.size()))) {
    if (operand.type.kind != text) continue;
    return is_string_literal(operand) ? std::optional(operand.text) : std::nullopt;
  }
  return in.empty() ? "" : in[0].type.zone.value_or("");
}

// DateTime, or DateTime64 if a later operand gives a scale above 0.
Operand date_time(const Rules& /*rules*/, Operands in) {
  const auto zone = zone_of(in);
  const auto scale = in.size() > 1 && in[1].type.is_number() ? small_integer(in[1]) : 0;
  if (!zone || !scale) return {};
  return present(*scale > 0 ? ticks(*scale, *zone) : seconds(*zone));
}

// DateTime64, with a scale of 3 unless the second operand gives one.
Operand date_time64(const Rules& /*rules*/, Operands in) {
  const auto zone = zone_of(in);
  const auto scale = in.size() > 1 && in[1].type.is_number() ? small_integer(in[1]) : 3;
  return zone && scale ? present(ticks(*scale, *zone)) : Operand();
}

// A unit, then a value and its zone. The result has at least the scale of the unit.
Operand at_least(const Rules& /*rules*/, Operands in) {
  const auto zone = zone_of(in.subspan(1));
  const int scale = in[1].type.kind == timestamp ? in[1].type.scale : 0;
  const bool wide = in[1].type.kind == timestamp && in[1].type.bits != 32;
  const int wanted = scale_of(in[0].text);
  if (!zone) return {};
  return present(ticks(
      wanted == 0 && !wide && in[1].type.kind != integer ? 3 : std::max(scale, wanted), *zone));
}

Operand in_zone(const Rules& /*rules*/, Operands in) {
  Type type = in[0].type;
  type.zone = zone_of(in);
  return type.kind == timestamp && type.zone ? present(type) : Operand();
}

// A unit, then a value and its zone.
Operand move(const Rules& rules, Operands in) {
  const std::array parts{present(moved(in[1].type, unit_of(in[0]))), in.back()};
  return in.size() > 2 && parts[0].type.kind == timestamp ? in_zone(rules, parts) : parts[0];
}

// dateTrunc: a unit, then a value and its zone. It keeps the range of a wide value.
Operand truncated(const Rules& /*rules*/, Operands in) {
  const std::string unit = unit_of(in[0]);
  const Type& type = in[1].type;
  const bool wide = type.kind == date ? type.bits == 32 : type.bits != 32;
  const auto zone = zone_of(in.subspan(1));
  if (!zone || !is_unit(unit)) return {};
  if (is_one_of(unit, calendar_units)) return present({.kind = date, .bits = wide ? 32 : 16});
  return present(wide ? ticks(scale_of(unit), *zone) : seconds(*zone));
}

// toStartOfInterval: a value, an interval and a zone.
Operand bucket(const Rules& /*rules*/, Operands in) {
  const std::string unit = unit_of(in[1]);
  const auto zone = zone_of(in);
  if (!zone || !is_unit(unit) || (in.size() > 2 && in[2].type.kind != text)) return {};
  if (is_one_of(unit, calendar_units)) return present({.kind = date, .bits = 16});
  return present(scale_of(unit) > 0 ? ticks(scale_of(unit), *zone) : seconds(*zone));
}

// A value and a unit, or a value such as '3 days' that holds its unit.
Operand interval_of(const Rules& rules, Operands in) {
  const bool inside = in[1].text.empty();
  const std::string unit = unit_of(inside ? in[0] : in[1]);
  if (!is_unit(unit) || (inside && std::ranges::count(in[0].text, ' ') != 1)) return {};
  return present(rules.types().parse("Interval" + unit).type);
}

constexpr auto date_table = std::to_array<Rule>({
    {"date_time", 0, date_time},
    {"date_time64", 0, date_time64},
    {"at_least", 2, at_least},
    {"in_zone", 2, in_zone},
    {"move", 2, move},
    {"truncated", 2, truncated},
    {"bucket", 2, bucket},
    {"interval_of", 2, interval_of},
});

}  // namespace

std::span<const Rule> date_rules() { return date_table; }

}  // namespace drumlin::sql::clickhouse

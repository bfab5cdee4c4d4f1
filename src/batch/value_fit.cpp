#include "batch/value_fit.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <limits>
#include <set>
#include <vector>

#include "base/base64.h"
#include "base/text.h"
#include "batch/moment.h"
#include "batch/nested.h"
#include "batch/number.h"
#include "batch/uuid.h"

namespace drumlin {
namespace {

using enum Misfit;

Misfit check_exact(const Number& number, const Type& type) {
  // An unbounded column takes more, but a short literal must not unfold into megabytes of zeros.
  constexpr int most_digits = 1000;
  if (type.kind == TypeKind::integer) {
    if (number.scale() > 0) return precision;
    return number.fits_integer(type.bits, type.is_unsigned) ? none : range;
  }
  if (!number.has_scale(type.precision ? type.scale : most_digits)) return precision;
  const int whole_digits = type.precision ? *type.precision - type.scale : most_digits;
  return number.is_below(whole_digits) ? none : range;
}

Misfit store_number(BatchColumn& column, size_t row, const Number& number) {
  const Type& type = column.type();
  if (type.kind == TypeKind::floating) {
    const std::optional<double> value = number.floating(type.bits);
    if (value) column.set_floating(row, *value);
    return value ? none : precision;
  }
  if (const Misfit misfit = check_exact(number, type); misfit != none) return misfit;
  if (column.layout() == Layout::integer) {
    column.set_integer(row, static_cast<int64_t>(number.scaled(0)));
  } else if (column.layout() == Layout::decimal) {
    column.set_decimal(row, number.scaled(type.scale));
  } else {
    column.set_text(row, number.plain());
  }
  return none;
}

Misfit store_text(BatchColumn& column, size_t row, std::string_view text, const ValueRules& rules) {
  const Type& type = column.type();
  if (!rules.text_holds_nul && text.contains('\0')) return nul_byte;
  if (type.length) {
    const auto characters = static_cast<int64_t>(count_characters(text));
    if (characters > *type.length) return length;
    // Some engines pad to a number of bytes, and others of characters.
    if (type.padded && (characters != *type.length || characters != std::ssize(text))) {
      return length;
    }
  }
  column.set_text(row, text);
  return none;
}

// Where the string that opens at `start` closes, and whether it holds U+0000.
std::pair<size_t, bool> scan_string(std::string_view json, size_t start) {
  bool has_nul = false;
  size_t at = start + 1;
  for (; json[at] != '"'; ++at) {
    if (json[at] == '\\') has_nul |= json.substr(++at).starts_with("u0000");
  }
  return {at, has_nul};
}

bool survives_parsing(std::string_view json) {
  std::vector<std::set<std::string_view>> keys;
  std::string_view last_string;
  for (size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '{') keys.emplace_back();
    if (c == '}') keys.pop_back();
    // An escape could spell a repeated key another way.
    if (c == ':' && (last_string.contains('\\') || !keys.back().insert(last_string).second)) {
      return false;
    }
    if (c == '"') {
      const auto [end, has_nul] = scan_string(json, at);
      if (has_nul) return false;
      last_string = json.substr(at, end - at);
      at = end;
    } else if (c == '-' || is_digit(c)) {
      const std::string_view literal = json.substr(at, json.find_first_of(",]} \t\r\n", at) - at);
      const Number number(literal);
      // Snowflake takes a literal with an exponent for a double.
      const bool kept = literal.find_first_of("eE") == std::string_view::npos
                            ? std::max<int64_t>(1, number.whole_digits()) + number.scale() <= 38
                            : number.floating(64).has_value();
      if (!kept) return false;
      at += literal.size() - 1;
    }
  }
  return true;
}

Misfit store_json(BatchColumn& column, size_t row, const Value& value, const ValueRules& rules) {
  std::string quoted;
  if (value.kind == ValueKind::text || value.untyped) append_json(quoted, value);
  const std::string_view json = quoted.empty() ? value.text : quoted;
  const JsonShape shape = column.type().shape;
  if (shape != JsonShape::any && json.front() != (shape == JsonShape::array ? '[' : '{'))
    return kind;
  if (rules.parses_json && !survives_parsing(json)) return altered_json;
  return store_text(column, row, json, rules);
}

constexpr int64_t seconds_per_day = 86'400;

constexpr int64_t first_day_of(int year) {
  return std::chrono::sys_days(std::chrono::year(year) / 1 / 1).time_since_epoch().count();
}

Misfit store_date(BatchColumn& column, size_t row, int64_t days) {
  const int bits = column.type().bits;
  if (bits == 16 && (days < 0 || days > std::numeric_limits<uint16_t>::max())) return range;
  if (bits == 32 && (days < first_day_of(1900) || days >= first_day_of(2300))) return range;
  column.set_integer(row, days * seconds_per_day * 1000);
  return none;
}

// A reading of a clock is taken to be in UTC, unless the column names another zone.
bool offset_suits(const Type& type, std::optional<int64_t> offset) {
  if (offset) return type.zoned || *offset == 0;
  return !type.zone || type.zone->empty() || type.zone == "UTC";
}

Misfit store_timestamp(BatchColumn& column, size_t row, const Moment& moment) {
  const Type& type = column.type();
  if (!offset_suits(type, moment.offset_seconds)) return form;
  const int64_t midnight = (*moment.days * seconds_per_day) - moment.offset_seconds.value_or(0);
  const int64_t seconds = midnight + (*moment.nanoseconds / 1'000'000'000);
  const auto within = [&](int first_year, int end_year) {
    return seconds >= first_day_of(first_year) * seconds_per_day &&
           seconds < first_day_of(end_year) * seconds_per_day;
  };
  if (!within(1, 10'000) || (type.scale > 6 && !within(1900, 2262))) return range;
  if (type.bits == 32 && (seconds < 0 || seconds > std::numeric_limits<uint32_t>::max())) {
    return range;
  }
  const Int128 nanoseconds = (Int128{midnight} * 1'000'000'000) + *moment.nanoseconds;
  column.set_integer(row, static_cast<int64_t>(type.scale > 6 ? nanoseconds : nanoseconds / 1000));
  return none;
}

Misfit store_moment(BatchColumn& column, size_t row, const Value& value) {
  const Type& type = column.type();
  const std::optional<Moment> moment =
      parse_moment(value.text, value.untyped ? Spelling::usual : Spelling::iso);
  if (!moment || moment->days.has_value() == (type.kind == TypeKind::time) ||
      moment->nanoseconds.has_value() == (type.kind == TypeKind::date)) {
    return form;
  }
  if (type.kind == TypeKind::date) return store_date(column, row, *moment->days);

  const int scale = type.kind == TypeKind::time ? std::min(type.scale, 6) : type.scale;
  if (*moment->nanoseconds % ticks_per_unit(9, scale) != 0) return precision;
  if (type.kind == TypeKind::timestamp) return store_timestamp(column, row, *moment);
  if (type.zoned || moment->offset_seconds) return form;
  column.set_integer(row, *moment->nanoseconds / 1000);
  return none;
}

// JSON has no numbers for these, so formats that do write them as text.
Misfit store_non_finite(BatchColumn& column, size_t row, std::string_view text) {
  using Limits = std::numeric_limits<double>;
  if (text != "NaN" && text != "Infinity" && text != "-Infinity") return kind;
  const double size = text == "NaN" ? Limits::quiet_NaN() : Limits::infinity();
  column.set_floating(row, text.front() == '-' ? -size : size);
  return none;
}

Misfit store_bytes(BatchColumn& column, size_t row, std::string_view text) {
  const Type& type = column.type();
  const std::optional<std::string> bytes = from_base64(text);
  if (!bytes) return form;
  if (type.length && std::ssize(*bytes) > *type.length) return length;
  if (type.length && type.padded && std::ssize(*bytes) < *type.length) return length;
  column.set_text(row, *bytes);
  return none;
}

// UInt8 was ClickHouse's boolean, and its 1 and 0 still equal true and false.
Misfit store_truth(BatchColumn& column, size_t row, bool truth) {
  const Type& type = column.type();
  if (type.kind == TypeKind::boolean) {
    column.set_boolean(row, truth);
  } else if (type.kind == TypeKind::integer && type.bits == 8 && type.is_unsigned) {
    column.set_integer(row, truth ? 1 : 0);
  } else {
    return kind;
  }
  return none;
}

// Text in a column that is not of a text type.
Misfit store_reading(BatchColumn& column, size_t row, const Value& value, const ValueRules& rules) {
  const Type& type = column.type();
  const std::string_view text = value.text;
  // Some writers of CSV put every cell in quotes.
  if (value.untyped && text.empty()) return store(column, row, {}, rules);
  switch (type.kind) {
    case TypeKind::floating: return store_non_finite(column, row, text);
    case TypeKind::binary: return rules.base64 ? store_bytes(column, row, text) : kind;
    case TypeKind::date:
    case TypeKind::time:
    case TypeKind::timestamp: return store_moment(column, row, value);
    case TypeKind::uuid:
      if (!is_uuid(text)) return form;
      column.set_text(row, lower(text));
      return none;
    case TypeKind::enumeration:
      if (!std::ranges::contains(type.fields, text, &Field::name)) return form;
      column.set_text(row, text);
      return none;
    default: return kind;
  }
}

}  // namespace

Misfit store(BatchColumn& column, size_t row, const Value& value, const ValueRules& rules) {
  if (value.kind == ValueKind::null) {
    if (!column.nullable()) return null;
    column.set_null(row);
    return none;
  }
  const bool is_text = value.kind == ValueKind::text;
  switch (column.type().kind) {
    case TypeKind::text:
      if (rules.text_use == TextUse::json) return store_json(column, row, value, rules);
      if (!is_text && !value.untyped && rules.text_use == TextUse::text) return kind;
      return store_text(column, row, value.text, rules);
    case TypeKind::json: return store_json(column, row, value, rules);
    case TypeKind::integer:
    case TypeKind::decimal:
    case TypeKind::floating:
      if (value.kind == ValueKind::number) return store_number(column, row, Number(value.text));
      break;
    case TypeKind::array:
    case TypeKind::map:
    case TypeKind::structure:
      if (value.kind != ValueKind::nested) break;
      if (const Misfit misfit = check_nested(column.type(), value.text, rules); misfit != none) {
        return misfit;
      }
      column.set_text(row, value.text);
      return none;
    default: break;
  }
  if (is_text || (value.untyped && column.type().kind == TypeKind::enumeration)) {
    return store_reading(column, row, value, rules);
  }
  return value.kind == ValueKind::boolean ? store_truth(column, row, is_true(value)) : kind;
}

}  // namespace drumlin

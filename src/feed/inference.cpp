#include "feed/inference.h"

#include <algorithm>

#include "batch/moment.h"
#include "batch/number.h"
#include "schema/fit.h"

namespace drumlin::feed {
namespace {

// The most that every engine's decimals have.
constexpr int most_digits = 38;
constexpr int usual_scale = 9;

std::optional<Type> exact_type(const Evidence& evidence, int scale) {
  if (evidence.scale > scale || evidence.whole_digits > most_digits - scale) return std::nullopt;
  return Type::decimal(most_digits, scale);
}

// None if no number type holds them all.
std::optional<Type> number_type(const Evidence& evidence) {
  if (!evidence.fractional) {
    return evidence.beyond_bigint ? exact_type(evidence, 0) : Type::integer(64);
  }
  if (auto type = exact_type(evidence, usual_scale)) return type;
  if (!evidence.beyond_double) return Type::floating(64);
  return exact_type(evidence, static_cast<int>(std::min<int64_t>(evidence.scale, most_digits)));
}

Type wider_number(const Type& column, const Evidence& evidence, const Types& types) {
  const std::optional<Type> needed = number_type(evidence);
  if (!needed) return Type::text();
  if (const auto both = join(column, *needed); both && types.storable(*both)) return *both;
  // The column's present values may or may not survive. A rehearsal will tell.
  if (needed->kind == TypeKind::floating) return *needed;
  return exact_type(evidence, usual_scale).value_or(Type::text());
}

void add_moment(Evidence& evidence, std::string_view text) {
  const std::optional<Moment> moment = parse_moment(text, Spelling::usual);
  if (!moment || !moment->days) return;
  ++(!moment->nanoseconds     ? evidence.dates
     : moment->offset_seconds ? evidence.zoned_timestamps
                              : evidence.timestamps);
  evidence.has_nanoseconds =
      evidence.has_nanoseconds || moment->nanoseconds.value_or(0) % 1000 != 0;
}

// Cells are all text, so a column of them has another type only if each one spells that.
std::optional<Type> type_of_cells(const Evidence& evidence) {
  using enum ValueKind;
  const int64_t all = evidence.count(text) + evidence.count(number) + evidence.count(boolean);
  if (all == 0) return evidence.empty > 0 ? std::optional(Type::text()) : std::nullopt;
  if (evidence.count(number) == all) return number_type(evidence).value_or(Type::text());
  if (evidence.count(boolean) == all) return Type::boolean();
  if (evidence.dates == all) return Type::of(TypeKind::date);
  if (evidence.timestamps != all && evidence.zoned_timestamps != all) return Type::text();
  return Type::timestamp(evidence.has_nanoseconds ? 9 : 6, evidence.zoned_timestamps == all);
}

}  // namespace

void Evidence::add(Value value, Misfit misfit) {
  if (value.untyped) {
    untyped = true;
    if (value.text.empty() && misfit == Misfit::none) {
      ++empty;
      return;
    }
    // One text that is no date settles it.
    if (value.kind == ValueKind::text &&
        dates + timestamps + zoned_timestamps == count(value.kind)) {
      add_moment(*this, value.text);
    }
  }
  ++counts.at(static_cast<size_t>(value.kind));
  misfits |= 1U << static_cast<int>(misfit);
  if (value.kind != ValueKind::number) return;
  const Number number(value.text);
  whole_digits = std::max(whole_digits, number.whole_digits());
  scale = std::max(scale, number.scale());
  fractional = fractional || std::ranges::any_of(value.text, [](char c) {
                 return c == '.' || c == 'e' || c == 'E';
               });
  beyond_bigint = beyond_bigint || !number.fits_integer(64, false);
  beyond_double = beyond_double || !number.floating(64);
}

std::optional<Inferred> infer(const Evidence& evidence) {
  using enum ValueKind;
  if (evidence.untyped && evidence.count(nested) == 0) {
    return type_of_cells(evidence).transform(
        [](const Type& type) { return Inferred{type, TextUse::any}; });
  }
  // Of equally common kinds, the first.
  const ValueKind commonest = std::ranges::max(
      {nested, number, boolean, text}, {}, [&](ValueKind kind) { return evidence.count(kind); });
  if (evidence.count(commonest) == 0) return std::nullopt;
  if (commonest == text) return Inferred{Type::text(), TextUse::text};
  if (commonest == nested) return Inferred{Type::json(), TextUse::json};
  if (commonest == boolean) return Inferred{Type::boolean(), TextUse::any};
  if (const auto type = number_type(evidence)) return Inferred{*type, TextUse::any};
  return Inferred{Type::text(), TextUse::json};
}

std::optional<Type> wider_type(const Type& column, const Evidence& evidence, const Types& types) {
  if (evidence.has(Misfit::length)) return Type::text();
  if (!evidence.has(Misfit::range) && !evidence.has(Misfit::precision)) return std::nullopt;
  if (column.is_number()) return wider_number(column, evidence, types);
  const int scale = std::max(column.scale, column.kind == TypeKind::date ? 0 : 6);
  return Type{.kind = column.kind, .scale = scale, .zoned = column.zoned, .zone = column.zone};
}

std::optional<Type> other_type(const Type& column, const Evidence& evidence) {
  if (!evidence.has(Misfit::kind) && !evidence.has(Misfit::form)) return std::nullopt;
  if (evidence.count(ValueKind::nested) > 0) return Type::json();
  if (column.kind != TypeKind::text) return Type::text();
  Evidence others = evidence;
  others.counts.at(static_cast<size_t>(ValueKind::text)) = 0;
  return infer(others).transform([](const Inferred& inferred) { return inferred.type; });
}

}  // namespace drumlin::feed

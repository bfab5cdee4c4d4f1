// The results that DuckDB works out from its arguments' digits, members or literal values.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "dialect/type_text.h"
#include "schema/fit.h"
#include "sql/typing/duckdb/parts.h"

namespace drumlin::sql::duckdb {
namespace {

using enum TypeKind;

constexpr int widest_decimal = 38;
constexpr int digits_in_64_bits = 18;
constexpr int deepest_description = 64;

// DuckDB checks for overflow at run time rather than move to 128 bits.
Operand capped(int digits, int scale, const Type& a, const Type& b) {
  const bool narrow = std::max(*a.precision, *b.precision) <= digits_in_64_bits;
  if (scale > widest_decimal) return {};
  return present(
      Type::decimal(std::min(digits, narrow ? digits_in_64_bits : widest_decimal), scale));
}

Operand arithmetic(const Rules& /*rules*/, Operands in) {
  return present(arithmetic_type(in.front(), in.back()));
}

Operand sum_of_two(const Rules& rules, Operands in) {
  if (Operand result = arithmetic(rules, in); result.type.kind != decimal) return result;
  const Type a = as_decimal(in[0].type);
  const Type b = as_decimal(in[1].type);
  const int scale = std::max(a.scale, b.scale);
  return capped(std::max(whole_digits(a), whole_digits(b)) + scale + 1, scale, a, b);
}

Operand product_of_two(const Rules& rules, Operands in) {
  if (Operand result = arithmetic(rules, in); result.type.kind != decimal) return result;
  const Type a = as_decimal(in[0].type);
  const Type b = as_decimal(in[1].type);
  const int scale = a.scale + b.scale;
  const int digits = *a.precision + *b.precision;
  if (scale < digits_in_64_bits) return capped(digits, scale, a, b);
  return capped(digits, scale, a, Type::decimal(widest_decimal, 0));
}

Operand remainder(const Rules& rules, Operands in) {
  if (Operand result = arithmetic(rules, in); result.type.kind != decimal) return result;
  const int scale = std::max(in[0].type.scale, in[1].type.scale);
  const int digits =
      std::max(whole_digits(as_decimal(in[0].type)), whole_digits(as_decimal(in[1].type))) + scale;
  return present(digits > widest_decimal ? Type::floating(64) : Type::decimal(digits, scale));
}

Operand quotient(const Rules& rules, Operands in) {
  Operand result = arithmetic(rules, in);
  return result.type.kind == floating || !result.type.known() ? result
                                                              : present(Type::floating(64));
}

Operand whole_quotient(const Rules& rules, Operands in) {
  Operand result = arithmetic(rules, in);
  return result.type.kind == decimal || is_null(result) ? present(Type::floating(64)) : result;
}

// A decimal rounded to the places that the second operand gives, or to none.
Operand rescale(const Rules& /*rules*/, Operands in) {
  const auto places = in.size() > 1 ? small_integer(in[1]) : 0;
  if (!places) return {};
  return present(Type::decimal(*in[0].type.precision, std::clamp(*places, 0, in[0].type.scale)));
}

Operand widest(const Rules& /*rules*/, Operands in) {
  return present(Type::decimal(widest_decimal, in[0].type.scale));
}

Operand parsed_time(const Rules& rules, Operands in) {
  const std::string& format = in[0].text;
  if (!is_string_literal(in[0])) return {};
  if (format.contains("%z") || format.contains("%Z")) return present(Type::timestamp(6, true));
  return present(rules.types().parse(format.contains("%n") ? "TIMESTAMP_NS" : "TIMESTAMP").type);
}

// A list with no fixed size, from lists and arrays.
Operand joined_lists(const Rules& rules, Operands in) {
  Operand list = rules.common(in);
  list.type.length.reset();
  return list.type.kind == array ? list : Operand();
}

Operand fixed_array(const Rules& rules, Operands in) {
  Type type = Type::array(rules.common(in).type);
  type.length = std::ssize(in);
  return present(std::move(type));
}

// Each named operand adds or replaces a member, and a structure brings all its own.
Operand with_members(const Rules& /*rules*/, Operands in) {
  Type type = Type::of(structure);
  for (const Operand& operand : in) {
    const std::vector<Field> lone{{operand.name, operand.type}};
    if (operand.name.empty() && operand.type.kind != structure) return {};
    if (!type.fields.empty() && type.fields[0].name.empty() && !operand.name.empty()) return {};
    for (const Field& field : operand.name.empty() ? operand.type.fields : lone) {
      const auto old = std::ranges::find_if(type.fields, [&](const Field& one) {
        return !one.name.empty() && equal_ignoring_case(one.name, field.name);
      });
      (old == type.fields.end() ? type.fields.emplace_back() : *old) = field;
    }
  }
  return present(std::move(type));
}

Operand members(const Rules& /*rules*/, Operands in) {
  Type type = Type::of(structure);
  for (const Operand& member : in) type.fields.push_back({member.name, member.type});
  return present(std::move(type));
}

// Reads the JSON that describes a type to from_json: "INTEGER", ["DATE"] or {"name": "TEXT"}.
Type described_type(const Types& types, std::string_view& json, int depth) {
  const auto take = [&](char c) {
    json = trim(json);
    const bool found = json.starts_with(c);
    json.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto quoted = [&] {
    const auto [name, rest] = leading_name(json = trim(json));
    json = rest;
    return name;
  };
  if (depth > deepest_description) return {};
  if (take('[')) {
    const Type element = described_type(types, json, depth + 1);
    return take(']') ? Type::array(element) : Type();
  }
  if (!take('{')) return json.starts_with('"') ? types.parse(quoted()).type : Type();
  Type type = Type::of(structure);
  do {
    const std::string name = quoted();
    if (!take(':')) return {};
    type.fields.push_back({name, described_type(types, json, depth + 1)});
  } while (take(','));
  return take('}') ? type : Type();
}

Operand described(const Rules& rules, Operands in) {
  std::string_view json = in[0].text;
  return present(described_type(rules.types(), json, 0));
}

constexpr auto rules = std::to_array<Rule>({
    {"arithmetic", 1, arithmetic},
    {"sum_of_two", 2, sum_of_two},
    {"product_of_two", 2, product_of_two},
    {"remainder", 2, remainder},
    {"quotient", 2, quotient},
    {"whole_quotient", 2, whole_quotient},
    {"rescale", 1, rescale},
    {"widest", 1, widest},
    {"parsed_time", 1, parsed_time},
    {"joined_lists", 1, joined_lists},
    {"fixed_array", 1, fixed_array},
    {"with_members", 1, with_members},
    {"described", 1, described},
    {"members", 0, members},
});

}  // namespace

std::span<const Rule> result_rules() { return rules; }

}  // namespace drumlin::sql::duckdb

#include "batch/number.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace drumlin {
namespace {

// An exponent past any column's reach is cut short, so that nothing overflows.
int64_t read_exponent(std::string_view text) {
  constexpr int64_t far = int64_t{1} << 40;
  int64_t size = 0;
  for (const char c : text) {
    if (is_digit(c)) size = std::min(far, (size * 10) + (c - '0'));
  }
  return text.starts_with('-') ? -size : size;
}

template <class Float>
std::optional<Float> nearest_float(std::string_view literal) {
  Float value = 0;
  const auto read = fast_float::from_chars(literal.begin(), literal.end(), value);
  return read.ec == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace

Number::Number(std::string_view literal) : literal_(literal) {
  const char* const start = literal.data() + (literal.front() == '-' ? 1 : 0);
  const char* const stop = literal.data() + literal.size();
  const char* point = start;
  while (point != stop && is_digit(*point)) ++point;
  const char* end = point;
  if (end != stop && *end == '.') end = std::find_if_not(end + 1, stop, is_digit);

  const char* first = start;
  while (first != end && *first <= '0') ++first;  // Passes over the point too.
  if (first == end) return;
  const char* last = end;
  while (last[-1] <= '0') --last;

  significant_ = {first, last};
  digits_ = (last - first) - (first < point && point < last ? 1 : 0);
  exponent_ = last <= point ? point - last : point - last + 1;
  if (end != stop) exponent_ += read_exponent({end + 1, stop});
}

Int128 Number::scaled(int scale) const {
  if (digits_ == 0) return 0;
  const auto read = [&](auto sum) {
    for (const char c : significant_) {
      if (c != '.') sum = (sum * 10) + (c - '0');
    }
    return Int128{sum};
  };
  const Int128 size =
      (digits_ <= 18 ? read(int64_t{0}) : read(Int128{0})) * powers_of_ten[exponent_ + scale];
  return negative() ? -size : size;
}

std::string Number::digit_text() const { return replace_all(significant_, ".", ""); }

std::string Number::plain() const {
  if (digits_ == 0) return "0";
  std::string text = digit_text();
  if (exponent_ >= 0) {
    text.append(exponent_, '0');
  } else {
    text.insert(0, std::max<int64_t>(0, scale() + 1 - digits_), '0');
    text.insert(text.size() - scale(), ".");
  }
  return negative() ? "-" + text : text;
}

bool Number::fits_integer(int bits, bool is_unsigned) const {
  if (scale() > 0 || (is_unsigned && negative())) return false;
  const int size_bits = is_unsigned ? bits : bits - 1;
  if (whole_digits() <= safe_digits(size_bits)) return true;
  if (whole_digits() > safe_digits(size_bits) + 2) return false;

  // A power of two is exact in a double, and prints exactly.
  const std::string bound = fmt::format("{:.0f}", std::ldexp(1.0, size_bits));
  const std::string size = plain().substr(negative() ? 1 : 0);
  if (size.size() != bound.size()) return size.size() < bound.size();
  return size < bound || (negative() && size == bound);
}

std::optional<double> Number::floating(int bits) const {
  const auto checked = [&]<class Float>(std::optional<Float> value) -> std::optional<double> {
    if (!value) return std::nullopt;
    if (digits_ <= std::numeric_limits<Float>::digits10 && std::isnormal(*value)) return value;
    const std::string shortest = fmt::format("{}", *value);
    const Number back(shortest);
    if (back.exponent_ != exponent_ || back.digit_text() != digit_text()) return std::nullopt;
    return value;
  };
  if (bits == 64) return checked(nearest_float<double>(literal_));
  return bits == 32 ? checked(nearest_float<float>(literal_)) : std::nullopt;
}

}  // namespace drumlin

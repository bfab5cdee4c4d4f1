// A decimal literal, read exactly however many digits it has.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "batch/batch.h"

namespace drumlin {

inline constexpr auto powers_of_ten = [] {
  std::array<Int128, 39> powers{1};
  for (size_t at = 1; at < powers.size(); ++at) powers[at] = powers[at - 1] * 10;
  return powers;
}();

/// Any number of so many digits fits these bits.
constexpr int safe_digits(int bits) { return bits * 3 / 10; }

/// Whether the text is a number as JSON writes it.
inline bool is_number(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto take = [&](char one, char other) {
    const bool found = at != end && (*at == one || *at == other);
    at += found ? 1 : 0;
    return found;
  };
  const auto take_digits = [&] {
    const char* const start = at;
    while (at != end && is_digit(*at)) ++at;
    return at != start;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (!take('e', 'E')) return at == end;
  take('+', '-');
  return take_digits() && at == end;
}

/// Refers to the literal's text.
class Number {
 public:
  /// `literal` must be a number as JSON writes it.
  explicit Number(std::string_view literal);

  /// Digits before the point, without leading zeros.
  int64_t whole_digits() const { return std::max<int64_t>(0, digits_ + exponent_); }
  /// Whether its size is less than 10^power.
  bool is_below(int power) const { return digits_ == 0 || digits_ + exponent_ <= power; }
  /// Digits after the point, without trailing zeros.
  int64_t scale() const { return std::max<int64_t>(0, -exponent_); }
  /// Whether it is a multiple of 10^-scale.
  bool has_scale(int scale) const { return digits_ == 0 || exponent_ + scale >= 0; }
  bool negative() const { return digits_ > 0 && literal_.front() == '-'; }

  /// The value times 10^scale, which must be whole and have at most 38 digits.
  Int128 scaled(int scale) const;
  /// With no exponent and no needless zeros.
  std::string plain() const;
  bool fits_integer(int bits, bool is_unsigned) const;
  /// The float of 32 or 64 bits whose shortest form is this very number, if there is one.
  std::optional<double> floating(int bits) const;

 private:
  std::string digit_text() const;

  std::string_view literal_;
  /// From the first digit that is not 0 to the last. The point may lie within.
  std::string_view significant_;
  int64_t digits_ = 0;
  /// The value is the significant digits times 10 to this power.
  int64_t exponent_ = 0;
};

}  // namespace drumlin

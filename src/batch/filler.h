// store(), for the many values of one column.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.h"
#include "batch/number.h"
#include "batch/value_fit.h"

namespace drumlin {

/// It looks at the column's type once, and so knows the values that plainly fit: unbounded text,
/// and short numbers with no exponent. Every other value is left to store().
class Filler {
 public:
  /// The column and the rules must outlive it.
  Filler(BatchColumn& column, const ValueRules& rules);

  Misfit store(size_t row, ValueKind kind, std::string_view text, bool untyped) const {
    const bool needs_quotes = kind == ValueKind::nested && untyped;
    if (kind == plain_kind_ && kind != ValueKind::null && !needs_quotes &&
        (kind == ValueKind::number ? take_number(row, text) : take_text(row, text))) {
      return Misfit::none;
    }
    return drumlin::store(*column_, row, {kind, text, untyped}, *rules_);
  }

 private:
  /// So many digits always fit 64 bits.
  static constexpr int most_digits = 18;

  bool take_text(size_t row, std::string_view text) const {
    if (refuses_nul_ && text.contains('\0')) return false;
    column_->set_text(row, text);
    return true;
  }

  bool take_number(size_t row, std::string_view literal) const {
    if (literal.size() > most_digits) return false;
    const bool negative = literal.front() == '-';
    const char* const start = literal.data() + (negative ? 1 : 0);
    const char* const end = literal.data() + literal.size();
    const char* at = start;
    int64_t units = 0;
    const auto take_digits = [&] {
      for (; at != end && is_digit(*at); ++at) units = (units * 10) + (*at - '0');
    };
    take_digits();
    if (at - start > whole_digits_) return false;
    const char* const fraction = at != end && *at == '.' ? ++at : end;
    take_digits();
    if (at != end || end - fraction > scale_) return false;
    if (negative) units = -units;
    if (column_->layout() == Layout::integer) {
      column_->set_integer(row, units);
    } else {
      column_->set_decimal(row, units * powers_of_ten[scale_ - (end - fraction)]);
    }
    return true;
  }

  BatchColumn* column_;
  const ValueRules* rules_;
  /// Null if no value plainly fits.
  ValueKind plain_kind_ = ValueKind::null;
  bool refuses_nul_;
  int whole_digits_ = 0;
  int scale_ = 0;
};

}  // namespace drumlin

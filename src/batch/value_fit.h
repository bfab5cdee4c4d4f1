// The one place that says whether a value fits a column. Engines round, wrap and clamp in silence,
// so nothing reaches one that would not read back equal.
#pragma once

#include <string_view>

#include "batch/batch.h"
#include "batch/value.h"

namespace drumlin {

enum class Misfit : uint8_t {
  none,
  kind,          ///< A value of another kind than the column holds.
  null,          ///< NULL in a column that takes none.
  range,         ///< Too large, too early or too late.
  precision,     ///< The column would round it.
  length,        ///< The column would cut or pad it.
  form,          ///< Text that is not the date, UUID or label that the column holds.
  nul_byte,      ///< U+0000, which the engine's text cannot hold.
  altered_json,  ///< The engine's JSON type would drop or rewrite part of it.
};

/// What a text column holds for the field that it belongs to.
enum class TextUse : uint8_t {
  text,  ///< Text only.
  json,  ///< Any value, as JSON.
  any,   ///< Text as it is, and any other value as JSON. A person chose this.
};

/// What a column's type does not say.
struct ValueRules {
  TextUse text_use = TextUse::text;
  /// The column drops repeated keys, refuses U+0000, or keeps numbers to 38 digits.
  bool parses_json = false;
  bool text_holds_nul = true;
  /// The field is declared to be binary, so its text is base64.
  bool base64 = false;

  bool operator==(const ValueRules&) const = default;
};

/// Sets the cell if the value fits the column, and otherwise leaves it and says why.
Misfit store(BatchColumn& column, size_t row, const Value& value, const ValueRules& rules);

}  // namespace drumlin

#include "batch/filler.h"

namespace drumlin {

Filler::Filler(BatchColumn& column, const ValueRules& rules)
    : column_(&column), rules_(&rules), refuses_nul_(!rules.text_holds_nul) {
  const Type& type = column.type();
  if (type.kind == TypeKind::integer && !type.is_unsigned && column.layout() == Layout::integer) {
    plain_kind_ = ValueKind::number;
    whole_digits_ = safe_digits(type.bits - 1);
  } else if (type.kind == TypeKind::decimal && column.layout() == Layout::decimal) {
    plain_kind_ = ValueKind::number;
    whole_digits_ = type.precision.value_or(0) - type.scale;
    scale_ = type.scale;
  } else if ((type.kind == TypeKind::text || type.kind == TypeKind::json) && !type.length) {
    if (type.kind == TypeKind::text && rules.text_use != TextUse::json) {
      plain_kind_ = ValueKind::text;
    } else if (type.shape == JsonShape::any && !rules.parses_json) {
      plain_kind_ = ValueKind::nested;
    }
  }
}

}  // namespace drumlin

#include "batch/value.h"

#include "base/json_text.h"

namespace drumlin {

void append_json(std::string& out, Value value) {
  if (value.kind != ValueKind::text) {
    const bool is_truth = value.untyped && value.kind == ValueKind::boolean;
    out += is_truth ? (is_true(value) ? "true" : "false") : value.text;
    return;
  }
  append_json_utf8(out, value.text);
}

}  // namespace drumlin

#include "batch/value.h"

#include <simdjson.h>

namespace drumlin {

void append_json(std::string& out, Value value) {
  if (value.kind != ValueKind::text) {
    const bool is_truth = value.untyped && value.kind == ValueKind::boolean;
    out += is_truth ? (is_true(value) ? "true" : "false") : value.text;
    return;
  }
  thread_local simdjson::builder::string_builder quoted;
  quoted.clear();
  quoted.escape_and_append_with_quotes(value.text);
  out += quoted.view().value();
}

}  // namespace drumlin

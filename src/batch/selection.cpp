#include "batch/selection.h"

#include <ranges>
#include <utility>

namespace drumlin {
namespace {

void copy_cell(const BatchColumn& from, size_t row, BatchColumn& to, size_t at) {
  if (!from.is_sent(row)) return;
  if (from.is_null(row)) return to.set_null(at);
  switch (from.layout()) {
    case Layout::boolean: return to.set_boolean(at, from.boolean(row));
    case Layout::decimal: return to.set_decimal(at, from.decimal(row));
    case Layout::floating: return to.set_floating(at, from.floating(row));
    case Layout::text: return to.set_text(at, from.text(row));
    case Layout::integer:
    case Layout::date:
    case Layout::time:
    case Layout::timestamp: return to.set_integer(at, from.integer(row));
  }
}

}  // namespace

Batch select_rows(const Batch& batch, std::span<const size_t> rows) {
  Batch selected(rows.size());
  selected.set_label(batch.label());
  for (const BatchColumn& from : batch.columns()) {
    BatchColumn to(from.name(), from.type(), from.nullable(), rows.size());
    for (const auto& [at, row] : std::views::enumerate(rows)) copy_cell(from, row, to, at);
    selected.put(std::move(to));
  }
  return selected;
}

}  // namespace drumlin

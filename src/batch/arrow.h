// A batch as a stream of Arrow's C data interface.
#pragma once

#include <vector>

#include "batch/batch.h"

struct ArrowArrayStream;

namespace drumlin {

/// Fills `stream` with record batches of at most `rows_at_once` rows. Nothing is copied, so the
/// columns, which come from batches of one size, must outlive the stream and all that is taken from
/// it.
///
/// The Arrow types are those of the layouts: bool, int64, decimal128, float64, date64, time64[us],
/// timestamp[us or ns] (in UTC if the type is zoned) and utf8. A cell that was not sent is null.
void export_arrow(const std::vector<const BatchColumn*>& columns, size_t rows_at_once,
                  ArrowArrayStream& stream);

}  // namespace drumlin

// Some of a batch's rows.
#pragma once

#include <span>

#include "batch/batch.h"

namespace drumlin {

/// A copy of those rows, in that order, with the batch's label. What was not sent stays so.
Batch select_rows(const Batch& batch, std::span<const size_t> rows);

}  // namespace drumlin

// Finding a load's rows again so that it can be rolled back: by its effective time or, where that
// does not identify them, by a journal.
#pragma once

#include <optional>

#include "load/scd/load.h"
#include "load/scd/procedure.h"
#include "schema/reversal.h"

namespace drumlin::load {

/// Makes the journal from the work tables of a load that has been written, and notes it in the
/// outcome, if the load needs one. A failure leaves the load without.
void keep_journal(Warehouse& warehouse, const Layout& layout, const WorkTables& work,
                  const TableName& journal, LoadOutcome& outcome);

/// None unless the model is of type 2, and the load opened, closed or adopted a version. No I/O.
std::optional<Reversal> reversal(const Dialect& dialect, const Model& model, const LiveTables& live,
                                 const LoadOutcome& outcome);

}  // namespace drumlin::load

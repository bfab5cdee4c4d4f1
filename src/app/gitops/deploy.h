// `deploy`: applies the migration files that have been merged, once each and in order.
#pragma once

#include <string>
#include <vector>

#include "app/model/run.h"

namespace drumlin::app {

/// Reads the files from the remote's base branch, so that only a merge can approve one; or, if the
/// caller vouches for them, from the working tree. Each file is a ModelRun of the report, up to
/// the first that does not finish; then so is each connector that had to be restarted.
RunReport deploy(Session& session, bool from_working_tree);

}  // namespace drumlin::app

// Having a Kafka Connect sink connector take up a change of its table.
#pragma once

#include "app/registry/subjects.h"
#include "app/session.h"

namespace drumlin::app {

/// Updates and restarts the watch's connector if the ledger shows a change of the table since that
/// was last done, and says whether it did. A failure leaves it due. Throws watch.connector-failed
/// or service.unreachable.
bool refresh_connector(Session& session, const project::Watch& watch, Subjects& subjects);

}  // namespace drumlin::app

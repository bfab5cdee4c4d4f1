#include "app/recovery.h"

#include "app/feed/ingest.h"

namespace drumlin::app {

void recover(Session& session) {
  for (const state::StoredPlan& stored : session.reconciler().recover()) {
    if (stored.status != state::Status::applied) continue;
    // The caller may hold another table, so to wait for this one could be to wait for ever.
    if (const auto lease = session.store().try_lease(stored.plan.table)) {
      unpark(session, stored.plan.table);
    }
  }
}

}  // namespace drumlin::app

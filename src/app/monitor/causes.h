// What there is to alert on now. It all follows from the state, so whichever process looks next
// finds what one that died did not tell.
#pragma once

#include <vector>

#include "app/session.h"
#include "state/alerts.h"

namespace drumlin::app {

struct Cause {
  /// Made of names, types, codes and counts. A diagnostic's message may quote a value, and so never
  /// goes in.
  state::Alert alert;
  /// For a plan that waits: since when.
  Instant proposed_at;
};

/// Those that began at `since` or later, and still hold.
std::vector<Cause> standing_causes(Session& session, Instant since);

constexpr auto feed_failing = "feed_failing";

}  // namespace drumlin::app

// Putting right what a run that died left behind.
#pragma once

#include "app/session.h"

namespace drumlin::app {

/// Finishes or undoes every plan whose runner died, and then moves the values that waited for
/// those plans out of `_extra`. Call it before describing tables for a run.
void recover(Session& session);

}  // namespace drumlin::app

// Runs a plan or its rollback in other processes, each of which dies by SIGKILL.
#pragma once

#include <string>

#include "fixture.h"

namespace drumlin::migrate {

/// Whether this process is one of those.
bool is_doomed_runner();

/// Reconciles the request or, given an id, rolls that plan back. One process after another does so,
/// each killed after the first statement, commit or move of the journal that none before it
/// reached. Returns the summary of the outcome of the one that lives, and its problems.
std::string run_until_done(const Stage& stage, const plan::Request& request,
                           const std::string& rollback_id = {});

}  // namespace drumlin::migrate

// The work that `serve` does without being asked.
#pragma once

#include <string_view>
#include <vector>

#include "app/service/supervisor.h"

namespace drumlin::app {

constexpr std::string_view watcher_job = "watcher";

std::vector<Job> service_jobs(Session& session, const Log& log);

}  // namespace drumlin::app

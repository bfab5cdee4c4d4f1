// The results of `registry` and `watch`, as JSON.
#pragma once

#include <string>

#include "app/registry/registry_requests.h"
#include "app/registry/watch.h"

namespace drumlin::present {

std::string to_json(const app::VersionList& list);
std::string to_json(const app::VersionDetail& detail);
std::string to_json(const app::VersionDiff& diff);
std::string to_json(const app::Compatibility& found);
std::string to_json(const app::SubjectLevel& level);
std::string to_json(const app::WatchReport& report);

}  // namespace drumlin::present

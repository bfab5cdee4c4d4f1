// The results of `registry` and `watch`, as text.
#pragma once

#include <string>

#include "app/registry/registry_requests.h"
#include "app/registry/watch.h"

namespace drumlin::cli {

std::string to_text(const app::VersionList& list);
std::string to_text(const app::VersionDetail& detail);
std::string to_text(const app::VersionDiff& diff);
std::string to_text(const app::Compatibility& found);
std::string to_text(const app::SubjectLevel& level);
std::string to_text(const app::WatchReport& report);

}  // namespace drumlin::cli

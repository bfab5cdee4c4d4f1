#pragma once

#include <span>
#include <string>

#include "plan/policy.h"
#include "project/section.h"

namespace drumlin::project {

/// The `env` of an entry: a pattern of the environments that it is for.
std::string read_environment_pattern(Section& section, std::span<const std::string> environments);

/// Reads [policy] into `policy`, keeping only what applies to `policy.environment`.
/// `environments` are those that the file defines.
void read_policy(Section& section, std::span<const std::string> environments, plan::Policy& policy);

}  // namespace drumlin::project

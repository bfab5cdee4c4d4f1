// `--server URL`: a command that a running service carries out, under DRUMLIN_TOKEN's name.
#pragma once

#include <string>

#include "cli/commands.h"

namespace drumlin::cli {

struct RemoteCall {
  std::string method;
  /// After /api/v1, already encoded.
  std::string path;
  std::string comment;
  bool dry_run = false;
};

/// "/plans/ID/ACTION", or the plan's own path if there is no action.
std::string plan_path(const std::string& id, const std::string& action = {});

/// Prints what the command would have printed there, and throws the failure that it would have.
/// Also throws service.unreachable or service.not-drumlin.
Exit run_remotely(const Context& context, const RemoteCall& call);

}  // namespace drumlin::cli

// [alerts] of drumlin.toml.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "project/section.h"

namespace drumlin::project {

/// Where alerts go. Its URL, key and headers are as written, with their ${VARIABLES}.
struct Receiver {
  enum class Type { slack, pagerduty, webhook };

  Type type = Type::webhook;
  /// What waits for it in the state is filed under this.
  std::string name;
  /// For PagerDuty, empty stands for its public API.
  std::string url;
  std::string routing_key;
  std::map<std::string, std::string> headers;
  bool pages_only = false;
};

struct AlertSettings {
  /// More than this for one feed or account within 24 hours is unusual.
  int64_t max_diffs_per_day = 10;
  /// Those of the chosen environment.
  std::vector<Receiver> receivers;
};

/// `environments` are the names that an `env` may match; with none, it may be anything.
void read_alerts(Section& section, const std::string& environment,
                 std::span<const std::string> environments, AlertSettings& settings);

}  // namespace drumlin::project

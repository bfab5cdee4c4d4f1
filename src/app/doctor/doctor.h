// Whether an environment's connections and privileges would serve its project. It changes nothing.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/session.h"
#include "base/diagnostic.h"

namespace drumlin::app {

/// One thing that was looked at. It is in order if no problem is an error.
struct Examined {
  /// "warehouse", "state", "feed crm".
  std::string subject;
  /// What was found, with no secret. May be empty.
  std::string detail;
  std::vector<Diagnostic> problems;
};

/// `tables`, as the user typed them, are to be written besides those of the models and feeds.
/// Throws only if drumlin.toml cannot be read, or on an interrupt.
std::vector<Examined> examine(SessionOptions options, std::span<const std::string> tables);

}  // namespace drumlin::app

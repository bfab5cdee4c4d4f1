// What the service tells its operator.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/diagnostic.h"

namespace drumlin::app {

/// No line holds a secret or a connection string.
struct LogLine {
  enum class Level { info, warning, error };

  Level level = Level::info;
  /// A few fixed words, by which lines can be searched.
  std::string message;
  std::vector<std::pair<std::string, std::variant<std::string, int64_t>>> fields;
};

/// Safe on any thread.
using Log = std::function<void(const LogLine&)>;

/// `line` with the diagnostic's severity, code and words, but not its evidence, which may be
/// values.
LogLine with_problem(LogLine line, const Diagnostic& problem);

/// Describes the exception that is being handled.
Diagnostic current_problem();

}  // namespace drumlin::app

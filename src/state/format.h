// The state's format version, and looking at a state without making or upgrading it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace drumlin::state {

/// The format that this release writes: the version of the part "core".
size_t current_format();

Error newer_format(std::string_view part, size_t found, size_t known);

/// The path in a URL that connect() takes. None for Postgres. Throws state.bad-url.
std::optional<std::string> file_of(std::string_view url);

struct Inspection {
  /// None: nothing has been stored there.
  std::optional<size_t> format;
  /// Postgres: the statements that would give its user what it lacks.
  std::vector<std::string> grants;
};

/// Throws state.bad-url, state.unavailable or state.newer-format.
Inspection inspect(std::string_view url);

}  // namespace drumlin::state

// `analyze`: columns, types and lineage of SQL files, with no warehouse.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/session.h"
#include "sql/analysis.h"

namespace drumlin::app {

/// Each file is analysed by itself, against the session's schema files if it has any.
/// A SELECT with a @target tag has that as its target.
std::vector<sql::StatementAnalysis> analyze(Session& session, std::span<const std::string> files);

struct SyntaxReport {
  int64_t files = 0;
  int64_t statements = 0;
  std::vector<Diagnostic> diagnostics;
};

/// Parses the files, and looks at no name, type or tag.
SyntaxReport check_syntax(const Dialect& dialect, std::span<const std::string> files);

}  // namespace drumlin::app

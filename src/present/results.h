// Every result that a command prints. Most are the use cases' own; the rest are declared here.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/feed/ingest.h"
#include "app/gitops/check.h"
#include "app/gitops/propose.h"
#include "app/gitops/sandbox.h"
#include "app/inspect/analyze.h"
#include "app/inspect/lineage.h"
#include "app/inspect/query.h"
#include "app/inspect/snapshot.h"
#include "app/model/audit.h"
#include "app/model/run.h"
#include "app/review.h"

namespace drumlin::present {

struct WrittenFiles {
  std::vector<std::filesystem::path> files;
  std::string next_step;
};

struct Statements {
  const Dialect& dialect;
  std::vector<sql::StatementAnalysis> statements;
};

/// Changes of schema with no load after them.
struct Changes {
  app::RunReport report;
  std::string if_none;
};

struct Clones {
  app::SandboxTables sandbox;
  std::string verb;
};

struct Ledger {
  std::vector<state::Entry> entries;
  /// Text leaves statements and checks out unless this is set.
  bool in_full = false;
};

}  // namespace drumlin::present

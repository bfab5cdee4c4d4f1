// An environment's migration files: which have yet to run, and what they would do.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "app/model/plan.h"
#include "forge/git.h"
#include "migrate/deployments.h"

namespace drumlin::app {

/// From the project's root.
std::filesystem::path migrations_folder(const Session& session);

/// Those in the working tree.
forge::Files local_migrations(const Session& session);

/// The tip of the branch that approved files are merged to.
std::string fetch_base(const Session& session, const forge::Git& git);

struct PendingFile {
  migrate::MigrationFile file;
  /// As shown to the user.
  std::string path;
  /// The statements that an earlier deploy got through.
  int64_t statements_done = 0;
};

/// Those that the warehouse, or offline its snapshot, does not record as deployed, in order.
/// Throws gitops.changed-file if a deployed one's SQL is no longer what ran.
std::vector<PendingFile> pending_migrations(Session& session, const forge::Files& files);

/// The comment lines by which a snapshot records what is deployed.
std::string deployed_comments(Session& session);

/// What is left of a hand-written file, as a script.
sql::Model script_of(const Session& session, const PendingFile& pending);

/// What a hand-written file does to rows, as policy judges it. These plans have no steps, and are
/// not recorded.
std::vector<state::StoredPlan> row_changes(Session& session, const sql::Model& script);

/// The statement of a model that a generated file holds, as a script. None if it holds a gap.
std::optional<sql::Model> statement_of(const Session& session, const PendingFile& pending);

/// The recorded plan whose statements a generated file holds. None if the table needs nothing
/// more; throws gitops.stale-file if it needs something else.
std::optional<state::StoredPlan> plan_of(Session& session, const PendingFile& pending,
                                         KnownTables& tables);

struct JudgedFile {
  PendingFile pending;
  /// What it would do, judged from its SQL. Only those with changes.
  std::vector<state::StoredPlan> plans;
  std::vector<Diagnostic> diagnostics;
  /// Of a hand-written file.
  ModelPlan script;
};

struct Outlook {
  std::vector<JudgedFile> files;
  /// The plans that the models would still need once the files were deployed.
  std::vector<state::StoredPlan> uncovered;
};

/// Plans the files in order, in the light of earlier plans. It records nothing.
std::vector<JudgedFile> judge_files(Session& session, const std::vector<PendingFile>& pending,
                                    const ModelRequest& request);

/// Plans the files in order, and then the models, in the light of earlier plans. It records
/// nothing.
Outlook look_ahead(Session& session, const std::vector<PendingFile>& pending,
                   const ModelRequest& request);

}  // namespace drumlin::app

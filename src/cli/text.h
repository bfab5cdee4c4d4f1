// Results as lines for people. Users' text in them is escaped, so that it cannot steer a terminal.
#pragma once

#include <string>

#include "base/parallel.h"
#include "present/results.h"

namespace drumlin::cli {

using present::Changes;
using present::Clones;
using present::Ledger;
using present::Statements;
using present::WrittenFiles;

std::string to_text(const WrittenFiles& written);
std::string to_text(const Statements& analysis);
std::string to_text(const app::SyntaxReport& report);
std::string to_text(const app::ImpactReport& report);
std::string to_text(const app::QueryResult& result);
std::string to_text(const app::IngestResult& result);
std::string to_text(const std::vector<state::KeptLetter>& letters);
std::string to_text(const app::PlanReport& report);
std::string to_text(const app::RunReport& report);
std::string to_text(const app::CheckReport& report);
std::string to_text(const std::vector<app::ModelAudit>& audits);
std::string to_text(const app::StatusReport& report);
std::string to_text(const state::StoredPlan& decided);
std::string to_text(const app::ApplyReport& report);
std::string to_text(const migrate::Rollback& rollback);
std::string to_text(const app::ProposeReport& report);
std::string to_text(const Changes& changes);
std::string to_text(const Clones& clones);
std::string to_text(const Ledger& ledger);

/// What to_text() gives, piece by piece: a large project's plans come to many megabytes.
void write_text(const app::PlanReport& report, const TextSink& sink);

/// Printed as each model ends; the report then adds only its totals.
std::string to_text(const app::ModelRun& run);

}  // namespace drumlin::cli

// Results as JSON documents. docs/command-line.md gives their shapes, which programs rely on.
#pragma once

#include <string>

#include "base/parallel.h"
#include "present/results.h"

namespace drumlin::present {

std::string to_json(const WrittenFiles& written);
std::string to_json(const Statements& analysis);
std::string to_json(const app::SyntaxReport& report);
std::string to_json(const app::ImpactReport& report);
std::string to_json(const app::Snapshot& snapshot);
std::string to_json(const app::QueryResult& result);
std::string to_json(const app::IngestResult& result);
std::string to_json(const std::vector<state::KeptLetter>& letters);
std::string to_json(const app::PlanReport& report);
std::string to_json(const app::RunReport& report);
std::string to_json(const app::CheckReport& report);
std::string to_json(const std::vector<app::ModelAudit>& audits);
std::string to_json(const app::StatusReport& report);
std::string to_json(const state::StoredPlan& decided);
std::string to_json(const app::ApplyReport& report);
std::string to_json(const migrate::Rollback& rollback);
std::string to_json(const app::ProposeReport& report);
std::string to_json(const Changes& changes);
std::string to_json(const Clones& clones);
std::string to_json(const Ledger& ledger);

/// What to_json() gives, piece by piece: a large project's plans come to many megabytes.
void write_json(const app::PlanReport& report, const TextSink& sink);

/// A command's failure.
std::string to_json(const Diagnostic& error);

}  // namespace drumlin::present

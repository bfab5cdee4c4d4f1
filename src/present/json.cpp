#include "present/json.h"

#include "present/json_parts.h"

namespace drumlin::present {
namespace {

template <class Names>
Json names(const Names& items) {
  return list(items, [](const auto& name) { return to_string(name); });
}

Json step_json(const plan::Step& step) {
  return {{"title", step.title},
          {"sql", plan::statements(step.actions)},
          {"undo", plan::statements(step.undo)},
          {"irreversible", or_null(step.irreversible)},
          {"hazards", step.hazards},
          {"bytes", step.bytes}};
}

Json run_json(const app::ModelRun& run) {
  const load::LoadCounts& counts = run.counts;
  Json json{{"model", run.model},
            {"status", to_string(run.status)},
            {"applied", list(run.applied, stored_json)},
            {"waiting", list(run.blocking, stored_json)},
            {"diagnostics", list(run.diagnostics, diagnostic_json)}};
  if (run.target) {
    json["table"] = to_string(*run.target);
    json["counts"] = {{"inserted", counts.inserted},  {"updated", counts.updated},
                      {"deleted", counts.deleted},    {"adopted", counts.adopted},
                      {"filled", counts.filled},      {"late", counts.late},
                      {"unchanged", counts.unchanged}};
  }
  if (run.rows) json["rows"] = *run.rows;
  if (!run.blocked_by.empty()) json["blocked_by"] = run.blocked_by;
  return json;
}

}  // namespace

Json change_json(const plan::Change& change) {
  Json json{{"kind", change.kind},
            {"class", to_string(change.change_class)},
            {"column", or_null(change.column)},
            {"from", or_null(change.from)},
            {"to", or_null(change.to)},
            {"reason", change.reason}};
  if (!change.code.empty()) json["code"] = change.code;
  return json;
}

Json check_json(const state::CheckResult& check) {
  return {{"name", check.name}, {"passed", check.passed}, {"detail", check.detail}};
}

Json origin_json(const Origin& origin) {
  return {{"kind", origin.kind == Origin::Kind::feed ? "feed" : "model"}, {"name", origin.name}};
}

Json plan_json(const plan::Plan& plan) {
  return {{"id", plan.id},
          {"table", to_string(plan.table)},
          {"origin", origin_json(plan.origin)},
          {"decision", to_string(plan.verdict.decision)},
          {"rule", plan.verdict.rule},
          {"changes", list(plan.changes, change_json)},
          {"ddl", plan::ddl(plan)},
          {"dml", plan.request.dml},
          {"steps", list(plan.steps, step_json)},
          {"notes", plan.notes},
          {"impact", plan.request.impact},
          {"bytes", plan.bytes},
          {"cost", plan.cost}};
}

Json entry_json(const state::Entry& entry) {
  return {{"number", entry.number},
          {"at", format_instant(entry.at)},
          {"actor", entry.actor},
          {"event", entry.event},
          {"plan", or_null(entry.plan_id)},
          {"table", to_string(entry.table)},
          {"origin", origin_json(entry.origin)},
          {"why", entry.why},
          {"changes", list(entry.changes, change_json)},
          {"sql", entry.sql},
          {"checks", list(entry.checks, check_json)},
          {"set_aside", entry.set_aside},
          {"bytes", entry.bytes},
          {"cost", entry.cost},
          {"milliseconds", entry.milliseconds},
          {"code", or_null(entry.code)}};
}

Json diagnostic_json(const Diagnostic& diagnostic) {
  return {{"code", diagnostic.code},
          {"severity", diagnostic.severity == Severity::error ? "error" : "warning"},
          {"file", or_null(diagnostic.place.file)},
          {"line", diagnostic.place.line},
          {"column", diagnostic.place.column},
          {"message", diagnostic.message},
          {"evidence", or_null(diagnostic.evidence)},
          {"next_step", or_null(diagnostic.next_step)}};
}

Json stored_json(const state::StoredPlan& stored) {
  Json json = plan_json(stored.plan);
  json["status"] = stored.plan.changes.empty() ? "in_step" : to_string(stored.status);
  json["decided_by"] = or_null(stored.decided_by);
  json["problem"] = stored.problem ? diagnostic_json(*stored.problem) : Json();
  return json;
}

std::string to_json(const Diagnostic& error) {
  return document({{"error", diagnostic_json(error)}});
}

std::string to_json(const WrittenFiles& written) {
  return document({{"files", list(written.files, [](const auto& path) { return path.string(); })}});
}

Json impact_json(const sql::Impact& impact) {
  return {{"reader", impact.reader},
          {"uses", to_string(impact.used)},
          {"usage", to_string(impact.usage)},
          {"through_star", impact.through_star},
          {"feeds", names(impact.feeds)},
          {"depth", impact.depth},
          {"file", or_null(impact.place.file)},
          {"line", impact.place.line}};
}

std::string to_json(const app::ImpactReport& report) {
  return document({{"column", to_string(report.column)},
                   {"impact", list(report.impacts, impact_json)},
                   {"diagnostics", list(report.diagnostics, diagnostic_json)}});
}

std::string to_json(const app::Snapshot& snapshot) {
  return document({{"tables", snapshot.tables}, {"ddl", snapshot.ddl}});
}

std::string to_json(const app::QueryResult& result) {
  const auto row_json = [](const Row& row) {
    return list(row, [](const Cell& cell) { return cell ? Json(*cell) : Json(); });
  };
  return document(
      {{"columns", result.columns}, {"rows", list(result.rows, row_json)}, {"more", result.more}});
}

std::string to_json(const app::SyntaxReport& report) {
  return document({{"files", report.files},
                   {"statements", report.statements},
                   {"diagnostics", list(report.diagnostics, diagnostic_json)}});
}

void write_json(const app::PlanReport& report, const TextSink& sink) {
  const auto append_plan = [&](size_t at, std::string& text) {
    append_document(text.append(at == 0 ? "\n    " : ",\n    "), stored_json(report.plans[at]), 2);
  };
  sink("{\n  \"plans\": [");
  write_in_order(report.plans.size(), append_plan, sink);
  std::string rest = report.plans.empty() ? "]" : "\n  ]";
  append_document(rest.append(",\n  \"diagnostics\": "), list(report.diagnostics, diagnostic_json),
                  1);
  sink(rest + "\n}");
}

std::string to_json(const app::PlanReport& report) {
  std::string text;
  write_json(report, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string to_json(const app::RunReport& report) {
  return document({{"models", list(report.models, run_json)},
                   {"diagnostics", list(report.diagnostics, diagnostic_json)}});
}

std::string to_json(const app::CheckReport& report) {
  const auto checked_json = [](const app::CheckedPlan& checked) {
    Json json = stored_json(checked.stored);
    json["standing"] = to_string(checked.standing);
    json["file"] = or_null(checked.file);
    json["rehearsal"] = checked.rehearsal ? list(checked.rehearsal->checks, check_json) : Json();
    return json;
  };
  return document({{"plans", list(report.plans, checked_json)},
                   {"diagnostics", list(report.diagnostics, diagnostic_json)}});
}

std::string to_json(const std::vector<app::ModelAudit>& audits) {
  const auto finding_json = [](const load::Finding& finding) -> Json {
    return {{"code", finding.code},
            {"table", to_string(finding.table)},
            {"message", finding.message},
            {"keys", finding.keys},
            {"examples", finding.examples}};
  };
  const auto audit_json = [&](const app::ModelAudit& audit) -> Json {
    return {{"model", audit.model},
            {"table", to_string(audit.target)},
            {"findings", list(audit.findings, finding_json)}};
  };
  return document({{"models", list(audits, audit_json)}});
}

std::string to_json(const app::StatusReport& report) {
  return document({{"environment", report.environment},
                   {"dead_letters", report.dead_letters},
                   {"plans", list(report.plans, stored_json)},
                   {"figures", figures_json(report.figures)}});
}

std::string to_json(const state::StoredPlan& decided) {
  return document({{"plans", Json::array({stored_json(decided)})}});
}

std::string to_json(const app::ApplyReport& report) {
  return document({{"applied", list(report.outcome.applied, stored_json)},
                   {"waiting", list(report.outcome.waiting, stored_json)},
                   {"refused", list(report.outcome.refused, stored_json)},
                   {"failed", list(report.outcome.failed, stored_json)},
                   {"values_unparked", report.unparked}});
}

std::string to_json(const migrate::Rollback& rollback) {
  return document({{"plan", stored_json(rollback.plan)},
                   {"sql", rollback.sql},
                   {"set_aside", rollback.set_aside}});
}

std::string to_json(const app::ProposeReport& report) {
  const auto file_json = [](const app::JudgedFile& judged) -> Json {
    return {{"file", judged.pending.path},
            {"by_hand", !judged.pending.file.request},
            {"plans", list(judged.plans, stored_json)}};
  };
  return document({{"files", list(report.files, file_json)},
                   {"branch", or_null(report.branch)},
                   {"pull_request", or_null(report.pull_request)},
                   {"merges_itself", report.merges_itself},
                   {"refused", list(report.refused, stored_json)},
                   {"diagnostics", list(report.warnings, diagnostic_json)}});
}

std::string to_json(const Changes& changes) {
  const auto named_json = [](const app::ModelRun& run) {
    Json json{{"name", run.model}};
    json.update(run_json(run));
    json.erase("model");
    return json;
  };
  return document({{"results", list(changes.report.models, named_json)}});
}

std::string to_json(const Clones& clones) {
  return document({{"tables", names(clones.sandbox.tables)}});
}

std::string to_json(const Ledger& ledger) {
  return document({{"entries", list(ledger.entries, entry_json)}});
}

}  // namespace drumlin::present

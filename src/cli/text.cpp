#include "cli/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "cli/monitor_text.h"
#include "cli/plan_text.h"
#include "cli/terminal.h"
#include "dialect/types.h"

namespace drumlin::cli {
namespace {

template <class Items, class Convert>
std::string joined(const Items& items, std::string_view separator, Convert convert) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(convert(item));
  return text;
}

template <class Names>
std::string name_list(const Names& names) {
  return joined(names, ", ", [](const auto& name) { return to_string(name); });
}

std::string statement_text(const Dialect& dialect, const sql::StatementAnalysis& statement) {
  std::string what = replace_all(to_string(statement.kind), "_", " ");
  if (statement.target) what += " -> " + to_string(*statement.target);
  if (!statement.sources.empty()) what += ", reads " + name_list(statement.sources);

  std::vector<std::vector<GridCell>> rows;
  for (const sql::OutputColumn& column : statement.columns) {
    const std::string type = dialect.types().name(column.type, column.nullable);
    rows.push_back({{column.name, Tone::strong},
                    type.empty() ? GridCell{"unknown", Tone::caution} : GridCell{type},
                    {column.nullable ? "" : "not null"},
                    {name_list(column.lineage), Tone::faint}});
  }
  if (!statement.complete) rows.push_back({{"...", Tone::faint}});
  const Place& place = statement.place;
  return fmt::format("{}  {}\n{}",
                     toned(Tone::strong, fmt::format("{}:{}", place.file, place.line)),
                     printable(what), grid(rows));
}

std::string entry_text(const state::Entry& entry, bool in_full) {
  const std::string time = replace_all(format_instant(entry.at).substr(0, 19), "T", " ");
  std::string text = grid({{{time + "Z", Tone::faint},
                            {replace_all(entry.event, "_", " ")},
                            {to_string(entry.table), Tone::strong},
                            {entry.plan_id.empty() ? "" : "plan " + entry.plan_id},
                            {"by " + entry.actor}}},
                          "");
  if (!entry.why.empty()) text += fmt::format("  {}\n", toned(Tone::faint, entry.why));
  text += changes_text(entry.changes) + labelled("set aside", entry.set_aside);
  return in_full ? text + checks_text(entry.checks) + sql_text(entry.sql) : text;
}

constexpr std::string_view no_models =
    "There are no models. Put .sql files in models/, or start with `drumlin init`.\n";

}  // namespace

std::string to_text(const WrittenFiles& written) {
  std::string text;
  for (const auto& file : written.files)
    text += fmt::format("wrote {}\n", printable(file.string()));
  return written.next_step.empty() ? text : fmt::format("{}next: {}\n", text, written.next_step);
}

std::string to_text(const Statements& analysis) {
  return joined(analysis.statements, "\n",
                [&](const auto& statement) { return statement_text(analysis.dialect, statement); });
}

std::string to_text(const app::SyntaxReport& report) {
  return fmt::format("{} in {}, {}\n", counted(report.statements, "statement"),
                     counted(report.files, "file"),
                     counted(std::ssize(report.diagnostics), "syntax error"));
}

std::string to_text(const app::ImpactReport& report) {
  const std::string column = toned(Tone::strong, to_string(report.column));
  if (report.impacts.empty()) return fmt::format("No model or view reads {}.\n", column);
  std::string text = fmt::format("A change to {} reaches:\n", column);
  for (const sql::Impact& impact : report.impacts) {
    const auto depth = static_cast<size_t>(std::min(impact.depth, 10));
    text += fmt::format("{}{}\n", std::string(2 * depth, ' '), printable(app::describe(impact)));
  }
  return text;
}

std::string to_text(const app::QueryResult& result) {
  std::vector<std::vector<GridCell>> lines(1);
  for (const std::string& name : result.columns) lines.back().push_back({name, Tone::strong});
  for (const Row& row : result.rows) {
    lines.emplace_back();
    for (const Cell& cell : row) {
      lines.back().push_back(cell ? GridCell{*cell} : GridCell{"NULL", Tone::faint});
    }
  }
  return grid(lines, "") + (result.more ? "There are more rows: raise --limit to see them.\n" : "");
}

std::string to_text(const std::vector<state::KeptLetter>& letters) {
  if (letters.empty()) return "There are no dead letters.\n";
  return joined(letters, "", [](state::KeptLetter letter) {
    letter.why.evidence.resize(first_characters(letter.why.evidence, 200).size());
    return fmt::format("{}  {}", toned(Tone::strong, letter.table), render(letter.why));
  });
}

void write_text(const app::PlanReport& report, const TextSink& sink) {
  if (report.plans.empty() && report.diagnostics.empty()) sink("There is nothing to plan.\n");
  const auto append_plan = [&](size_t at, std::string& text) {
    text.append(at == 0 ? "" : "\n").append(full_text(report.plans[at]));
  };
  write_in_order(report.plans.size(), append_plan, sink);
}

std::string to_text(const app::PlanReport& report) {
  std::string text;
  write_text(report, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string to_text(const app::ModelRun& run) {
  std::string text = joined(run.applied, "", brief_text) + joined(run.blocking, "", brief_text);
  text += toned(Tone::strong, run.model) + "  ";
  switch (run.status) {
    case app::RunStatus::loaded:
      return fmt::format("{}{}: {}\n", text, toned(Tone::good, "loaded"), app::summary(run));
    case app::RunStatus::deployed: return text + toned(Tone::good, "deployed") + "\n";
    case app::RunStatus::waiting: return text + toned(Tone::caution, "held") + " by its plan\n";
    case app::RunStatus::failed: return text + toned(Tone::bad, "failed") + "\n";
    case app::RunStatus::skipped: break;
  }
  return fmt::format("{}{}: it reads {}\n", text, toned(Tone::caution, "skipped"),
                     printable(run.blocked_by));
}

std::string to_text(const app::RunReport& report) {
  if (report.models.empty() && report.diagnostics.empty()) return std::string(no_models);
  if (report.models.size() < 2) return "";
  std::vector<std::string> totals;
  using enum app::RunStatus;
  for (const app::RunStatus status : {loaded, waiting, failed, skipped}) {
    const auto count = std::ranges::count(report.models, status, &app::ModelRun::status);
    if (count > 0) totals.push_back(fmt::format("{} {}", count, to_string(status)));
  }
  return fmt::format("\n{}: {}\n", counted(std::ssize(report.models), "model"),
                     fmt::join(totals, ", "));
}

std::string to_text(const app::CheckReport& report) {
  if (report.plans.empty() && !has_error(report.diagnostics)) return "Every table is in step.\n";
  return joined(report.plans, "\n", [](const app::CheckedPlan& checked) {
    const plan::Plan& plan = checked.stored.plan;
    std::string text =
        checked.standing != app::Standing::in_a_file
            ? brief_text(checked.stored)
            : fmt::format("{}  in {}\n{}", toned(Tone::strong, to_string(plan.table)),
                          printable(checked.file), changes_text(plan.changes));
    if (checked.rehearsal)
      text += "  rehearsal:\n" + checks_text(checked.rehearsal->checks, "    ");
    return text;
  });
}

std::string to_text(const std::vector<app::ModelAudit>& audits) {
  if (audits.empty()) return "No model has a key, so there is nothing to audit.\n";
  return joined(audits, "", [](const app::ModelAudit& audit) {
    const bool sound = audit.findings.empty();
    std::string text =
        fmt::format("{}  {}\n", toned(Tone::strong, to_string(audit.target)),
                    sound ? toned(Tone::good, "sound")
                          : toned(Tone::bad, counted(std::ssize(audit.findings), "fault")));
    for (const load::Finding& finding : audit.findings) {
      text += fmt::format("  {}: {}\n{}", finding.code, printable(finding.message),
                          labelled("  such as", finding.examples));
    }
    return text;
  });
}

std::string to_text(const app::StatusReport& report) {
  std::string text = report.plans.empty()
                         ? fmt::format("No plan waits in {}.\n", printable(report.environment))
                         : joined(report.plans, "\n", brief_text);
  if (report.dead_letters > 0) {
    text += fmt::format("\n{}: drumlin dead-letters list\n",
                        toned(Tone::bad, counted(report.dead_letters, "dead letter")));
  }
  return text + figures_text(report.figures);
}

std::string to_text(const state::StoredPlan& decided) { return brief_text(decided); }

std::string to_text(const app::ApplyReport& report) {
  const migrate::Outcome& outcome = report.outcome;
  std::string text;
  for (const auto* plans :
       {&outcome.applied, &outcome.failed, &outcome.refused, &outcome.waiting}) {
    text += joined(*plans, "", brief_text);
  }
  if (report.unparked > 0) {
    text += fmt::format("  moved {} out of _extra\n", counted(report.unparked, "value"));
  }
  return text.empty() ? "That plan is applied already.\n" : text;
}

std::string to_text(const migrate::Rollback& rollback) {
  return brief_text(rollback.plan) + sql_text(rollback.sql) +
         labelled("set aside", rollback.set_aside);
}

std::string to_text(const app::ProposeReport& report) {
  std::string text = joined(report.refused, "", brief_text);
  if (report.files.empty()) return text + "There is nothing to propose.\n";
  for (const app::JudgedFile& judged : report.files) {
    text += toned(Tone::strong, judged.pending.path) +
            (judged.pending.file.request ? "\n" : "  by hand\n");
    for (const state::StoredPlan& stored : judged.plans) text += changes_text(stored.plan.changes);
  }
  if (!report.branch.empty()) text += fmt::format("on the branch {}\n", printable(report.branch));
  if (report.pull_request.empty()) return text;
  return fmt::format("{}{}: {}\n", text,
                     report.merges_itself ? "merges itself on green" : "review it at",
                     printable(report.pull_request));
}

std::string to_text(const Changes& changes) {
  if (changes.report.models.empty()) return changes.if_none + "\n";
  return joined(changes.report.models, "", [](const app::ModelRun& run) { return to_text(run); });
}

std::string to_text(const Clones& clones) {
  return joined(clones.sandbox.tables, "", [&](const TableName& table) {
    return fmt::format("{} {}\n", clones.verb, printable(to_string(table)));
  });
}

std::string to_text(const Ledger& ledger) {
  if (ledger.entries.empty()) return "Nothing has happened yet.\n";
  return joined(ledger.entries, "",
                [&](const auto& entry) { return entry_text(entry, ledger.in_full); });
}

}  // namespace drumlin::cli

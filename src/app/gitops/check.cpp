#include "app/gitops/check.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "app/gitops/migrations.h"
#include "app/model/rehearse.h"
#include "base/digest.h"

namespace drumlin::app {
namespace {

bool is_refused(const state::StoredPlan& stored) {
  return stored.plan.verdict.decision == plan::Decision::refuse ||
         stored.status == state::Status::rejected;
}

Standing standing_of(const state::StoredPlan& stored) {
  if (is_refused(stored)) return Standing::refused;
  const bool automatic = stored.status == state::Status::pending &&
                         stored.plan.verdict.decision == plan::Decision::automatic;
  return automatic || stored.status == state::Status::approved ? Standing::allowed
                                                               : Standing::uncovered;
}

// Adds the files' plans to the report, and leaves in `gaps` only what the files do not close.
std::vector<JudgedFile> add_files(Session& session, const ModelRequest& request,
                                  std::vector<state::StoredPlan>& gaps, CheckReport& report) {
  const std::vector<PendingFile> pending = pending_migrations(session, local_migrations(session));
  if (pending.empty()) return {};
  Outlook outlook = look_ahead(session, pending, request);
  for (const JudgedFile& judged : outlook.files) {
    report.diagnostics.append_range(judged.diagnostics);
    for (const state::StoredPlan& stored : judged.plans) {
      // A merge approves what the file says, but not a gap that its DML runs into.
      const bool spelled_out =
          judged.pending.file.request || stored.plan.request.statement || stored.plan.steps.empty();
      const Standing standing =
          spelled_out && !is_refused(stored) ? Standing::in_a_file : standing_of(stored);
      report.plans.push_back({stored, standing, judged.pending.path});
    }
  }
  // Where a gap is the same as without the files, the recorded plan knows of its approval.
  std::map<std::string_view, const state::StoredPlan*> recorded;
  for (const state::StoredPlan& stored : gaps) recorded.emplace(stored.plan.id, &stored);
  for (state::StoredPlan& left : outlook.uncovered) {
    if (const auto same = recorded.find(left.plan.id); same != recorded.end()) left = *same->second;
  }
  gaps = std::move(outlook.uncovered);
  return std::move(outlook.files);
}

// A model's own statement may need the rest of its script, unless it changes only columns.
bool stands_alone(const plan::Plan& plan) {
  using enum plan::Effect::Kind;
  const auto& statement = plan.request.statement;
  return !statement || (!statement->effects.empty() &&
                        std::ranges::all_of(statement->effects, [](const plan::Effect& it) {
                          return it.kind >= add_column && it.kind <= retype_column;
                        }));
}

// Everything in the order in which it would run: the files, and then the gaps that they leave.
class Programme {
 public:
  Programme(CheckReport& report, const std::vector<JudgedFile>& files) : report_(report) {
    const bool by_hand =
        std::ranges::any_of(files, [](const JudgedFile& it) { return !it.pending.file.request; });
    for (const JudgedFile& file : files) {
      if (file.pending.file.request) {
        for (const state::StoredPlan& stored : file.plans) add(stored, by_hand);
      } else if (has_error(file.diagnostics) || std::ranges::any_of(file.plans, is_refused)) {
        add(migrate::Act{}, nullptr);
      } else {
        for (migrate::Act& act : acts_of(file.script.tasks, file.script.plans))
          add(std::move(act), &file);
      }
    }
    std::set<std::string_view> paths;
    for (const JudgedFile& file : files) paths.insert(file.pending.path);
    for (const CheckedPlan& checked : report.plans) {
      if (!paths.contains(checked.file)) add(checked.stored, false);
    }
  }

  void rehearse(Session& session) {
    if (acts_.empty()) return;
    std::vector<migrate::Rehearsal> results = session.reconciler().rehearse(acts_);
    for (const auto& [act, file, result] : std::views::zip(acts_, files_, results)) {
      const std::string id =
          act.plan != nullptr ? act.plan->id : digest(act.statement).substr(0, 12);
      const auto checked = std::ranges::find_if(report_.plans, [&](const CheckedPlan& it) {
        return it.stored.plan.id == id && !it.rehearsal &&
               (file == nullptr || it.file == file->pending.path);
      });
      if (file != nullptr) {
        if (auto verdict = verdict_on(act, result, file->pending.path, file->pending.file.text)) {
          verdict->evidence.clear();  // It may quote a value, and this goes to the forge.
          report_.diagnostics.push_back(std::move(*verdict));
        }
      }
      if (checked != report_.plans.end() && !result.checks.empty())
        checked->rehearsal = std::move(result);
    }
  }

 private:
  void add(migrate::Act act, const JudgedFile* file) {
    acts_.push_back(std::move(act));
    files_.push_back(file);
  }

  // A new table has nothing to try, but a hand-written file may build on it.
  void add(const state::StoredPlan& stored, bool is_built_on) {
    const plan::Plan& plan = stored.plan;
    const bool creates = std::ranges::contains(plan.changes, "create_table", &plan::Change::kind);
    if (is_refused(stored) || !stands_alone(plan) || (creates && !is_built_on))
      unknown_.insert(plan.table);
    if (!unknown_.contains(plan.table)) return add(migrate::Act{&plan}, nullptr);
    if (is_built_on) add(migrate::Act{}, nullptr);
  }

  CheckReport& report_;
  std::vector<migrate::Act> acts_;
  /// For each act, its file if that is hand-written.
  std::vector<const JudgedFile*> files_;
  /// The tables that something changes which is not rehearsed.
  std::set<TableName> unknown_;
};

}  // namespace

std::string_view to_string(Standing standing) {
  switch (standing) {
    case Standing::allowed: return "allowed";
    case Standing::in_a_file: return "in_a_file";
    case Standing::uncovered: return "uncovered";
    case Standing::refused: break;
  }
  return "refused";
}

bool CheckReport::failed() const {
  return has_error(diagnostics) || std::ranges::any_of(plans, &CheckedPlan::rehearsal_failed);
}

bool CheckReport::blocked() const { return std::ranges::any_of(plans, &CheckedPlan::blocked); }

CheckReport check(Session& session, const ModelRequest& request) {
  PlanReport planned = plan_models(session, request);
  CheckReport report{.diagnostics = std::move(planned.diagnostics)};
  std::vector<JudgedFile> files;
  if (!has_error(report.diagnostics)) files = add_files(session, request, planned.plans, report);
  for (state::StoredPlan& stored : planned.plans) {
    if (stored.plan.changes.empty()) continue;
    const std::string file = planned.files[stored.plan.origin.name];
    report.plans.push_back({stored, standing_of(stored), file});
  }
  if (!session.offline()) Programme(report, files).rehearse(session);
  return report;
}

}  // namespace drumlin::app

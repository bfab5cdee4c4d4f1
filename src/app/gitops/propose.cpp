#include "app/gitops/propose.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "app/gitops/markdown.h"
#include "base/file.h"
#include "base/text.h"
#include "forge/forge.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

int last_number(const forge::Files& files) {
  int last = 0;
  for (const auto& [name, text] : files) {
    int number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    last = std::max(last, number);
  }
  return last;
}

// What the models need beyond the files, then what the feeds have been waiting for.
std::vector<state::StoredPlan> wanted(Session& session, Outlook& outlook, bool with_feeds) {
  std::vector<state::StoredPlan> plans = std::move(outlook.uncovered);
  // A model asks for its own statement on every run. Once that is allowed, it needs no more files.
  std::erase_if(plans, [](const state::StoredPlan& stored) {
    return stored.plan.request.statement &&
           (stored.status == state::Status::approved ||
            stored.plan.verdict.decision == plan::Decision::automatic);
  });
  for (state::StoredPlan& stored : session.store().open_plans()) {
    const auto holds_it = [&](const JudgedFile& judged) {
      return migrate::has_statements_of(judged.pending.file, stored.plan);
    };
    if (with_feeds && stored.plan.origin.kind == Origin::Kind::feed &&
        stored.status == state::Status::pending && std::ranges::none_of(outlook.files, holds_it)) {
      plans.push_back(std::move(stored));
    }
  }
  return plans;
}

// Brings `files` up to date. Generated files are made anew unless they are among `merged` and
// still hold; what a person wrote is never touched.
ProposeReport renew(Session& session, const ModelRequest& request, const forge::Files& merged,
                    forge::Files& files) {
  for (const JudgedFile& judged :
       judge_files(session, pending_migrations(session, files), request)) {
    const migrate::MigrationFile& file = judged.pending.file;
    if (file.request && (!merged.contains(file.name) || has_error(judged.diagnostics))) {
      files.erase(file.name);
    }
  }

  ProposeReport report;
  const size_t kept = files.size();
  int number = std::max(last_number(files), last_number(merged));
  Outlook outlook = look_ahead(session, pending_migrations(session, files), request);
  for (state::StoredPlan& stored : wanted(session, outlook, request.models.empty())) {
    const auto recorded = session.store().with_id(stored.plan.id);
    if (recorded && recorded->status == state::Status::rejected) stored = *recorded;
    if (stored.plan.verdict.decision == plan::Decision::refuse ||
        stored.status == state::Status::rejected) {
      report.refused.push_back(std::move(stored));
      continue;
    }
    const migrate::MigrationFile file = migrate::write_migration_file(++number, stored.plan);
    files[file.name] = file.text;
  }

  // The new files are judged as `check` will judge them, with the models after them.
  if (files.size() > kept)
    outlook = look_ahead(session, pending_migrations(session, files), request);
  for (JudgedFile& judged : outlook.files) {
    if (merged.contains(judged.pending.file.name)) continue;
    report.warnings.append_range(judged.diagnostics);
    report.files.push_back(std::move(judged));
  }
  return report;
}

// Only what Drumlin wrote, and only changes that can break no reader, on tables with no steward.
bool is_safe(const Session& session, const JudgedFile& judged) {
  const auto plan_is_safe = [&](const state::StoredPlan& stored) {
    const plan::Plan& plan = stored.plan;
    const auto stewarded = [&](const plan::Stewards& s) {
      return plan::matches(s.table, plan.table);
    };
    const auto risky = [](const plan::Change& c) {
      return c.change_class > plan::ChangeClass::widening;
    };
    const std::optional<double>& limit = session.policy().max_cost;
    return std::ranges::none_of(plan.changes, risky) &&
           std::ranges::none_of(session.policy().stewards, stewarded) &&
           plan.bytes <= session.policy().max_rewrite_bytes && (!limit || plan.cost <= *limit);
  };
  return judged.pending.file.request && judged.diagnostics.empty() &&
         std::ranges::all_of(judged.plans, plan_is_safe);
}

std::unique_ptr<forge::Forge> open_forge(const project::GitOps& settings, const forge::Git& git) {
  if (settings.forge.empty()) return nullptr;
  const std::string variable = upper(settings.forge) + "_TOKEN";
  const char* token = std::getenv(variable.c_str());
  if (token == nullptr) {
    throw Error("gitops.no-token", fmt::format("{} is not set", variable),
                "export a token that may open pull requests");
  }
  const forge::Account account{settings.api_url,
                               settings.repository.empty() ? git.repository() : settings.repository,
                               token};
  return settings.forge == "github" ? forge::github(account) : forge::gitlab(account);
}

}  // namespace

ProposeReport propose_locally(Session& session, const ModelRequest& request) {
  const forge::Files before = local_migrations(session);
  forge::Files files = before;
  ProposeReport report = renew(session, request, before, files);
  const fs::path folder = session.config().root / migrations_folder(session);
  for (const auto& [name, text] : before) {
    if (!files.contains(name)) fs::remove(folder / name);
  }
  for (const JudgedFile& judged : report.files) {
    write_file(folder / judged.pending.file.name, judged.pending.file.text);
  }
  return report;
}

ProposeReport propose(Session& session, const ModelRequest& request) {
  const project::GitOps& settings = session.config().gitops;
  const forge::Git git(session.config().root, settings.remote);
  const std::unique_ptr<forge::Forge> forge = open_forge(settings, git);
  const std::string branch = "drumlin/" + session.environment().name;
  const fs::path folder = migrations_folder(session);

  const std::string base = fetch_base(session, git);
  std::optional<std::string> tip = git.fetch(branch);
  if (tip && git.is_ancestor(*tip, base)) tip.reset();
  const std::string start = tip ? git.merge(base, *tip) : git.tree_of(base);
  forge::Files files = git.read(start, folder);
  ProposeReport report = renew(session, request, git.read(base, folder), files);
  report.branch = branch;

  const std::string tree = git.write(start, folder, files);
  const bool only_drumlins = git.write(base, folder, files) == tree;
  const bool safe = settings.auto_merge && only_drumlins &&
                    std::ranges::all_of(report.files, [&](auto& f) { return is_safe(session, f); });
  std::optional<forge::PullRequest> pull =
      forge ? forge->find_open(branch, settings.base) : std::nullopt;
  // Before the push, or the forge could merge what it brings.
  if (pull && pull->merges_itself && !safe) forge->cancel_merge(*pull);
  if (tree == git.tree_of(base) && !pull) return report;

  const std::string title = fmt::format("Change the schema of {}", session.environment().name);
  if (!tip || tree != git.tree_of(*tip)) {
    std::vector parents{tip.value_or(base)};
    if (tip && !git.is_ancestor(base, *tip)) parents.push_back(base);
    tip = git.commit(tree, parents, title + "\n");
    git.push(*tip, branch);
  }
  if (!forge) return report;
  if (tree == git.tree_of(base)) {
    forge->close(*pull);
    return report;
  }

  const forge::Draft draft{branch, settings.base, title,
                           pull_request_body(session.environment().name, report.files)};
  if (pull) {
    forge->update(*pull, draft);
  } else {
    pull = forge->open(draft);
  }
  report.pull_request = pull->url;
  try {
    if (safe && !pull->merges_itself) forge->merge_when_green(*pull, *tip);
    report.merges_itself = safe;
  } catch (const Error& error) {
    report.warnings.push_back(error.diagnostic());  // A person can still merge it.
    report.warnings.back().severity = Severity::warning;
  }
  return report;
}

}  // namespace drumlin::app

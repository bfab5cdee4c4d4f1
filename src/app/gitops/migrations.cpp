#include "app/gitops/migrations.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "app/model/statement_subject.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view deployed_label = "-- deployed: ";

std::map<std::string, migrate::Deployment> read_deployments(Session& session) {
  if (!session.offline()) {
    return migrate::Deployments(session.warehouse(), session.environment().name).read();
  }
  std::map<std::string, migrate::Deployment> deployments;
  for (const fs::path& schema : session.options().schemas) {
    const std::string text = read_file(schema);
    for (const auto part : std::views::split(text, '\n')) {
      const std::string_view line = trim(std::string_view(part));
      if (!line.starts_with(deployed_label)) continue;
      const std::string_view entry = line.substr(deployed_label.size());
      const size_t space = entry.find(' ');
      deployments[std::string(entry.substr(space + 1))] = {std::string(entry.substr(0, space)), 0,
                                                           true};
    }
  }
  return deployments;
}

// A model's DDL is passed over once the table shows it. In a file that runs once, that is a
// mistake.
void reject_idle_statements(const PendingFile& pending, std::span<const state::StoredPlan> plans,
                            std::vector<Diagnostic>& diagnostics) {
  for (const state::StoredPlan& stored : plans) {
    const std::optional<plan::Statement>& statement = stored.plan.request.statement;
    if (!statement || !stored.plan.changes.empty()) continue;
    const std::string text = upper(statement->text);
    if (text.contains("IF EXISTS") || text.contains("IF NOT EXISTS")) continue;
    const std::string_view file = pending.file.text;
    const auto lines = std::ranges::count(file.substr(0, file.find(statement->text)), '\n');
    diagnostics.push_back(
        {.code = "gitops.no-effect",
         .message =
             fmt::format("this statement would be passed over, since {} looks as if it had run",
                         to_string(stored.plan.table)),
         .next_step = "check its names and types, or add IF EXISTS or IF NOT EXISTS",
         .place = {pending.path, static_cast<int>(lines) + 1}});
  }
}

// What was decided and done to the models' tables: a plan's verdict and its statements depend on
// it.
std::vector<state::StoredPlan> precedents(Session& session, const ModelSet& set,
                                          const std::vector<PendingFile>& pending,
                                          const KnownTables& tables) {
  std::set<TableName> names;
  for (const sql::Model& model : set.models) {
    names.insert_range(written_tables(session.dialect(), model));
    for (const sql::ast::Statement& statement : model.script.statements()) {
      const auto* other = statement.as<sql::ast::OtherStatement>();
      if (other == nullptr || !other->tables.empty()) continue;
      const std::string text(model.script.text(statement.span));
      names.insert(subject_of(session, tables, model, text));
    }
  }
  for (const PendingFile& each : pending) {
    if (each.file.request) names.insert(each.file.request->need.table);
  }
  std::vector<state::StoredPlan> plans;
  for (const TableName& name : names) {
    const TableName table = session.qualify(name);
    plans.append_range(session.store().ended_plans(table));
    for (state::StoredPlan& stored : session.store().current_plans(table)) {
      if (stored.status == state::Status::approved) plans.push_back(std::move(stored));
    }
  }
  return plans;
}

plan::Change row_change(const sql::ast::Statement& statement, size_t tables) {
  using enum plan::ChangeClass;
  if (statement.as<sql::ast::Delete>() != nullptr) return {"delete_rows", breaking};
  const auto* insert = statement.as<sql::ast::Insert>();
  const bool only_adds = insert != nullptr && tables == 1 && insert->on_conflict == nullptr &&
                         !insert->overwrite && !insert->or_replace;
  if (only_adds) return {"insert_rows", additive};
  return {"update_rows", breaking};
}

JudgedFile judge(Session& session, const PendingFile& pending, KnownTables& tables) {
  JudgedFile judged{pending};
  try {
    if (pending.file.request) {
      if (auto stored = plan_of(session, pending, tables))
        judged.plans.push_back(std::move(*stored));
    } else {
      const sql::Model script = script_of(session, pending);
      tables.include(script);
      ModelPlan planned = plan_model(session, tables, script, std::nullopt);
      judged.diagnostics = diagnostics_for_running(planned);
      reject_idle_statements(pending, planned.plans, judged.diagnostics);
      judged.script = planned;
      std::erase_if(planned.plans, [](const auto& stored) { return stored.plan.changes.empty(); });
      judged.plans = std::move(planned.plans);
      judged.plans.append_range(row_changes(session, script));
    }
  } catch (const Error& error) {
    judged.diagnostics.push_back(error.diagnostic());
  }
  return judged;
}

// The models and their tables once the files have run, with a state that is thrown away.
struct AfterFiles {
  AfterFiles(Session& session, const std::vector<PendingFile>& pending, const ModelRequest& request)
      : set(valid_models(session, request)),
        names(settle_names(session, set.models)),
        tables(session, set.models) {
    std::vector<TableName> changed;
    for (const PendingFile& each : pending) {
      if (each.file.request) changed.push_back(each.file.request->need.table);
    }
    tables.include(changed);
    const std::vector<state::StoredPlan> earlier = precedents(session, set, pending, tables);
    scratch.emplace(session);
    for (const state::StoredPlan& stored : earlier) session.store().save(stored);
    for (const PendingFile& each : pending) files.push_back(judge(session, each, tables));
  }

  static ModelSet valid_models(Session& session, const ModelRequest& request) {
    ModelSet read = read_models(session, request.models);
    throw_first_error(read.errors);
    return read;
  }

  ModelSet set;
  Session::SettledNames names;
  KnownTables tables;
  std::optional<Session::Scratch> scratch;
  std::vector<JudgedFile> files;
};

}  // namespace

fs::path migrations_folder(const Session& session) {
  return session.config().gitops.folder / session.environment().name;
}

forge::Files local_migrations(const Session& session) {
  const fs::path folder = session.config().root / migrations_folder(session);
  forge::Files files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.extension() == ".sql") files[path.filename().string()] = read_file(path);
  }
  return files;
}

std::string fetch_base(const Session& session, const forge::Git& git) {
  const project::GitOps& settings = session.config().gitops;
  if (auto tip = git.fetch(settings.base)) return std::move(*tip);
  throw Error("gitops.no-base", fmt::format("{} has no branch {}", settings.remote, settings.base),
              "push it, or set `base` under [gitops]");
}

std::vector<PendingFile> pending_migrations(Session& session, const forge::Files& files) {
  std::vector<PendingFile> pending;
  if (files.empty()) return pending;
  const std::map<std::string, migrate::Deployment> deployments = read_deployments(session);
  for (const auto& [name, text] : files) {
    PendingFile each{migrate::read_migration_file(name, text),
                     fs::proximate(session.config().root / migrations_folder(session) / name)};
    const auto found = deployments.find(name);
    if (found != deployments.end() && found->second.finished) {
      if (found->second.digest == each.file.digest) continue;
      throw Error({.code = "gitops.changed-file",
                   .message = "its SQL has changed since it was deployed",
                   .next_step = "put it back, and write the further change in a new file",
                   .place = {each.path}});
    }
    if (found != deployments.end()) each.statements_done = found->second.statements;
    pending.push_back(std::move(each));
  }
  return pending;
}

std::string deployed_comments(Session& session) {
  std::string text;
  for (const auto& [name, deployment] : read_deployments(session)) {
    if (!deployment.finished) continue;
    text += fmt::format("{}{} {}\n", deployed_label, deployment.digest, printable(name));
  }
  return text;
}

sql::Model script_of(const Session& session, const PendingFile& pending) {
  const sql::Script whole = sql::Script::parse(session.dialect(), pending.path, pending.file.text);
  throw_first_error(whole.diagnostics());
  const auto left = whole.statements() | std::views::drop(pending.statements_done);
  const std::string_view text = whole.source().text();
  const size_t start = left.empty() ? text.size() : left.front().span.begin;
  // What has run becomes blank lines, so that errors keep their line numbers.
  std::string rest(std::ranges::count(text.substr(0, start), '\n'), '\n');
  return sql::read_model(session.dialect(), pending.file.name, pending.path,
                         rest.append(text.substr(start)));
}

std::vector<state::StoredPlan> row_changes(Session& session, const sql::Model& script) {
  namespace ast = sql::ast;
  std::vector<state::StoredPlan> plans;
  for (const ast::Statement& statement : script.script.statements()) {
    const bool writes_rows =
        statement.as<ast::Insert>() != nullptr || statement.as<ast::MultiInsert>() != nullptr ||
        statement.as<ast::Update>() != nullptr || statement.as<ast::Delete>() != nullptr ||
        statement.as<ast::Merge>() != nullptr;
    if (!writes_rows) continue;
    const std::vector<TableName> tables = sql::tables_used(session.dialect(), statement).writes;
    for (const TableName& table : tables) {
      const auto key = [&](const TableName& name) { return session.dialect().name_key(name); };
      if (!std::ranges::contains(script.tables.writes, key(table), key)) continue;  // Temporary.
      plan::Change change = row_change(statement, tables.size());
      change.reason = "a statement in " + script.name;
      plan::Plan plan{.id = digest(script.script.text(statement.span)).substr(0, 12),
                      .table = session.qualify(table),
                      .origin = {Origin::Kind::model, script.name},
                      .changes = {change}};
      plan.verdict = plan::decide(session.policy(), change, {.table = plan.table});
      plans.push_back({.plan = std::move(plan)});
    }
  }
  return plans;
}

std::optional<sql::Model> statement_of(const Session& session, const PendingFile& pending) {
  return pending.file.request->statement.transform([&](const plan::Statement& statement) {
    return sql::read_model(session.dialect(), pending.file.name, pending.path, statement.text);
  });
}

std::optional<state::StoredPlan> plan_of(Session& session, const PendingFile& pending,
                                         KnownTables& tables) {
  const plan::Request& request = *pending.file.request;
  tables.include(std::span(&request.need.table, 1));
  migrate::Proposal proposal =
      session.reconciler().propose(request, tables.find(request.need.table));
  std::erase_if(proposal.plans, [](const auto& stored) { return stored.plan.changes.empty(); });
  if (proposal.plans.empty()) return std::nullopt;
  const auto same = std::ranges::find_if(proposal.plans, [&](const state::StoredPlan& stored) {
    return migrate::has_statements_of(pending.file, stored.plan);
  });
  if (same == proposal.plans.end()) {
    throw Error({.code = "gitops.stale-file",
                 .message = fmt::format("{} has changed since this file was written, and now needs "
                                        "other statements",
                                        to_string(request.need.table)),
                 .next_step = "run `drumlin propose` again: it replaces the file",
                 .place = {pending.path}});
  }
  // Only the analysis knows the columns of a table that a model's own statement makes.
  if (const std::optional<sql::Model> script = statement_of(session, pending)) {
    tables.include(*script);
    sql::Catalog catalog = tables.catalog().overlay();
    for (const sql::StatementAnalysis& each : sql::analyze(script->script, catalog).statements) {
      if (each.declares) proposal.planned = each.declares->table;
    }
  }
  tables.suppose(request.need.table, std::move(proposal.planned));
  return std::move(*same);
}

std::vector<JudgedFile> judge_files(Session& session, const std::vector<PendingFile>& pending,
                                    const ModelRequest& request) {
  if (pending.empty()) return {};
  return AfterFiles(session, pending, request).files;
}

Outlook look_ahead(Session& session, const std::vector<PendingFile>& pending,
                   const ModelRequest& request) {
  AfterFiles after(session, pending, request);
  Outlook outlook{.files = std::move(after.files)};
  std::vector<plan::Request> approved_statements;
  for (const PendingFile& each : pending) {
    if (each.file.request && each.file.request->statement) {
      approved_statements.push_back(*each.file.request);
    }
  }

  PlanReport report = plan_models(session, after.set, after.tables, request.at);
  throw_first_error(report.diagnostics);
  for (state::StoredPlan& stored : report.plans) {
    // A model's own statement, such as a TRUNCATE, is asked for on every run.
    const auto is_approved = [&](const plan::Request& approved) {
      return approved.statement == stored.plan.request.statement &&
             approved.need.origin == stored.plan.origin;
    };
    if (stored.plan.changes.empty() || std::ranges::any_of(approved_statements, is_approved))
      continue;
    outlook.uncovered.push_back(std::move(stored));
  }
  return outlook;
}

}  // namespace drumlin::app

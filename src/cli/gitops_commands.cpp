// Commands that take changes to production: the CI gate, pull requests and sandboxes.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "app/gitops/deploy.h"
#include "app/gitops/markdown.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"

namespace drumlin::cli {
namespace {

// A GitHub Actions workflow command, which puts the message beside the file in the pull request.
std::string annotation(std::string_view level, const Place& place, std::string_view message) {
  const auto escaped = [](std::string_view text) {
    return replace_all(printable(text), "%", "%25");
  };
  const std::string file = replace_all(replace_all(escaped(place.file), ":", "%3A"), ",", "%2C");
  return fmt::format("::{} file={},line={}::{}\n", level, file, std::max(place.line, 1),
                     escaped(message));
}

void report_to_github(const app::CheckReport& report) {
  for (const Diagnostic& each : report.diagnostics) {
    print_error(annotation(each.severity == Severity::error ? "error" : "warning", each.place,
                           each.message));
  }
  for (const app::CheckedPlan& checked : report.plans) {
    const bool bad = checked.blocked() || checked.rehearsal_failed();
    for (const plan::Change& change : checked.stored.plan.changes) {
      const bool risky = change.change_class > plan::ChangeClass::widening;
      const std::string message = fmt::format(
          "{}: {} ({})", to_string(checked.stored.plan.table), plan::in_words(change),
          checked.rehearsal_failed() ? "rehearsal failed" : to_string(checked.standing));
      print_error(annotation(bad     ? "error"
                             : risky ? "warning"
                                     : "notice",
                             {checked.file}, message));
    }
  }
  if (const char* summary = std::getenv("GITHUB_STEP_SUMMARY")) {
    std::ofstream(summary, std::ios::app) << app::check_summary(report);
  }
}

struct Check {
  app::ModelRequest request;
  std::optional<std::filesystem::path> summary;

  void declare(CLI::App& command, Context& context) {
    add_model_arguments(command, request.models);
    command.add_option("--summary", summary, "Also write a Markdown summary")->option_text("FILE");
    add_offline_options(command, context);
    add_dbt_option(command, context);
  }

  Exit run(Context& context) const {
    const app::CheckReport report = app::check(context.session(), request);
    context.show(report);
    context.report(report.diagnostics);
    if (summary) write_file(*summary, app::check_summary(report));
    if (std::getenv("GITHUB_ACTIONS") != nullptr) report_to_github(report);
    if (report.failed()) return Exit::failed;
    return report.blocked() ? Exit::waiting : Exit::done;
  }
};

struct Propose {
  app::ModelRequest request;
  bool local = false;

  void declare(CLI::App& command, Context& context) {
    add_model_arguments(command, request.models);
    command.add_flag("--local", local, "Write the files to the working tree, and push nothing");
    add_offline_options(command, context);
  }

  Exit run(Context& context) const {
    const app::ProposeReport report =
        (local ? app::propose_locally : app::propose)(context.session(), request);
    context.show(report);
    context.report(report.warnings);
    return Exit::done;
  }
};

struct Deploy {
  bool local = false;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_flag("--local", local, "Take the working tree's files as merged");
  }

  Exit run(Context& context) const {
    return conclude(
        context, Changes{app::deploy(context.session(), local), "Nothing waits to be deployed."});
  }

  static Exit conclude(Context& context, const Changes& changes) {
    context.show(changes);
    for (const app::ModelRun& run : changes.report.models) context.report(run.diagnostics);
    return exit_for(changes.report);
  }
};

struct Sandbox {
  std::string action;
  std::string name;
  std::vector<std::string> tables;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("ACTION", action, "What to do")
        ->option_text("create|diff|promote|drop")
        ->required()
        ->check(CLI::IsMember({"create", "diff", "promote", "drop"}));
    command.add_option("NAME", name, "The sandbox")->required();
    command.add_option("TABLE", tables, "What to clone (default: the models' tables)")->take_all();
  }

  Exit run(Context& context) const {
    context.options.sandbox.reset();
    app::Session& session = context.session();
    if (action == "promote") {
      return Deploy::conclude(
          context, {app::promote_sandbox(session, name), "The sandbox has gained nothing."});
    }
    if (action == "diff") {
      const app::PlanReport report = app::diff_sandbox(session, name);
      context.show(report);
      if (!context.json() && !report.plans.empty()) {
        print(fmt::format("\nThese plans are recorded by `drumlin sandbox promote {}`.\n", name));
      }
    }
    if (action == "create")
      context.show(Clones{app::create_sandbox(session, name, tables), "cloned to"});
    if (action == "drop") context.show(Clones{app::drop_sandbox(session, name), "dropped"});
    return Exit::done;
  }
};

}  // namespace

void add_gitops_commands(Commands& commands) {
  commands.add<Check>(
      {"check",
       "Pass only if every gap may be closed and survives rehearsal",
       {"check --env prod --summary check.md", "check --env prod --schema schema.sql"}});
  commands.add<Propose>({"propose",
                         "Put the plans that wait in a pull request, as migration files",
                         {"propose --env prod", "propose --env prod --local"}});
  commands.add<Deploy>(
      {"deploy", "Apply the merged migration files, once each", {"deploy --env prod"}});
  commands.add<Sandbox>({"sandbox",
                         "Try changes on clones, then promote them through policy",
                         {"sandbox create trial raw.customers",
                          "ingest new.jsonl --table raw.customers --sandbox trial",
                          "sandbox diff trial", "sandbox promote trial", "sandbox drop trial"}});
}

}  // namespace drumlin::cli

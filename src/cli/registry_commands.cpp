// Commands for the schema registry, and the watcher that holds tables to it.
#include <chrono>
#include <thread>

#include "base/interrupt.h"
#include "cli/commands.h"

namespace drumlin::cli {
namespace {

struct RegistryCommand {
  CLI::App* command = nullptr;
  std::optional<std::string> subject;
  std::optional<int64_t> from;
  std::optional<int64_t> version;
  std::optional<std::string> level;
  int64_t limit = 100;
  app::SchemaFile file;

  CLI::App& action(const std::string& name, const std::string& summary, bool needs_subject) {
    CLI::App& action = *command->add_subcommand(name, summary)->group("ACTIONS");
    action.add_option("SUBJECT", subject, "The subject's name")->required(needs_subject);
    return action;
  }

  CLI::App& with_file(CLI::App& action) {
    action.add_option("FILE", file.path, "The schema: .avsc, .json or .proto")->required();
    action.add_option("--format", file.format, "The schema's language")
        ->option_text("avro|json|protobuf");
    action.add_option("--reference", file.references, "A registered schema that it uses")
        ->option_text("NAME=SUBJECT[:VERSION]")
        ->take_all()
        ->allow_extra_args(false);
    return action;
  }

  void declare(CLI::App& registry, Context& /*context*/) {
    command = registry.require_subcommand(1);
    action("list", "Each subject's latest version, or one subject's versions", false)
        .add_option("--limit", limit, "How many versions of the subject (default: 100)")
        ->check(CLI::PositiveNumber)
        ->option_text("N");
    action("show", "One version, whole", true)
        .add_option("VERSION", version, "The default is the latest");
    CLI::App& diff = action("diff", "The fields that differ between two versions", true);
    diff.add_option("FROM", from, "The default is the one before TO");
    diff.add_option("TO", version, "The default is the latest");
    with_file(action("check", "Whether a schema could be registered, and why not", true))
        .add_option("--level", level, "In place of the subject's level")
        ->option_text("LEVEL");
    with_file(action("register", "Add a version, if the subject's level allows it", true));
    action("level", "The compatibility level of a subject, or the default for all", false)
        .add_option("--set", level, "none, backward, forward or full, with or without _transitive")
        ->option_text("LEVEL");
  }

  Exit run(Context& context) const {
    app::Session& session = context.session();
    const std::string chosen = command->get_subcommands().front()->get_name();
    const std::string name = subject.value_or("");
    if (chosen == "list") context.show(app::list_versions(session, subject, limit));
    if (chosen == "show") context.show(app::show_version(session, name, version));
    if (chosen == "diff") context.show(app::diff_versions(session, name, from, version));
    if (chosen == "register") context.show(app::register_schema(session, name, file));
    if (chosen == "level") context.show(app::subject_level(session, name, level));
    if (chosen != "check") return Exit::done;
    const app::Compatibility found = app::check_schema(session, name, file, level);
    context.show(found);
    return found.objections.empty() ? Exit::done : Exit::waiting;
  }
};

struct Watch {
  app::WatchRequest request;
  std::optional<double> every;

  void declare(CLI::App& command, Context& /*context*/) {
    const std::map<std::string, double> seconds{{"s", 1}, {"m", 60}, {"h", 3600}};
    command.add_option("--every", every, "Repeat until Ctrl-C, with this pause: 30s, 5m, 1h")
        ->transform(CLI::AsNumberWithUnit(seconds))
        ->check(CLI::Range(0.1, 1e7))
        ->option_text("TIME");
    command.add_flag("--plan-only", request.plan_only, "Change no table and no connector");
    command.add_flag("--propose", request.propose, "Put the plans that wait in a pull request");
  }

  Exit run(Context& context) const {
    if (every) return repeat(context);
    const app::WatchReport report = app::watch(context.session(), request);
    context.show(report);
    context.report(report.diagnostics);
    if (has_error(report.diagnostics)) return Exit::failed;
    return report.waits ? Exit::waiting : Exit::done;
  }

  Exit repeat(Context& context) const {
    // A fault in the options or drumlin.toml ends the command now. Later ones only fail a pass.
    context.session();
    for (std::string last; !interrupted(); pause()) {
      app::WatchReport report;
      try {
        report = app::watch(context.session(), request);
      } catch (const Error& error) {
        report.diagnostics = {error.diagnostic()};
      }
      // Each pass reads the project again, and no connection or DuckDB file is held in between.
      context.opened.reset();
      if (interrupted() && has_error(report.diagnostics)) break;
      if (const std::string now = to_json(report); std::exchange(last, now) == now) continue;
      if (!context.json()) print(toned(Tone::faint, format_instant(system_now())) + "\n");
      context.show(report);
      context.report(report.diagnostics);
    }
    return Exit::done;
  }

  void pause() const {
    using std::chrono::steady_clock;
    const auto end = steady_clock::now() + std::chrono::duration<double>(*every);
    while (!interrupted() && steady_clock::now() < end) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
};

}  // namespace

void add_registry_commands(Commands& commands) {
  commands.add<RegistryCommand>(
      {"registry",
       "List, compare, check and register versions of schemas",
       {"registry list", "registry show raw.customers 3", "registry diff raw.customers 1 3",
        "registry check customers-value customer.avsc",
        "registry register customers-value customer.avsc",
        "registry level customers-value --set full_transitive"}});
  commands.add<Watch>({"watch",
                       "Hold tables to their subjects, and report drift and the models' gaps",
                       {"watch --plan-only", "watch --env prod --every 5m --propose"}});
}

}  // namespace drumlin::cli

#include "cli/command_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "app/monitor/alerting.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/completion.h"

namespace drumlin::cli {
namespace {

constexpr std::string_view statuses =
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 stopped by policy or waiting for approval,\n"
    "4 loaded with dead letters. `drumlin COMMAND --help` has examples.";

// The commands that can give or end a cause for an alert. `serve` has a job for that.
constexpr auto alerting_commands =
    std::to_array<std::string_view>({"apply", "approve", "dead-letters", "deploy", "feed", "ingest",
                                     "registry", "reject", "rollback", "run", "sandbox", "watch"});

// One that only shows something must not wait for a receiver.
bool may_alert(const CLI::App& command) {
  const std::vector<CLI::App*> actions = command.get_subcommands();
  constexpr auto showing = std::to_array<std::string_view>({"check", "diff", "list", "show"});
  return std::ranges::contains(alerting_commands, command.get_name()) &&
         (actions.empty() || !std::ranges::contains(showing, actions.front()->get_name()));
}

std::string examples_text(const std::vector<std::string>& examples) {
  return fmt::format("Examples:\n  drumlin {}", fmt::join(examples, "\n  drumlin "));
}

void add_common_options(CLI::App& program, Context& context) {
  app::SessionOptions& options = context.options;
  program
      .add_option("--project", options.project, "The project's folder (default: found from here)")
      ->option_text("DIR");
  program.add_option("--env", options.environment, "An environment of drumlin.toml (default: dev)")
      ->option_text("NAME")
      ->envname("DRUMLIN_ENV");
  program
      .add_option("--warehouse", options.warehouse,
                  "duckdb:PATH, postgres://..., clickhouse://... or snowflake://...")
      ->option_text("URL")
      ->envname("DRUMLIN_WAREHOUSE");
  program.add_option("--state", options.state, "A SQLite file, or postgres://...")
      ->option_text("URL")
      ->envname("DRUMLIN_STATE");
  program.add_option("--sandbox", options.sandbox, "Work on a sandbox's clones")
      ->option_text("NAME");
  program.add_option("--server", context.server, "Review plans through a running `drumlin serve`")
      ->option_text("URL");
  program.add_option("--output", context.output, "How results are printed (default: text)")
      ->option_text("text|json")
      ->check(CLI::IsMember({"text", "json"}))
      ->trigger_on_parse();
  program.set_version_flag("--version", "drumlin " DRUMLIN_VERSION);
}

// An unexpected argument is not repeated whole: it may be a URL with a password.
Error usage_error(const CLI::App& program, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const std::vector<std::string> extra = program.remaining(true);
  std::string next =
      fmt::format("see `drumlin {}--help`", chosen.empty() ? "" : chosen.front()->get_name() + " ");
  if (extra.empty()) return {"usage.bad-arguments", error.what(), next};

  const std::string word = extra.front().substr(0, extra.front().find_first_of("=:"));
  std::vector<std::string> known;
  for (const CLI::App* command : {&program, chosen.empty() ? &program : chosen.front()}) {
    for (const CLI::App* each : command->get_subcommands({})) known.push_back(each->get_name());
    for (const CLI::Option* each : command->get_options()) known.push_back(each->get_name());
  }
  if (nearest(word, known)) next = suggestion(word, known);
  return {"usage.bad-arguments", fmt::format("'{}' was not expected", word), next};
}

Exit parse_and_run(int argc, char** argv, Context& context) {
  CLI::App program("Keeps warehouse tables in step with the feeds and the SQL that fill them.",
                   "drumlin");
  program.option_defaults()->take_last();
  program.fallthrough()->require_subcommand(1);
  program.get_formatter()->enable_footer_formatting(false);
  program.get_formatter()->column_width(28);
  add_common_options(program, context);

  Commands commands(program, context);
  add_project_commands(commands);
  add_feed_commands(commands);
  add_erase_command(commands);
  add_model_commands(commands);
  add_review_commands(commands);
  add_gitops_commands(commands);
  add_registry_commands(commands);
  add_service_commands(commands);
  add_alert_commands(commands);
  add_setup_commands(commands);
  program.footer(std::string(statuses));
  if (argc > 2 && argv[1] == completion_request) {
    print(complete(program, std::vector<std::string>(argv + 2, argv + argc)));
    return Exit::done;
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& help) {
    program.exit(help);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    if (argc > 1) throw usage_error(program, error);
    print_error(program.help());
    return Exit::usage;
  }
  catch_interrupts();
  std::optional<app::Alerting> alerting;
  if (!context.server && may_alert(*program.get_subcommands().front())) {
    alerting.emplace(context.session(),
                     [](const Diagnostic& warning) { print_error(render(warning)); });
  }
  return commands.run();
}

Exit fail(const Context& context, const Diagnostic& diagnostic) {
  if (context.json()) print(to_json(diagnostic) + "\n");
  print_error(render(diagnostic));
  return diagnostic.code.starts_with("usage.") ? Exit::usage : Exit::failed;
}

}  // namespace

app::Session& Context::session() {
  if (server) {
    throw Error(
        "usage.bad-arguments", "this command does not go through a server",
        "--server is for status, show, approve, reject, apply, rollback, retire and history");
  }
  if (!opened) opened = std::make_unique<app::Session>(options);
  return *opened;
}

void Context::report(std::span<const Diagnostic> diagnostics) const {
  if (json()) return;
  for (const Diagnostic& diagnostic : diagnostics) print_error(render(diagnostic));
}

CLI::App& Commands::add_command(const Help& help, std::function<Exit()> run) {
  CLI::App* command = program_.add_subcommand(help.name, help.summary);
  command->group("COMMANDS");
  command->footer(examples_text(help.examples));
  actions_[command] = std::move(run);
  return *command;
}

void Commands::share_examples(CLI::App& command, const Help& help) {
  for (CLI::App* action : command.get_subcommands({})) {
    const std::string start = fmt::format("{} {}", help.name, action->get_name());
    std::vector<std::string> own = help.examples;
    std::erase_if(own, [&](const std::string& example) { return !example.starts_with(start); });
    action->footer(examples_text(own));
  }
}

Exit Commands::run() const { return actions_.at(program_.get_subcommands().front())(); }

void add_offline_options(CLI::App& command, Context& context) {
  command.add_option("--schema", context.options.schemas, "DDL to use in place of a warehouse")
      ->option_text("FILE")
      ->take_all()
      ->allow_extra_args(false);
  command
      .add_option("--dialect", context.options.dialect,
                  "The SQL's dialect (default: the warehouse's)")
      ->option_text("snowflake|clickhouse|postgres|duckdb");
}

void add_dbt_option(CLI::App& command, Context& context) {
  command.add_option("--dbt", context.options.dbt_manifest, "Read a dbt project's compiled models")
      ->option_text("MANIFEST");
}

int run_command_line(int argc, char** argv) noexcept {
  Context context;
  try {
    return static_cast<int>(parse_and_run(argc, argv, context));
  } catch (const Error& error) {
    return static_cast<int>(fail(context, error.diagnostic()));
  } catch (const std::exception& error) {
    return static_cast<int>(fail(context, {"command.unexpected", error.what()}));
  }
}

}  // namespace drumlin::cli

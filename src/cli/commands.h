// How a command is declared, and what it is given when it runs.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "app/session.h"
#include "cli/monitor_text.h"
#include "cli/registry_text.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "present/json.h"
#include "present/monitor_json.h"
#include "present/registry_json.h"

namespace drumlin::cli {

using present::to_json;

enum class Exit { done = 0, failed = 1, usage = 2, waiting = 3, dead_letters = 4 };

struct Context {
  app::SessionOptions options;
  std::string output = "text";
  /// A running service, to which the commands for plans go.
  std::optional<std::string> server;

  bool json() const { return output == "json"; }

  /// Opened on first use. Throws usage.bad-arguments if a server was named.
  app::Session& session();

  template <class Result>
  void show(const Result& result) const {
    if (json()) {
      print(to_json(result) + "\n");
    } else {
      print(to_text(result));
    }
  }

  void show(const app::PlanReport& plans) const {
    if (!json()) return write_text(plans, print);
    present::write_json(plans, print);
    print("\n");
  }

  /// In text they go to standard error. In JSON they are part of the result.
  void report(std::span<const Diagnostic> diagnostics) const;

  std::unique_ptr<app::Session> opened;
};

struct Help {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
};

class Commands {
 public:
  Commands(CLI::App& program, Context& context) : program_(program), context_(context) {}

  /// A command is a struct of its arguments. Its `declare` binds options to them, and its `run`
  /// is called once they are parsed.
  template <class Command>
  void add(const Help& help) {
    const auto command = std::make_shared<Command>();
    CLI::App& declared = add_command(help, [=, this] { return command->run(context_); });
    command->declare(declared, context_);
    share_examples(declared, help);
  }

  /// Runs the command that was parsed.
  Exit run() const;

 private:
  CLI::App& add_command(const Help& help, std::function<Exit()> run);
  /// Gives each of the command's actions the examples that use it.
  static void share_examples(CLI::App& command, const Help& help);

  CLI::App& program_;
  Context& context_;
  std::map<const CLI::App*, std::function<Exit()>> actions_;
};

/// --schema and --dialect, with which a command needs no warehouse.
void add_offline_options(CLI::App& command, Context& context);
void add_dbt_option(CLI::App& command, Context& context);

void add_model_arguments(CLI::App& command, std::vector<std::string>& models);

Exit exit_for(const app::RunReport& report);

void add_project_commands(Commands& commands);
void add_feed_commands(Commands& commands);
void add_erase_command(Commands& commands);
void add_model_commands(Commands& commands);
void add_review_commands(Commands& commands);
void add_gitops_commands(Commands& commands);
void add_registry_commands(Commands& commands);
void add_service_commands(Commands& commands);
void add_alert_commands(Commands& commands);
void add_setup_commands(Commands& commands);

}  // namespace drumlin::cli

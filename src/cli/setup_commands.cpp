// Commands for setting Drumlin up.
#include "cli/commands.h"
#include "cli/completion.h"
#include "present/doctor_json.h"

namespace drumlin::cli {
namespace {

GridCell verdict_on(const app::Examined& check) {
  if (has_error(check.problems)) return {"failed", Tone::bad};
  return check.problems.empty() ? GridCell{"ok", Tone::good} : GridCell{"warning", Tone::caution};
}

struct Doctor {
  std::vector<std::string> tables;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("TABLE", tables, "Tables to write, besides the models' and the feeds'")
        ->take_all();
  }

  Exit run(Context& context) const {
    if (context.server) context.session();  // Which refuses it.
    const std::vector<app::Examined> checks = app::examine(context.options, tables);
    std::vector<std::vector<GridCell>> rows;
    std::vector<Diagnostic> problems;
    for (const app::Examined& check : checks) {
      rows.push_back({verdict_on(check), {check.subject, Tone::strong}, {check.detail}});
      for (Diagnostic problem : check.problems) {
        problem.message.insert(0, check.subject + ": ");
        problems.push_back(std::move(problem));
      }
    }
    print(context.json() ? present::to_json(checks) + "\n" : grid(rows, ""));
    context.report(problems);
    return has_error(problems) ? Exit::failed : Exit::done;
  }
};

struct Completion {
  std::string shell;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("SHELL", shell, "The shell that will read it")
        ->required()
        ->option_text("bash|zsh|fish")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  }

  Exit run(Context& /*context*/) const {
    print(completion_script(shell));
    return Exit::done;
  }
};

}  // namespace

void add_setup_commands(Commands& commands) {
  commands.add<Doctor>({"doctor",
                        "Check connections and privileges, and change nothing",
                        {"doctor", "doctor --env prod", "doctor raw.customers --env prod"}});
  commands.add<Completion>({"completion",
                            "Print the script with which a shell completes these commands",
                            {"completion bash > ~/.local/share/bash-completion/completions/drumlin",
                             "completion zsh > ~/.zfunc/_drumlin",
                             "completion fish > ~/.config/fish/completions/drumlin.fish"}});
}

}  // namespace drumlin::cli

// Commands for alerts.
#include <algorithm>

#include "app/monitor/alerting.h"
#include "cli/commands.h"

namespace drumlin::cli {
namespace {

struct Alerts {
  CLI::App* command = nullptr;
  int64_t limit = 20;
  std::optional<std::string> receiver;

  void declare(CLI::App& alerts, Context& /*context*/) {
    command = alerts.require_subcommand(1);
    const auto action = [&](const char* name, const char* summary) {
      return command->add_subcommand(name, summary)->group("ACTIONS");
    };
    action("list", "What fires, what has ended, and who has been told")
        ->add_option("--limit", limit, "How many that have ended (default: 20)")
        ->check(CLI::NonNegativeNumber)
        ->option_text("N");
    action("test", "Send a test alert")
        ->add_option("RECEIVER", receiver, "Its name (default: all of the environment's)");
    action("send", "Raise what there is to raise, and try now to deliver all that waits");
  }

  Exit run(Context& context) const {
    app::Session& session = context.session();
    if (command->got_subcommand("test")) {
      const std::vector<app::ReceiverTest> tests = app::test_receivers(session, receiver);
      context.show(tests);
      const auto passed = [](const app::ReceiverTest& test) { return test.problem.empty(); };
      return std::ranges::all_of(tests, passed) ? Exit::done : Exit::failed;
    }
    const bool sends = command->got_subcommand("send");
    const auto warnings = sends ? app::send_alerts(session) : std::vector<Diagnostic>();
    context.show(app::list_alerts(session, sends ? 0 : limit));
    context.report(warnings);
    return warnings.empty() ? Exit::done : Exit::failed;
  }
};

}  // namespace

void add_alert_commands(Commands& commands) {
  commands.add<Alerts>({"alerts",
                        "List alerts, deliver those that wait, and test their receivers",
                        {"alerts list --env prod", "alerts test slack", "alerts send"}});
}

}  // namespace drumlin::cli

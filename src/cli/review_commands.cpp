// Commands for the life of a plan.
#include <fmt/format.h>

#include "app/review.h"
#include "cli/remote.h"
#include "driver/url.h"

namespace drumlin::cli {
namespace {

struct OnePlan {
  std::string id;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("PLAN_ID", id, "A plan's id, or enough of its start")->required();
  }
};

struct Decision {
  OnePlan plan;
  std::string comment;

  void declare(CLI::App& command, Context& context) {
    plan.declare(command, context);
    command.add_option("--comment", comment, "Why, for the ledger")->option_text("TEXT");
  }
};

struct Show : OnePlan {
  Exit run(Context& context) const {
    if (context.server) return run_remotely(context, {"GET", plan_path(id)});
    context.show(app::PlanReport{{context.session().store().find(id)}});
    return Exit::done;
  }
};

struct Approve : Decision {
  Exit run(Context& context) const {
    if (context.server)
      return run_remotely(context, {"POST", plan_path(plan.id, "approve"), comment});
    context.show(context.session().reconciler().approve(plan.id, comment));
    return Exit::done;
  }
};

struct Reject : Decision {
  Exit run(Context& context) const {
    if (context.server)
      return run_remotely(context, {"POST", plan_path(plan.id, "reject"), comment});
    context.show(context.session().reconciler().reject(plan.id, comment));
    return Exit::done;
  }
};

struct Apply : OnePlan {
  Exit run(Context& context) const {
    if (context.server) return run_remotely(context, {"POST", plan_path(id, "apply")});
    const app::ApplyReport report = app::apply(context.session(), id);
    context.show(report);
    if (!report.outcome.failed.empty()) return Exit::failed;
    return report.outcome.ready() ? Exit::done : Exit::waiting;
  }
};

struct Rollback {
  Decision decision;
  bool dry_run = false;

  void declare(CLI::App& command, Context& context) {
    decision.declare(command, context);
    command.add_flag("--dry-run", dry_run, "Print the SQL, and stop there");
  }

  Exit run(Context& context) const {
    if (context.server)
      return run_remotely(
          context, {"POST", plan_path(decision.plan.id, "rollback"), decision.comment, dry_run});
    context.show(app::roll_back(context.session(), decision.plan.id, dry_run, decision.comment));
    return Exit::done;
  }
};

struct Retire : OnePlan {
  Exit run(Context& context) const {
    if (context.server) return run_remotely(context, {"POST", plan_path(id, "retire")});
    context.show(app::PlanReport{context.session().reconciler().retire(id).plans});
    return Exit::done;
  }
};

struct Status {
  void declare(CLI::App& /*command*/, Context& /*context*/) {}

  Exit run(Context& context) const {
    if (context.server) return run_remotely(context, {"GET", "/status"});
    context.show(app::status(context.session()));
    return Exit::done;
  }
};

struct History {
  std::optional<std::string> table;
  int64_t limit = 100;
  bool sql = false;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("TABLE", table, "Only this table's entries");
    command.add_option("--limit", limit, "How many of the latest entries (default: 100)")
        ->option_text("N")
        ->check(CLI::PositiveNumber);
    command.add_flag("--sql", sql, "With the statements that ran, and their checks");
  }

  Exit run(Context& context) const {
    if (context.server) {
      const std::string only = table ? "&table=" + driver::percent_encode(*table) : "";
      return run_remotely(context,
                          {"GET", fmt::format("/history?limit={}&sql={}{}", limit, sql, only)});
    }
    context.show(Ledger{app::history(context.session(), table, limit), sql});
    return Exit::done;
  }
};

}  // namespace

void add_review_commands(Commands& commands) {
  commands.add<Status>({"status",
                        "Show the plans that wait, and the figures so far",
                        {"status", "status --env prod"}});
  commands.add<Show>({"show", "Show one plan whole", {"show 3f9a1c"}});
  commands.add<Approve>({"approve",
                         "Approve a plan's exact statements",
                         {"approve 3f9a1c --comment 'agreed with finance'"}});
  commands.add<Reject>({"reject", "Turn a plan down for good", {"reject 3f9a1c"}});
  commands.add<Apply>(
      {"apply", "Rehearse and apply a plan that is allowed or approved", {"apply 3f9a1c"}});
  commands.add<Rollback>({"rollback",
                          "Undo a plan, and set aside the values written since",
                          {"rollback 3f9a1c --dry-run", "rollback 3f9a1c"}});
  commands.add<Retire>(
      {"retire", "Propose to drop the old columns that a plan kept", {"retire 3f9a1c"}});
  commands.add<History>(
      {"history", "Show what happened", {"history", "history raw.customers --sql"}});
}

}  // namespace drumlin::cli

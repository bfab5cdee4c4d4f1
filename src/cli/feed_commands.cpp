// Commands that load records.
#include "app/feed/ingest.h"
#include "cli/commands.h"
#include "cli/format_options.h"
#include "schema/feed_settings.h"

namespace drumlin::cli {
namespace {

struct Ingest {
  FeedSettings settings;
  app::IngestRequest request;
  bool fail_on_parked = false;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("FILE", request.files, "Files of records; - is standard input")
        ->required()
        ->take_all();
    command.add_option("--table", settings.table, "The table to load; it is made if it is missing")
        ->required()
        ->option_text("TABLE");
    command.add_option("--key", settings.key, "Keep one current row per value of these fields")
        ->option_text("FIELD,...")
        ->delimiter(',')
        ->take_all()
        ->allow_extra_args(false);
    add_format_options(command, settings);
    command.add_flag("--fail-on-parked", fail_on_parked, "Exit with 3 if a value waits in _extra");
    command.add_flag("--again", request.again, "Load files even if they were loaded before");
    command.add_flag("--adopt", request.adopt, "Take over a table that another state has fed");
  }

  Exit run(Context& context) const {
    const app::IngestResult result = app::ingest(context.session(), settings, request);
    context.show(result);
    context.report(result.warnings);
    context.report(result.first_dead_letters);
    if (result.dead_letters > 0) return Exit::dead_letters;
    return fail_on_parked && result.values_parked > 0 ? Exit::waiting : Exit::done;
  }
};

struct DeadLetters {
  std::string action;
  std::optional<std::string> table;
  int64_t limit = 100;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("ACTION", action, "What to do with them")->check(CLI::IsMember({"list"}));
    command.add_option("--table", table, "Only this table's")->option_text("TABLE");
    command.add_option("--limit", limit, "How many of the latest (default: 100)")
        ->option_text("N")
        ->check(CLI::PositiveNumber);
  }

  Exit run(Context& context) const {
    app::Session& session = context.session();
    const auto name = table.transform([&](const auto& text) { return session.table_named(text); });
    context.show(state::dead_letters(session.store(), name, limit));
    return Exit::done;
  }
};

}  // namespace

void add_feed_commands(Commands& commands) {
  commands.add<Ingest>({"ingest",
                        "Load records into a table, and evolve the table to hold them",
                        {"ingest customers.jsonl --table raw.customers --key customer_id",
                         "ingest - --table raw.events < events.jsonl"}});
  commands.add<DeadLetters>({"dead-letters",
                             "Show the records that could not be stored",
                             {"dead-letters list --table raw.customers"}});
}

}  // namespace drumlin::cli

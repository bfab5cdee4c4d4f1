// Commands that load records.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "app/feed/feeds.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/feed_text.h"
#include "cli/format_options.h"
#include "cli/progress_bar.h"
#include "present/feed_json.h"
#include "project/feed_section.h"

namespace drumlin::cli {
namespace {

Exit finish(Context& context, const app::IngestResult& result, bool output_is_taken = false) {
  if (output_is_taken) {
    print_error(to_text(result));
  } else {
    context.show(result);
  }
  context.report(result.warnings);
  context.report(result.first_dead_letters);
  return result.dead_letters > 0 ? Exit::dead_letters : Exit::done;
}

struct Ingest {
  FeedSettings settings;
  std::optional<std::string> feed;
  std::optional<std::string> mode;
  app::IngestRequest request;
  bool fail_on_parked = false;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("FILE", request.files, "Files of records; - is standard input")->take_all();
    CLI::Option* named =
        command.add_option("--feed", feed, "Run a feed of drumlin.toml, or load files as it would")
            ->option_text("NAME");
    const std::vector<CLI::Option*> others = command.get_options();
    command.add_option("--table", settings.table, "The table to load; it is made if it is missing")
        ->option_text("TABLE");
    command.add_option("--key", settings.key, "Keep one current row per value of these fields")
        ->option_text("FIELD,...")
        ->delimiter(',')
        ->take_all()
        ->allow_extra_args(false);
    command.add_option("--mode", mode, "Which rows are kept (default: current with a key)")
        ->option_text("append|current|history")
        ->check(CLI::IsMember(project::mode_names()));
    add_format_options(command, settings);
    command.add_flag("--unfold", settings.shape.unfold, "Keep a view of nested and parked values");
    command
        .add_option("--max-columns", settings.shape.max_columns, "Park new fields past N columns")
        ->option_text("N")
        ->check(CLI::Range(size_t{1}, FeedShape::most_columns));
    for (CLI::Option* option : command.get_options()) {
      if (!std::ranges::contains(others, option)) option->excludes(named);
    }

    command.add_flag("--until-idle", request.until_idle, "Stop at the end of what is there now");
    command.add_flag("--fail-on-parked", fail_on_parked, "Exit with 3 if a value waits in _extra");
    command.add_flag("--again", request.again, "Load files or topics even if they were loaded");
    command.add_flag("--adopt", request.adopt, "Take over a table that another state has fed");
    command.add_flag("--skip-lost", request.skip_lost,
                     "Go on past messages that Kafka has deleted");
  }

  Exit run(Context& context) {
    if (!feed && (request.files.empty() || settings.table.empty())) {
      throw Error("usage.bad-arguments",
                  fmt::format("{} is required", request.files.empty() ? "FILE" : "--table"),
                  "give files and --table, or --feed NAME");
    }
    settings.mode = mode.transform(project::mode_named);
    app::Session& session = context.session();
    ProgressBar bar;
    bool gave_checkpoints = false;
    request.on_progress = [&](const app::IngestProgress& progress) { bar.show(progress); };
    request.on_setback = [&](const Diagnostic& setback) {
      bar.clear();
      print_error(render(setback));
    };
    // A tap's runner keeps the last line of standard output as the tap's state.
    request.on_checkpoint = [&](const std::string& line) {
      bar.clear();
      if (!context.json()) print_data(line + "\n");
      gave_checkpoints = !context.json();
    };
    app::IngestResult result =
        feed ? app::run_feed(session, *feed, request) : app::ingest(session, settings, request);
    bar.clear();
    // They were told as they came.
    if (request.files.empty() && !request.until_idle && !context.json()) result.warnings.clear();

    const Exit exit = finish(context, result, gave_checkpoints);
    const bool waits =
        (result.paused && request.until_idle) || (fail_on_parked && result.values_parked > 0);
    return exit == Exit::done && waits ? Exit::waiting : exit;
  }
};

struct Feed {
  std::string action = "list";
  std::optional<std::string> name;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("ACTION", action, "What to do")
        ->option_text("list|pause|resume")
        ->check(CLI::IsMember({"list", "pause", "resume"}));
    command.add_option("NAME", name, "The feed");
  }

  Exit run(Context& context) const {
    app::Session& session = context.session();
    if (action != "list" && !name)
      throw Error("usage.bad-arguments", fmt::format("name the feed to {}", action));
    std::vector<app::FeedStatus> feeds;
    if (action != "list") {
      feeds = {app::set_paused(session, *name, action == "pause")};
    } else {
      feeds = app::list_feeds(session);
      if (name) project::feed_named(session.config(), *name);
      std::erase_if(feeds, [&](const app::FeedStatus& each) { return name && each.name != name; });
    }
    print(context.json() ? present::to_json(feeds) + "\n" : to_text(feeds));
    return Exit::done;
  }
};

struct DeadLetters {
  std::string action = "list";
  app::LetterChoice choice;
  int64_t limit = 100;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("ACTION", action, "What to do")
        ->option_text("list|replay|discard")
        ->check(CLI::IsMember({"list", "replay", "discard"}));
    command.add_option("--table", choice.table, "Only this table's")->option_text("TABLE");
    command.add_option("--feed", choice.feed, "Only this feed's")->option_text("NAME");
    command.add_option("--limit", limit, "How many of the latest to list (default: 100)")
        ->option_text("N")
        ->check(CLI::PositiveNumber);
    CLI::Option* key =
        command.add_option("--key", choice.key, "Replay letters that name no key by this one")
            ->option_text("FIELD,...")
            ->delimiter(',')
            ->take_all()
            ->allow_extra_args(false);
    command.add_flag("--append", choice.append, "Or append them")->excludes(key);
  }

  Exit run(Context& context) const {
    app::Session& session = context.session();
    if (action == "replay") return finish(context, app::replay_dead_letters(session, choice));
    if (action == "list") {
      context.show(app::list_dead_letters(session, choice, limit));
      return Exit::done;
    }
    if (!choice.table && !choice.feed)
      throw Error("usage.bad-arguments", "say whose letters to discard, with --table or --feed");
    const present::Discarded gone{app::discard_dead_letters(session, choice)};
    print(context.json() ? present::to_json(gone) + "\n"
                         : fmt::format("Discarded {}.\n", counted(gone.letters, "dead letter")));
    return Exit::done;
  }
};

}  // namespace

void add_feed_commands(Commands& commands) {
  commands.add<Ingest>(
      {"ingest",
       "Load records into a table, and evolve the table to hold them",
       {"ingest customers.jsonl --table raw.customers --key customer_id",
        "ingest - --table raw.events < events.jsonl", "ingest --feed crm --until-idle"}});
  commands.add<Feed>({"feed",
                      "List, pause or resume the feeds of drumlin.toml",
                      {"feed list", "feed pause crm", "feed resume crm"}});
  commands.add<DeadLetters>(
      {"dead-letters",
       "Show, replay or discard the records that could not be stored",
       {"dead-letters list --table raw.customers", "dead-letters replay --feed crm",
        "dead-letters discard --feed crm"}});
}

}  // namespace drumlin::cli

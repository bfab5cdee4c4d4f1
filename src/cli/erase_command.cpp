// The command that serves a privacy request.
#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "present/erase_json.h"

namespace drumlin::cli {
namespace {

std::string text_of(const app::Erasure& erasure) {
  std::vector<std::vector<GridCell>> rows;
  for (const app::ErasedRows& each : erasure.tables)
    rows.push_back({{counted(each.rows, "row")}, {to_string(each.table)}});
  if (erasure.dead_letters > 0) rows.push_back({{counted(erasure.dead_letters, "dead letter")}});
  if (erasure.samples > 0) rows.push_back({{counted(erasure.samples, "sample")}});
  std::string text =
      fmt::format("{}\n{}\n{}\n", toned(Tone::strong, erasure.dry_run ? "Would erase" : "Erased"),
                  grid(rows), toned(Tone::strong, "Not reached"));
  for (const std::string& line : erasure.not_reached)
    text += fmt::format("  {}\n", printable(line));
  return erasure.dry_run ? text : text + "\nFeeds now leave this key's records out.\n";
}

std::string text_of(const app::Readmission& readmission) {
  return readmission.was_erased ? "Feeds load this key's records again.\n"
                                : "This key has not been erased.\n";
}

struct Erase {
  app::EraseRequest request;
  bool readmit = false;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("--table", request.table, "The table")->required()->option_text("TABLE");
    command.add_option("--key", request.key, "VALUE or COLUMN=VALUE, once for each key column")
        ->required()
        ->allow_extra_args(false)
        ->option_text("KEY");
    CLI::Option* dry_run = command.add_flag("--dry-run", request.dry_run, "Only count");
    command.add_flag("--readmit", readmit, "Let feeds load an erased key again")->excludes(dry_run);
  }

  Exit run(Context& context) const {
    const auto show = [&](const auto& result) {
      print(context.json() ? present::to_json(result) + "\n" : text_of(result));
    };
    readmit ? show(app::readmit(context.session(), request))
            : show(app::erase(context.session(), request));
    return Exit::done;
  }
};

}  // namespace

void add_erase_command(Commands& commands) {
  commands.add<Erase>({"erase",
                       "Remove one key's rows and all that is kept of them, for good",
                       {"erase --table raw.customers --key 42 --dry-run",
                        "erase --table raw.events --key email=ada@example.com"}});
}

}  // namespace drumlin::cli

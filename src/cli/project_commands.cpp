// Commands that read SQL and schemas, and change no table.
#include "app/inspect/analyze.h"
#include "app/inspect/lineage.h"
#include "app/inspect/snapshot.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "project/starter.h"

namespace drumlin::cli {
namespace {

struct Init {
  std::optional<std::filesystem::path> folder;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("DIR", folder, "Where to write it (default: here)")->option_text(" ");
  }

  Exit run(Context& context) const {
    context.show(WrittenFiles{
        project::write_starter(folder.value_or(context.options.project.value_or("."))),
        "try `drumlin run`, and `drumlin ingest data/customers.jsonl --table raw.customers`"});
    return Exit::done;
  }
};

struct Analyze {
  std::vector<std::string> files;
  bool syntax_only = false;

  void declare(CLI::App& command, Context& context) {
    command.add_option("FILE", files, "SQL files; - is standard input")->required()->take_all();
    command.add_flag("--syntax-only", syntax_only, "Only check that the files parse");
    add_offline_options(command, context);
  }

  Exit run(Context& context) const {
    if (syntax_only) {
      const app::SyntaxReport report = app::check_syntax(context.session().dialect(), files);
      context.show(report);
      context.report(report.diagnostics);
      return report.diagnostics.empty() ? Exit::done : Exit::failed;
    }
    const Statements result{context.session().dialect(), app::analyze(context.session(), files)};
    context.show(result);
    bool failed = false;
    for (const sql::StatementAnalysis& statement : result.statements) {
      context.report(statement.diagnostics);
      failed = failed || has_error(statement.diagnostics);
    }
    return failed ? Exit::failed : Exit::done;
  }
};

struct Impact {
  std::string column;

  void declare(CLI::App& command, Context& context) {
    command.add_option("TABLE.COLUMN", column, "The column that might change")->required();
    add_offline_options(command, context);
    add_dbt_option(command, context);
  }

  Exit run(Context& context) const {
    const app::ImpactReport report = app::impact(context.session(), column);
    context.show(report);
    context.report(report.diagnostics);
    return Exit::done;
  }
};

struct Snapshot {
  std::vector<std::string> schemas;
  std::optional<std::filesystem::path> out;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("SCHEMA", schemas, "Schemas to save (default: all)")->take_all();
    command.add_option("--out", out, "Write here, not to standard output")->option_text("FILE");
  }

  Exit run(Context& context) const {
    const app::Snapshot snapshot = app::snapshot(context.session(), schemas);
    if (out) {
      write_file(*out, snapshot.ddl);
      context.show(WrittenFiles{{*out}});
    } else if (context.json()) {
      print(to_json(snapshot) + "\n");
    } else {
      print_data(snapshot.ddl);
    }
    return Exit::done;
  }
};

struct Query {
  std::string select;
  size_t limit = 100;

  void declare(CLI::App& command, Context& /*context*/) {
    command.add_option("SELECT", select, "In the warehouse's dialect")->required();
    command.add_option("--limit", limit, "The most rows to show (default: 100)")
        ->option_text("N")
        ->check(CLI::Range(1, 1'000'000));
  }

  Exit run(Context& context) const {
    context.show(app::query(context.session(), select, limit));
    return Exit::done;
  }
};

}  // namespace

void add_project_commands(Commands& commands) {
  commands.add<Init>({"init", "Write a small working project", {"init", "init my-project"}});
  commands.add<Analyze>({"analyze",
                         "Show the columns, types and lineage of SQL files",
                         {"analyze report.sql --dialect snowflake --schema schema.sql",
                          "analyze --syntax-only --dialect postgres models/*.sql"}});
  commands.add<Impact>(
      {"impact",
       "List the models and views that a column's change would break",
       {"impact raw.customers.email", "impact raw.customers.email --dbt target/manifest.json"}});
  commands.add<Query>(
      {"query", "Show the first rows of a SELECT", {"query 'SELECT * FROM raw.customers'"}});
  commands.add<Snapshot>({"snapshot",
                          "Save live schemas as DDL, to work offline with --schema",
                          {"snapshot > schema.sql", "snapshot raw analytics --out schema.sql"}});
}

}  // namespace drumlin::cli

#include "app/inspect/analyze.h"

#include <algorithm>

#include "app/model/known_tables.h"
#include "base/file.h"

namespace drumlin::app {
namespace {

sql::Script parse_file(const Dialect& dialect, const std::string& file) {
  return sql::Script::parse(dialect, file,
                            read_file(file == "-" ? "/dev/stdin" : file, sql::max_script_bytes));
}

void apply_tags(const sql::Script& script, const sql::Catalog& catalog,
                sql::StatementAnalysis& last) {
  try {
    if (const auto target = sql::read_tags(script).target) last.target = catalog.qualify(*target);
  } catch (const Error& error) {
    // The SQL itself is sound, and only `plan` and `run` act on tags.
    last.diagnostics.push_back(error.diagnostic());
    last.diagnostics.back().severity = Severity::warning;
  }
}

}  // namespace

std::vector<sql::StatementAnalysis> analyze(Session& session, std::span<const std::string> files) {
  sql::Catalog schema(session.dialect(),
                      session.offline() ? sql::Coverage::complete : sql::Coverage::partial);
  load_schema_files(session.options().schemas, schema);

  std::vector<sql::StatementAnalysis> statements;
  for (const std::string& file : files) {
    const sql::Script script = parse_file(session.dialect(), file);
    sql::Catalog catalog = schema.overlay();
    sql::Analysis analysis = sql::analyze(script, catalog);
    if (!analysis.statements.empty() && script.diagnostics().empty()) {
      apply_tags(script, catalog, analysis.statements.back());
    }
    std::ranges::move(analysis.statements, std::back_inserter(statements));
  }
  return statements;
}

SyntaxReport check_syntax(const Dialect& dialect, std::span<const std::string> files) {
  SyntaxReport report{.files = std::ssize(files)};
  for (const std::string& file : files) {
    const sql::Script script = parse_file(dialect, file);
    report.statements += std::ssize(script.statements());
    report.diagnostics.append_range(script.diagnostics());
  }
  return report;
}

}  // namespace drumlin::app

// The doctor's checks of the warehouse and the state.
#include <fmt/format.h>
#include <unistd.h>

#include "app/doctor/checks.h"
#include "app/feed/feed_tables.h"
#include "app/model/models.h"
#include "base/text.h"
#include "state/format.h"
#include "warehouse/duckdb/connection.h"
#include "warehouse/privileges/privileges.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

// The URL that the session would open. Asking the session would make the project's own folder.
std::string url_in_force(const Session& session, const std::optional<std::string>& option,
                         const std::string& configured, const std::string& usual) {
  if (option) return *option;
  return project::resolve_url(configured.empty() ? usual : configured, session.config().root);
}

TablesUsed tables_of(Session& session, std::span<const std::string> named) {
  std::vector<std::string> typed(std::from_range, named);
  for (const auto& [name, feed] : session.config().feeds) {
    if (!feed->table.empty()) typed.push_back(feed->table);
    for (const auto& [stream, table] : feed->tables) typed.push_back(table);
  }
  for (const project::Watch& watch : session.config().watches) typed.push_back(watch.table);

  TablesUsed used;
  for (const std::string& text : typed) used.writes.insert(table_with_placeholders(session, text));
  for (const sql::Model& model : read_models(session, {}).models) {
    for (const TableName& table : model.tables.writes) used.writes.insert(session.qualify(table));
    for (const TableName& table : model.tables.reads) used.reads.insert(session.qualify(table));
  }
  std::erase_if(used.reads, [&](const TableName& table) { return used.writes.contains(table); });
  return used;
}

void examine_privileges(Warehouse& warehouse, const TablesUsed& used, Examined& found) {
  const std::optional<std::vector<Lack>> lacks = missing_privileges(warehouse, used);
  if (!lacks) {
    found.problems.push_back({.code = "doctor.unchecked",
                              .message = "the user can log in, but its privileges are not checked",
                              .next_step = "compare them with the warehouse's page in the manual",
                              .severity = Severity::warning});
    return;
  }
  for (const Lack& lack : *lacks)
    found.problems.push_back(lacks_privilege(lack.problem, lack.grant));
}

void examine_sources(Warehouse& warehouse, const TablesUsed& used, Examined& found) {
  const std::vector<TableName> sources(std::from_range, used.reads);
  const std::vector<std::optional<Table>> live = warehouse.describe(sources);
  for (size_t at = 0; at < sources.size(); ++at) {
    if (live[at]) continue;
    found.problems.push_back(not_there_yet(
        fmt::format("a model reads {}, which does not exist or is hidden from the user",
                    to_string(sources[at])),
        "load it, or check its name and the environment's `schemas`"));
  }
}

}  // namespace

// The engines keep their logs beside the file, so its folder must take new files too.
bool examine_database_file(const fs::path& file, Examined& found) {
  const auto is_there = [](const fs::path& path) { return access(path.c_str(), F_OK) == 0; };
  fs::path folder = fs::absolute(file).parent_path();
  while (!is_there(folder)) folder = folder.parent_path();
  // With the dot, a file in the folder's place fails too.
  if (access((folder / ".").c_str(), W_OK | X_OK) != 0) {
    found.problems.push_back(
        lacks_privilege(fmt::format("this user cannot make files in {}", folder.string()),
                        "run Drumlin as its owner, or name another place"));
  } else if (!is_there(file)) {
    found.detail += ", which will be made on first use";
  } else if (access(file.c_str(), R_OK | W_OK) != 0) {
    found.problems.push_back(
        lacks_privilege(fmt::format("this user cannot read and write {}", file.string()),
                        "run Drumlin as its owner"));
  }
  return found.problems.empty() && is_there(file);
}

void examine_warehouse(const Session& project, std::span<const std::string> tables,
                       Examined& found) {
  SessionOptions options = project.options();
  options.warehouse = url_in_force(project, options.warehouse, project.environment().warehouse,
                                   "duckdb:.drumlin/warehouse.duckdb");
  found.detail = without_secrets(*options.warehouse);
  Session session(options);
  Warehouse& warehouse = session.warehouse();
  // To connect would be to make the file.
  if (warehouse.dialect().engine() == Engine::duckdb &&
      !examine_database_file(duckdb_path(*options.warehouse), found)) {
    return;
  }
  warehouse.query("SELECT 1");
  const TablesUsed used = tables_of(session, tables);
  found.detail += fmt::format(": {} to write, {} to read",
                              counted(std::ssize(used.writes), "table"), used.reads.size());
  examine_privileges(warehouse, used, found);
  if (!has_error(found.problems)) examine_sources(warehouse, used, found);
}

void examine_state(const Session& session, Examined& found) {
  const std::string url = url_in_force(session, session.options().state,
                                       session.environment().state, ".drumlin/state.db");
  found.detail = without_secrets(url);
  const std::optional<std::string> file = state::file_of(url);
  if (file && !examine_database_file(*file, found)) return;

  const state::Inspection inspection = state::inspect(url);
  for (const std::string& grant : inspection.grants)
    found.problems.push_back(lacks_privilege("the user cannot keep the state there", grant));
  if (!inspection.format) return;
  found.detail += fmt::format(": format {}", *inspection.format);
  if (*inspection.format < state::current_format())
    found.detail += fmt::format(", which becomes {} on first use", state::current_format());
}

}  // namespace drumlin::app

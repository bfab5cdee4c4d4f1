#include "state/format.h"

#include <fmt/format.h>

#include <filesystem>

#include "driver/sqlite.h"
#include "state/connection.h"

namespace drumlin::state {
namespace {

constexpr std::string_view core_version = "SELECT version FROM drumlin_format WHERE part = 'core'";

// Parts are made when they are first used, and only a table's owner can upgrade it.
constexpr std::string_view lacking_grants = R"(
SELECT format('CREATE SCHEMA AUTHORIZATION %I', current_user) WHERE current_schema() IS NULL
UNION ALL
SELECT format('GRANT CREATE ON SCHEMA %I TO %I', current_schema(), current_user)
WHERE NOT has_schema_privilege(current_schema(), 'CREATE')
UNION ALL
SELECT DISTINCT format('GRANT %I TO %I', pg_get_userbyid(relowner), current_user) FROM pg_class
WHERE relname IN ('drumlin_format', 'drumlin_plans') AND pg_table_is_visible(oid)
  AND NOT pg_has_role(relowner, 'USAGE'))";

std::optional<size_t> known_format(const std::vector<Values>& rows) {
  if (rows.empty()) return std::nullopt;
  const size_t found = std::stoul(*rows[0][0]);
  if (found > current_format()) throw newer_format("core", found, current_format());
  return found;
}

Inspection inspect_file(const std::string& path) {
  std::error_code missing;
  if (!std::filesystem::exists(path, missing)) return {};
  driver::Sqlite database(path);
  if (database.run("SELECT 1 FROM sqlite_master WHERE name = 'drumlin_format'").empty()) return {};
  return {known_format(database.run(core_version))};
}

}  // namespace

Error newer_format(std::string_view part, size_t found, size_t known) {
  return {"state.newer-format",
          fmt::format("the state's '{}' part has format {}, and this release reads up to {}", part,
                      found, known),
          "upgrade Drumlin"};
}

Inspection inspect(std::string_view url) {
  if (const auto file = file_of(url)) return inspect_file(*file);
  const std::unique_ptr<Connection> server = connect(url);
  if (server->run("SHOW transaction_read_only", {}).at(0).at(0) == "on") {
    throw Error("state.unavailable", "the state's server or user is read-only",
                "name the primary server, and a user that may write");
  }
  Inspection found;
  for (const Values& row : server->run(lacking_grants, {})) found.grants.push_back(*row[0]);
  if (found.grants.empty() && server->has_table("drumlin_format")) {
    found.format = known_format(server->run(core_version, {}));
  }
  return found;
}

}  // namespace drumlin::state

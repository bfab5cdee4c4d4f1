#include <fmt/format.h>

#include <array>

#include "warehouse/privileges/privileges.h"

namespace drumlin {
namespace {

// On the whole database, since Drumlin makes tables of its own beside a target.
constexpr std::array rights_to_write{"SELECT",       "INSERT",     "ALTER",
                                     "CREATE TABLE", "DROP TABLE", "TRUNCATE"};

// A server that does not ask for these counts them as granted.
constexpr std::array server_rights{"SELECT ON system.mutations", "SELECT ON system.processes",
                                   "TABLE ENGINE ON MergeTree",
                                   "TABLE ENGINE ON ReplacingMergeTree", "TABLE ENGINE ON Join"};

}  // namespace

std::vector<Lack> missing_on_clickhouse(Warehouse& warehouse, const TablesUsed& tables) {
  const Dialect& dialect = warehouse.dialect();
  const auto answer = [&](const std::string& question) {
    return warehouse.query(question).at(0).at(0).value_or("");
  };
  const std::string user = answer("SELECT currentUser()");
  std::vector<Lack> lacks;
  const auto need = [&](const std::string& right) {
    if (answer("CHECK GRANT " + right) == "1") return true;
    lacks.push_back({fmt::format("{} lacks {}", user, right),
                     fmt::format("GRANT {} TO {}", right, dialect.quote(user))});
    return false;
  };

  for (const char* right : server_rights) need(right);
  std::set<std::string> databases;
  for (const TableName& table : tables.writes) databases.insert(table.schema);
  for (const std::string& database : databases) {
    const std::string all = dialect.quote(database) + ".*";
    bool sees_it = false;
    for (const char* right : rights_to_write) sees_it |= need(fmt::format("{} ON {}", right, all));
    if (sees_it && answer("EXISTS DATABASE " + dialect.quote(database)) == "0")
      need("CREATE DATABASE ON " + all);
  }
  for (const TableName& table : tables.reads) {
    if (!databases.contains(table.schema)) need("SELECT ON " + dialect.quote(table));
  }
  return lacks;
}

}  // namespace drumlin

#include <fmt/format.h>

#include "warehouse/privileges/privileges.h"

namespace drumlin {
namespace {

constexpr std::string_view session_rights = R"(
SELECT current_user, current_database(), has_database_privilege(current_database(), 'TEMPORARY'),
  has_database_privilege(current_database(), 'CREATE'),
  pg_is_in_recovery() OR current_setting('default_transaction_read_only') = 'on')";

// A right to what does not exist is NULL.
constexpr std::string_view table_rights = R"(
SELECT has_schema_privilege(n.oid, 'USAGE'), has_schema_privilege(n.oid, 'CREATE'),
  has_any_column_privilege(c.oid, 'SELECT'), pg_has_role(c.relowner, 'USAGE'),
  pg_get_userbyid(c.relowner)
FROM (SELECT) AS one
LEFT JOIN pg_namespace n ON n.nspname = {}
LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = {})";

struct PostgresRights {
  Cell uses_schema;
  Cell creates;
  Cell selects;
  Cell owns;
  Cell owner;
};

PostgresRights rights_to(Warehouse& warehouse, const TableName& table) {
  const Dialect& dialect = warehouse.dialect();
  const Row row = warehouse
                      .query(fmt::format(table_rights, dialect.literal(table.schema),
                                         dialect.literal(table.name)))
                      .at(0);
  return {row[0], row[1], row[2], row[3], row[4]};
}

}  // namespace

std::vector<Lack> missing_on_postgres(Warehouse& warehouse, const TablesUsed& tables) {
  const Dialect& dialect = warehouse.dialect();
  const Row session = warehouse.query(session_rights).at(0);
  const std::string user = dialect.quote(*session[0]);
  const std::string database = "DATABASE " + dialect.quote(*session[1]);
  std::vector<Lack> lacks;
  const auto need = [&](const Cell& held, const std::string& to_do, const std::string& right) {
    if (held != "false") return;
    lacks.push_back({fmt::format("{} may not {}", *session[0], to_do),
                     fmt::format("GRANT {} TO {}", right, user)});
  };
  const auto need_schema = [&](const TableName& table) {
    PostgresRights rights = rights_to(warehouse, table);
    need(rights.uses_schema, "use the schema " + table.schema,
         "USAGE ON SCHEMA " + dialect.quote(table.schema));
    return rights;
  };

  if (session[4] == "true") lacks.push_back({"the server or the user is read-only"});
  need(session[2], "make temporary tables", "TEMPORARY ON " + database);
  for (const TableName& table : tables.writes) {
    const PostgresRights rights = need_schema(table);
    if (!rights.uses_schema)
      need(session[3], "make the schema " + table.schema, "CREATE ON " + database);
    need(rights.creates, "make tables in " + table.schema,
         "CREATE ON SCHEMA " + dialect.quote(table.schema));
    need(rights.owns,
         fmt::format("alter {}, which {} owns", to_string(table), rights.owner.value_or("")),
         dialect.quote(rights.owner.value_or("")));
  }
  for (const TableName& table : tables.reads) {
    need(need_schema(table).selects, "read " + to_string(table),
         "SELECT ON " + dialect.quote(table));
  }
  return lacks;
}

}  // namespace drumlin

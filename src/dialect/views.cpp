#include "dialect/views.h"

#include <fmt/format.h>

namespace drumlin {

TableName unfolded_view(const TableName& table, const Dialect& dialect) {
  return sibling(table, dialect.suffixed(table.name, "__unfolded"));
}

std::string replace_view(const Dialect& dialect, const TableName& view, std::string_view query) {
  return fmt::format("CREATE OR REPLACE VIEW {}{} AS\n{}", dialect.quote(view),
                     dialect.engine() == Engine::snowflake ? " COPY GRANTS" : "", query);
}

std::string grants_of_view(const Dialect& dialect, const TableName& view) {
  if (dialect.engine() != Engine::postgres) return {};
  return fmt::format(
      R"(SELECT format('GRANT %s ON %s TO %s%s', privilege_type, {0},
  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END,
  CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass({0}) AND grantee <> relowner)",
      dialect.literal(dialect.quote(view)));
}

}  // namespace drumlin

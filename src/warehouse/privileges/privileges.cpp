#include "warehouse/privileges/privileges.h"

#include <utility>

namespace drumlin {
namespace {

std::vector<Lack> once_each(const std::vector<Lack>& all) {
  std::vector<Lack> distinct;
  std::set<std::string> grants;
  for (const Lack& lack : all) {
    if (grants.insert(lack.grant).second) distinct.push_back(lack);
  }
  return distinct;
}

}  // namespace

std::optional<std::vector<Lack>> missing_privileges(Warehouse& warehouse,
                                                    const TablesUsed& tables) {
  switch (warehouse.dialect().engine()) {
    case Engine::duckdb: return std::vector<Lack>();  // It has no users.
    case Engine::postgres: return once_each(missing_on_postgres(warehouse, tables));
    case Engine::clickhouse: return once_each(missing_on_clickhouse(warehouse, tables));
    case Engine::snowflake: return std::nullopt;
  }
  std::unreachable();
}

}  // namespace drumlin

#include "app/model/descriptions.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <string_view>

#include "base/interrupt.h"
#include "driver/statement.h"

namespace drumlin::app {

Descriptions describe_selects(Warehouse& warehouse, std::span<const sql::Model> models,
                              const sql::Catalog& catalog) {
  constexpr size_t most_connections = 4;
  constexpr size_t queries_worth_a_connection = 25;
  std::vector<std::string_view> selects;
  for (const sql::Model& model : models) {
    const auto exists = [&](const TableName& name) { return catalog.find(name) != nullptr; };
    if (model.tags.target && !model.script.statements().empty() &&
        std::ranges::all_of(model.tables.reads, exists)) {
      selects.push_back(model.script.text(model.script.statements().back().span));
    }
  }

  std::atomic<size_t> next = 0;
  const auto describe_on = [&](Warehouse& connection) {
    Descriptions found;
    for (size_t at = next++; at < selects.size() && !interrupted(); at = next++) {
      try {
        found.emplace(selects[at], connection.describe_query(selects[at]));
      } catch (const Error& error) {
        if (!driver::is_failure(error, driver::Failure::statement)) break;
      }
    }
    return found;
  };
  const size_t connections =
      std::min(most_connections, selects.size() / queries_worth_a_connection);
  std::vector<std::future<Descriptions>> others;
  while (others.size() + 1 < connections) {
    others.push_back(std::async(std::launch::async, [&, other = warehouse.connect_again()] {
      return describe_on(*other);
    }));
  }
  Descriptions all = describe_on(warehouse);
  for (std::future<Descriptions>& other : others) all.merge(other.get());
  return all;
}

}  // namespace drumlin::app

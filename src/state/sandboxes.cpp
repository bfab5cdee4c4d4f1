#include "state/sandboxes.h"

#include <array>

#include "state/documents.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr std::array<std::string_view, 1> sandbox_upgrades{
    R"(CREATE TABLE drumlin_sandboxes (
  environment TEXT NOT NULL, name TEXT NOT NULL, table_name TEXT NOT NULL, baseline TEXT NOT NULL,
  PRIMARY KEY (environment, name, table_name)))"};

}  // namespace

Sandboxes::Sandboxes(Store& store) : store_(store) { store.upgrade("sandboxes", sandbox_upgrades); }

void Sandboxes::add(const std::string& sandbox, const TableName& table,
                    const std::vector<std::string>& columns) {
  store_.connection().run("INSERT INTO drumlin_sandboxes VALUES ($1, $2, $3, $4)",
                          {store_.environment(), sandbox, encode(table), encode(columns)});
}

std::vector<std::string> Sandboxes::names() {
  std::vector<std::string> names;
  for (const Values& row : store_.connection().run(
           "SELECT DISTINCT name FROM drumlin_sandboxes WHERE environment = $1 ORDER BY name",
           {store_.environment()})) {
    names.push_back(*row[0]);
  }
  return names;
}

Sandboxes::Baselines Sandboxes::find(const std::string& sandbox) {
  Baselines baselines;
  for (const Values& row :
       store_.connection().run("SELECT table_name, baseline FROM drumlin_sandboxes WHERE "
                               "environment = $1 AND name = $2",
                               {store_.environment(), sandbox})) {
    baselines[decode<TableName>(*row[0])] = decode<std::vector<std::string>>(*row[1]);
  }
  return baselines;
}

void Sandboxes::remove(const std::string& sandbox) {
  store_.connection().run("DELETE FROM drumlin_sandboxes WHERE environment = $1 AND name = $2",
                          {store_.environment(), sandbox});
}

}  // namespace drumlin::state

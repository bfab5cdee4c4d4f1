#include "state/erasures.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "state/documents.h"
#include "state/environment.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto erasure_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_table_keys (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, fields TEXT NOT NULL,
      revision BIGINT NOT NULL, PRIMARY KEY (environment, table_name)))",
    R"(CREATE TABLE drumlin_erased_keys (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, fields TEXT NOT NULL,
      digest TEXT NOT NULL, PRIMARY KEY (environment, table_name, fields, digest)))",
});

constexpr std::string_view of_table = "WHERE environment = $1 AND table_name = $2";

using Fields = std::vector<std::string>;

}  // namespace

Erasures::Erasures(Store& store, const TableName& table) : store_(store), table_(to_string(table)) {
  store.upgrade("erasures", erasure_upgrades);
}

std::vector<Values> Erasures::run(std::string_view sql, Values parameters) {
  parameters.emplace(parameters.begin(), table_);
  return run_in(store_, sql, std::move(parameters));
}

Fields Erasures::key_fields() {
  const auto rows = run(fmt::format("SELECT fields FROM drumlin_table_keys {}", of_table));
  return rows.empty() ? Fields{} : decode<Fields>(*rows[0][0]);
}

void Erasures::set_key_fields(const Fields& fields) {
  if (fields == key_fields()) return;
  run("INSERT INTO drumlin_table_keys VALUES ($1, $2, $3, 0) "
      "ON CONFLICT (environment, table_name) DO UPDATE SET fields = $3",
      {encode(fields)});
}

int64_t Erasures::revision() {
  const auto rows = run(fmt::format("SELECT revision FROM drumlin_table_keys {}", of_table));
  return rows.empty() ? 0 : std::stoll(*rows[0][0]);
}

void Erasures::revise() {
  run("INSERT INTO drumlin_table_keys VALUES ($1, $2, '[]', 1) "
      "ON CONFLICT (environment, table_name) "
      "DO UPDATE SET revision = drumlin_table_keys.revision + 1");
}

std::vector<ErasedKey> Erasures::all() {
  std::vector<ErasedKey> keys;
  for (const Values& row :
       run(fmt::format("SELECT fields, digest FROM drumlin_erased_keys {}", of_table))) {
    keys.push_back({decode<Fields>(*row[0]), *row[1]});
  }
  return keys;
}

void Erasures::add(const ErasedKey& key) {
  store_.connection().transact([&] {
    run("INSERT INTO drumlin_erased_keys VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        {encode(key.fields), key.digest});
    revise();
  });
}

bool Erasures::remove(const ErasedKey& key) {
  const std::string statement = fmt::format(
      "DELETE FROM drumlin_erased_keys {} AND fields = $3 AND digest = $4 RETURNING 1", of_table);
  bool found = false;
  store_.connection().transact([&] {
    found = !run(statement, {encode(key.fields), key.digest}).empty();
    revise();
  });
  return found;
}

std::vector<std::string> letter_patterns(Store& store) {
  std::vector<std::string> patterns;
  for (const Values& row :
       store.connection().run("SELECT DISTINCT table_name FROM drumlin_dead_letters "
                              "WHERE environment = $1 AND table_name LIKE '%{%}%'",
                              {store.environment()})) {
    patterns.push_back(*row[0]);
  }
  return patterns;
}

void sift_samples(Store& store, const TableName& table,
                  const std::function<bool(const std::string&)>& goes) {
  Connection& connection = store.connection();
  for (const auto& [holder, name] : {std::pair{"drumlin_versions", "$2 IN (subject, table_name)"},
                                     {"drumlin_triggers", "table_name = $2"}}) {
    if (!connection.has_table(holder)) continue;
    const std::string those = fmt::format("WHERE environment = $1 AND {} AND sample", name);
    const Values parameters{store.environment(), to_string(table)};
    for (const Values& row : connection.run(
             fmt::format("SELECT DISTINCT sample FROM {} {} <> ''", holder, those), parameters)) {
      if (!goes(*row[0])) continue;
      connection.run(fmt::format("UPDATE {} SET sample = '' {} = $3", holder, those),
                     {parameters[0], parameters[1], row[0]});
    }
  }
}

}  // namespace drumlin::state

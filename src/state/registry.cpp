#include "state/registry.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/digest.h"
#include "state/environment.h"

namespace drumlin::contract {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Import, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FieldChange, kind, field, from, to)

}  // namespace drumlin::contract

namespace drumlin::state {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Reference, name, subject, version)

namespace {

using Json = nlohmann::json;

// Only ever append to this list.
constexpr auto registry_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_schemas (
      environment TEXT NOT NULL, id BIGINT NOT NULL, guid TEXT NOT NULL, format TEXT NOT NULL,
      body TEXT NOT NULL, refs TEXT NOT NULL, imports TEXT NOT NULL,
      PRIMARY KEY (environment, id), UNIQUE (environment, guid)))",
    R"(CREATE TABLE drumlin_subjects (
      environment TEXT NOT NULL, subject TEXT NOT NULL, latest BIGINT, level TEXT,
      PRIMARY KEY (environment, subject)))",
    R"(CREATE TABLE drumlin_versions (
      environment TEXT NOT NULL, subject TEXT NOT NULL, version BIGINT NOT NULL,
      schema_id BIGINT NOT NULL, recorded_at TEXT NOT NULL, author TEXT NOT NULL,
      source TEXT NOT NULL, changes TEXT NOT NULL, sample TEXT NOT NULL, table_name TEXT,
      PRIMARY KEY (environment, subject, version)))",
    R"(CREATE INDEX drumlin_versions_by_schema
      ON drumlin_versions (environment, schema_id, subject, version))",
    R"(CREATE TABLE drumlin_version_plans (
      environment TEXT NOT NULL, subject TEXT NOT NULL, version BIGINT NOT NULL,
      plan_id TEXT NOT NULL, PRIMARY KEY (environment, subject, version, plan_id)))",
    "ALTER TABLE drumlin_versions ADD COLUMN feed TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE drumlin_versions ADD COLUMN account TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE drumlin_versions ADD COLUMN counted INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX drumlin_versions_to_count ON drumlin_versions (environment, counted) WHERE "
    "counted = 0",
});

constexpr std::string_view is_unapplied = R"(NOT EXISTS (SELECT 1 FROM drumlin_plans p
  WHERE p.environment = l.environment AND p.id = l.plan_id AND p.status = 'applied'))";
constexpr std::string_view is_version = "environment = $1 AND subject = $2 AND version = $3";

std::string guid_of(std::string_view identity) {
  std::string guid = digest(identity);
  for (const size_t at : {20, 16, 12, 8}) guid.insert(at, "-");
  return guid;
}

std::string encoded(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

contract::Format format_of(const Value& name) { return contract::format_named(*name).value(); }

Values key_of(const SchemaVersion& version) {
  return {version.subject, std::to_string(version.version)};
}

Values with(Values values, Value more) {
  values.push_back(std::move(more));
  return values;
}

}  // namespace

std::string_view to_string(Deployment deployment) {
  constexpr auto words = std::to_array<std::string_view>({"no_table", "waiting", "deployed"});
  return words.at(static_cast<size_t>(deployment));
}

RegistryState::RegistryState(Store& store) : store_(store) {
  store.upgrade("registry", registry_upgrades);
}

std::optional<int64_t> RegistryState::id_of(std::string_view identity) {
  return id_with(guid_of(identity));
}

std::optional<int64_t> RegistryState::id_with(const std::string& guid) {
  const auto rows =
      run_in(store_, "SELECT id FROM drumlin_schemas WHERE environment = $1 AND guid = $2", {guid});
  return rows.empty() ? std::nullopt : std::optional(std::stoll(*rows[0][0]));
}

int64_t RegistryState::add_schema(const StoredSchema& schema, std::string_view identity) {
  std::optional<int64_t> id;
  store_.connection().transact([&] {
    id = id_of(identity);
    if (id) return;
    run_in(
        store_,
        "INSERT INTO drumlin_schemas VALUES ($1, (SELECT coalesce(max(id), 0) + 1 "
        "FROM drumlin_schemas WHERE environment = $1), $2, $3, $4, $5, $6)",
        {guid_of(identity), std::string(to_string(schema.definition.format)),
         schema.definition.text, encoded(schema.references), encoded(schema.definition.imports)});
    id = id_of(identity);
  });
  return id.value();
}

std::optional<StoredSchema> RegistryState::schema(int64_t id) {
  const auto rows = run_in(store_,
                           "SELECT guid, format, body, imports, refs FROM drumlin_schemas "
                           "WHERE environment = $1 AND id = $2",
                           {std::to_string(id)});
  if (rows.empty()) return std::nullopt;
  const Values& row = rows.front();
  return StoredSchema{
      id, *row[0], {format_of(row[1]), *row[2], Json::parse(*row[3])}, Json::parse(*row[4])};
}

void RegistryState::add_version(const SchemaVersion& version) {
  store_.connection().transact([&] {
    run_in(
        store_,
        "INSERT INTO drumlin_versions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL, $10, $11, "
        "$12)",
        {version.subject, std::to_string(version.version), std::to_string(version.schema_id),
         format_instant(store_.now()), version.author, version.source, encoded(version.changes),
         version.sample, version.feed, version.account, version.counted ? "1" : "0"});
    run_in(store_,
           "INSERT INTO drumlin_subjects VALUES ($1, $2, $3, NULL) "
           "ON CONFLICT (environment, subject) DO UPDATE SET latest = excluded.latest",
           key_of(version));
  });
}

std::vector<SchemaVersion> RegistryState::select_versions(std::string_view rest,
                                                          Values parameters) {
  const std::string select = fmt::format(
      R"(SELECT v.subject, v.version, v.schema_id, v.author, v.source, v.changes, v.sample,
  v.recorded_at, v.table_name,
  (SELECT format FROM drumlin_schemas s WHERE s.environment = v.environment AND s.id = v.schema_id),
  (SELECT count(*) FROM drumlin_version_plans l WHERE l.environment = v.environment
    AND l.subject = v.subject AND l.version = v.version AND {}),
  v.feed, v.account, v.counted
FROM {})",
      is_unapplied, rest);
  std::vector<SchemaVersion> versions;
  for (const Values& row : run_in(store_, select, std::move(parameters))) {
    versions.push_back({.subject = *row[0],
                        .version = std::stoll(*row[1]),
                        .schema_id = std::stoll(*row[2]),
                        .author = *row[3],
                        .source = *row[4],
                        .changes = Json::parse(*row[5]),
                        .sample = *row[6],
                        .feed = *row[11],
                        .account = *row[12],
                        .counted = row[13] == "1",
                        .recorded_at = parse_instant(*row[7]).value_or(Instant{}),
                        .format = format_of(row[9]),
                        .deployment = !row[8]          ? Deployment::no_table
                                      : row[10] == "0" ? Deployment::deployed
                                                       : Deployment::waiting,
                        .table = row[8].value_or("")});
  }
  return versions;
}

std::optional<SchemaVersion> RegistryState::version(const std::string& subject,
                                                    std::optional<int64_t> number) {
  auto found = number ? select_versions(fmt::format("drumlin_versions v WHERE {}", is_version),
                                        {subject, std::to_string(*number)})
                      : versions(subject, 1);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<SchemaVersion> RegistryState::versions(const std::string& subject, int64_t limit,
                                                   int64_t before) {
  return select_versions(
      "drumlin_versions v WHERE environment = $1 AND subject = $2 AND version < $3 "
      "ORDER BY version DESC LIMIT $4",
      {subject, std::to_string(before), std::to_string(limit)});
}

std::optional<SchemaVersion> RegistryState::version_with(const std::string& subject,
                                                         int64_t schema_id) {
  auto found = select_versions(
      "drumlin_versions v WHERE environment = $1 AND subject = $2 AND schema_id = $3 "
      "ORDER BY version LIMIT 1",
      {subject, std::to_string(schema_id)});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<SchemaVersion> RegistryState::latest_versions() {
  // CROSS JOIN keeps SQLite from starting with the versions, which are many more.
  return select_versions(
      "drumlin_subjects u CROSS JOIN drumlin_versions v WHERE u.environment = $1 "
      "AND v.environment = u.environment AND v.subject = u.subject AND v.version = u.latest "
      "ORDER BY u.subject",
      {});
}

std::vector<SchemaVersion> RegistryState::uncounted(int64_t limit) {
  return select_versions("drumlin_versions v WHERE environment = $1 AND counted = 0 LIMIT $2",
                         {std::to_string(limit)});
}

void RegistryState::set_counted(const SchemaVersion& version) {
  run_in(store_, fmt::format("UPDATE drumlin_versions SET counted = 1 WHERE {}", is_version),
         key_of(version));
}

std::vector<std::string> RegistryState::subjects() {
  std::vector<std::string> names;
  for (Values& row : run_in(store_,
                            "SELECT subject FROM drumlin_subjects "
                            "WHERE environment = $1 AND latest IS NOT NULL ORDER BY subject",
                            {})) {
    names.push_back(std::move(*row[0]));
  }
  return names;
}

std::vector<int64_t> RegistryState::version_numbers(const std::string& subject) {
  std::vector<int64_t> numbers;
  for (const Values& row : run_in(store_,
                                  "SELECT version FROM drumlin_versions "
                                  "WHERE environment = $1 AND subject = $2 ORDER BY version",
                                  {subject})) {
    numbers.push_back(std::stoll(*row[0]));
  }
  return numbers;
}

std::vector<Reference> RegistryState::holders(int64_t schema_id) {
  std::vector<Reference> found;
  for (const Values& row :
       run_in(store_,
              "SELECT subject, version FROM drumlin_versions "
              "WHERE environment = $1 AND schema_id = $2 ORDER BY subject, version",
              {std::to_string(schema_id)})) {
    found.push_back({.subject = *row[0], .version = std::stoll(*row[1])});
  }
  return found;
}

void RegistryState::set_plans(const SchemaVersion& version, const TableName& table,
                              std::span<const std::string> plan_ids) {
  store_.connection().transact([&] {
    run_in(store_, fmt::format("UPDATE drumlin_versions SET table_name = $4 WHERE {}", is_version),
           with(key_of(version), to_string(table)));
    run_in(store_,
           fmt::format("DELETE FROM drumlin_version_plans AS l WHERE {} AND {}", is_version,
                       is_unapplied),
           key_of(version));
    for (const std::string& id : plan_ids) {
      run_in(store_,
             "INSERT INTO drumlin_version_plans VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
             with(key_of(version), id));
    }
  });
}

std::vector<std::string> RegistryState::plans(const SchemaVersion& version) {
  std::vector<std::string> ids;
  for (const Values& row :
       run_in(store_,
              fmt::format("SELECT plan_id FROM drumlin_version_plans WHERE {} ORDER BY plan_id",
                          is_version),
              key_of(version))) {
    ids.push_back(*row[0]);
  }
  return ids;
}

std::optional<contract::Level> RegistryState::level(const std::string& subject) {
  const auto rows =
      run_in(store_, "SELECT level FROM drumlin_subjects WHERE environment = $1 AND subject = $2",
             {subject});
  return rows.empty() ? std::nullopt : rows[0][0].and_then(contract::level_named);
}

void RegistryState::set_level(const std::string& subject, std::optional<contract::Level> level) {
  run_in(store_,
         "INSERT INTO drumlin_subjects VALUES ($1, $2, NULL, $3) "
         "ON CONFLICT (environment, subject) DO UPDATE SET level = excluded.level",
         {subject, level ? Value(to_string(*level)) : std::nullopt});
}

}  // namespace drumlin::state

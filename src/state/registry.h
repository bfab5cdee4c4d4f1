// What the state keeps for the schema registry. docs/registry.md gives the format.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/compatibility.h"
#include "state/store.h"

namespace drumlin::state {

/// A schema that another one uses, and the name by which it does.
struct Reference {
  std::string name;
  std::string subject;
  int64_t version = 0;
};

/// One text with its references. Subjects that hold the same schema share it.
struct StoredSchema {
  /// Counts from 1. Set by the state, as is `guid`, which is made from the content.
  int64_t id = 0;
  std::string guid;
  /// With the text of all that it refers to, so that it can be read on its own.
  contract::Definition definition;
  std::vector<Reference> references;
};

enum class Deployment {
  no_table,  ///< No feed or watch has compared it with a table.
  waiting,   ///< A plan that it needs is not applied, or was rolled back.
  deployed,
};

std::string_view to_string(Deployment deployment);

struct SchemaVersion {
  std::string subject;
  int64_t version = 0;
  int64_t schema_id = 0;
  std::string author;
  /// "registered", "followed", or the file and line at which a feed met it.
  std::string source;
  /// From the version before. None for the first.
  std::vector<contract::FieldChange> changes;
  /// The record that showed the change, as JSON. May be empty.
  std::string sample;
  /// The declared feed that met it, and the account of that record. May be empty.
  std::string feed;
  std::string account;
  /// Monitoring has counted it, or is not to.
  bool counted = false;
  /// These are set by the state.
  Instant recorded_at;
  contract::Format format = contract::Format::avro;
  Deployment deployment = Deployment::no_table;
  std::string table;
};

/// Every query but for the lists of subjects reads only the rows that it returns.
class RegistryState {
 public:
  explicit RegistryState(Store& store);

  /// `identity` is equal for schemas that are the same one.
  std::optional<int64_t> id_of(std::string_view identity);
  std::optional<int64_t> id_with(const std::string& guid);
  /// Gives the id, which is the old one if the identity is known.
  int64_t add_schema(const StoredSchema& schema, std::string_view identity);
  std::optional<StoredSchema> schema(int64_t id);

  void add_version(const SchemaVersion& version);
  /// The latest, unless `number` is given.
  std::optional<SchemaVersion> version(const std::string& subject,
                                       std::optional<int64_t> number = std::nullopt);
  /// The subject's versions below `before`, newest first.
  std::vector<SchemaVersion> versions(const std::string& subject, int64_t limit,
                                      int64_t before = INT64_MAX);
  /// The subject's first version with this schema.
  std::optional<SchemaVersion> version_with(const std::string& subject, int64_t schema_id);
  /// The latest version of each subject, by name.
  std::vector<SchemaVersion> latest_versions();
  /// These three read only names and numbers, and give them in order.
  std::vector<std::string> subjects();
  std::vector<int64_t> version_numbers(const std::string& subject);
  /// The versions that have the schema, as references with no name.
  std::vector<Reference> holders(int64_t schema_id);

  /// Some of the versions that monitoring has yet to count.
  std::vector<SchemaVersion> uncounted(int64_t limit);
  void set_counted(const SchemaVersion& version);

  /// Says which plans the table needs for a version, besides those that are applied already. The
  /// version is deployed whenever all of them are, whoever applies them.
  void set_plans(const SchemaVersion& version, const TableName& table,
                 std::span<const std::string> plan_ids);
  std::vector<std::string> plans(const SchemaVersion& version);

  /// The empty subject stands for all that have no level of their own.
  std::optional<contract::Level> level(const std::string& subject);
  void set_level(const std::string& subject, std::optional<contract::Level> level);

 private:
  std::vector<SchemaVersion> select_versions(std::string_view rest, Values parameters);

  Store& store_;
};

}  // namespace drumlin::state

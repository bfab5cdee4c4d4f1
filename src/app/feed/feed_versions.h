// Recording each shape that a feed's records take, as a version in the registry.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "app/session.h"
#include "feed/evolution.h"
#include "feed/exclusion.h"
#include "schema/feed_settings.h"
#include "state/drift.h"
#include "state/registry.h"

namespace drumlin::app {

/// The records that a feed is working on.
struct Sighting {
  const feed::Records& records;
  std::span<const feed::Record> part;
  std::string_view file;
  /// That of the records' line 0.
  int64_t first_line = 0;
};

/// The subject is the table's name, and each version a JSON Schema of the fields that it is sent.
/// A schema that the source declares is also kept as it is, under the subject `TABLE-source`.
class FeedVersions {
 public:
  FeedVersions(Session& session, TableName table, const FeedSettings& settings)
      : session_(session),
        table_(std::move(table)),
        settings_(settings),
        exclusion_(settings.shape) {}

  /// Call these with each routing's findings, each outcome and the schemas that are met for the
  /// first time, and then record().
  void note(std::span<const feed::Finding> findings);
  void note(const migrate::Outcome& outcome);
  void note(std::span<const feed::DeclaredPtr> unmet) { unmet_.append_range(unmet); }

  /// Adds a version if the fields or their types differ from the last; it lacks the `departed`.
  /// Costs nothing while neither the table nor its plans change. Gives a warning for each declared
  /// schema that breaks its subject's level of compatibility, and enters that in the ledger.
  std::vector<Diagnostic> record(const feed::Evolution& evolution, const Sighting& sighting,
                                 const std::set<std::string>& departed);

 private:
  void note(const plan::Plan& plan);
  std::vector<Field> snapshot(const feed::Evolution& evolution, std::vector<Field> fields) const;
  state::Trigger trigger(const Sighting& sighting, const feed::Record& record) const;
  const feed::Record& first_with(const Sighting& sighting,
                                 const std::set<std::string>& fields) const;
  void record_triggers(const feed::Evolution& evolution, const Sighting& sighting);
  void record_sources(const Sighting& sighting);
  void record_table(const feed::Evolution& evolution, const Sighting& sighting);
  state::SchemaVersion add(std::string subject, const state::StoredSchema& schema,
                           const Sighting& sighting, const feed::Record& record, bool checked);

  Session& session_;
  TableName table_;
  FeedSettings settings_;
  feed::Exclusion exclusion_;
  std::shared_ptr<const feed::Target> recorded_target_;
  std::set<std::string> departed_;
  /// The rest is what was noted since the last record().
  std::vector<feed::DeclaredPtr> unmet_;
  /// By plan: the columns that it changes.
  std::map<std::string, std::set<std::string>> plans_;
  /// By column: the type that a plan asks for.
  std::map<std::string, Type> asked_;
  /// By field: the line of its first value that found no place.
  std::map<std::string, uint32_t> lines_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace drumlin::app

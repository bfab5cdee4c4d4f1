// What a feed knows of its fields beyond one batch: their declarations, their habits, and the
// renames, removals and nested changes that it has put to a person.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/feed/feed_versions.h"
#include "app/session.h"
#include "feed/drift/habits.h"
#include "feed/drift/suspects.h"
#include "feed/evolution.h"
#include "feed/shaping.h"
#include "state/drift.h"

namespace drumlin::app {

/// For one thread at a time, which holds the table's lease.
class DriftKeeper {
 public:
  /// Settings that drumlin.toml does not declare leave the table its renames and its view.
  DriftKeeper(Session& session, TableName table, const FeedSettings& settings);

  /// Catches up with what other processes have noted, on taking the lease again.
  void reload();
  /// For a new evolution, which has been told nothing yet.
  void start_over();
  /// The table is gone, and so is what was known of it.
  void forget();
  /// From the settings and the table's plans. Ask again when a plan may have changed.
  feed::Guidance guidance();

  /// Before a part is routed: tells the evolution what its schemas and the settings declare.
  /// Gives the schemas that were never met before.
  std::vector<feed::DeclaredPtr> declare(feed::Evolution& evolution, const Sighting& sighting);

  /// Once the table has all that it can get for the part, and before the part is written: gives
  /// the suspicions to propose, and withdraws those that the part disproves.
  std::vector<plan::Suspicion> review(feed::Evolution& evolution, const Sighting& sighting,
                                      const feed::Routing& routing);
  /// Call it once those are proposed.
  void save();

  /// The fields that the source no longer has: by its own word, or by a person's.
  std::set<std::string> departed(const feed::Evolution& evolution) const;

  /// The stream that the table's rows are of, which is this one if it is the first.
  const std::string& claim(const std::string& stream) {
    if (habits_.stream.empty()) habits_.stream = stream;
    return habits_.stream;
  }

  bool unfolds() const { return habits_.unfolding.wanted; }
  /// Does nothing unless the view is wanted and out of date. Gives the reason if it failed.
  std::optional<Diagnostic> refresh_view(const feed::Evolution& evolution);

 private:
  bool is_removed(const std::string& field, const feed::Evolution& evolution) const;
  const feed::ValueSample& values_of(const std::string& field, const feed::Target& target,
                                     const Sighting& sighting);
  plan::Suspicion rename_of(const feed::Evolution& evolution, const std::string& from,
                            const std::string& to, std::string reason) const;
  void find_declared_joins(const feed::Evolution& evolution, std::vector<plan::Suspicion>& found);
  void find_nested(const feed::Evolution& evolution, const Sighting& sighting,
                   std::vector<plan::Suspicion>& found);
  void withdraw(const std::string& column, bool rename_too);
  void find_missing_values(feed::Evolution& evolution, int64_t counted_before) const;

  Session& session_;
  TableName table_;
  bool is_declared_;
  FeedShape shape_;
  feed::Shaping shaping_;
  state::DriftState state_;
  std::string saved_;
  feed::Habits habits_;
  /// The columns whose removal has been confirmed.
  std::set<std::string> removed_;
  /// The new columns that a rollback took away.
  std::set<std::string> withdrawn_;
  /// The latest schemas that the evolution was told of, and the fields that the part's declare.
  std::vector<feed::DeclaredPtr> told_;
  std::set<std::string> declared_now_;
  bool told_settings_ = false;
  bool view_checked_ = false;
  /// The digest of the last view that the warehouse refused.
  std::string tried_;
  /// By field, for as long as each review needs them; and those that this review has.
  std::map<std::string, feed::ValueSample> samples_;
  std::set<std::string> sampled_now_;
};

}  // namespace drumlin::app

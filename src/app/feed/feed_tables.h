// The tables that one feed fills: which records go to which, and each table's opening and release.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/feed/feed_table.h"
#include "app/feed/intake.h"
#include "app/feed/tally.h"
#include "state/feed_runs.h"

namespace drumlin::app {

/// No stream gets a new table in a feed that fills this many.
constexpr size_t max_feed_tables = 1000;

/// As Session::table_named, with {stream} and {topic} left in the name. Throws usage.bad-name.
TableName table_with_placeholders(Session& session, std::string text);

/// A haul's records for one table.
struct Share {
  /// Names the table within the feed. Empty: the records belong to none.
  std::string destination;
  Part part;
};

/// For one thread at a time, but for the const methods.
class FeedTables {
 public:
  /// All must outlive it. Throws usage.bad-name.
  FeedTables(Session& session, const FeedSettings& settings, bool adopt, Tally& tally);

  Session& session() { return session_; }
  const FeedSettings& settings() const { return settings_; }
  Tally& tally() { return tally_; }
  /// With its placeholders, if it has any.
  const TableName& name() const { return name_; }
  /// The destination of every record, if there is only one.
  std::optional<std::string> only() const;

  /// Whether the haul's topics or file say which table each text is for, even an unreadable one.
  bool source_names_table(const Haul& haul) const;
  /// The feed has no key of its own.
  bool follows_sources_key() const { return declared_.key.empty(); }

  /// At least one share. If the source does not name their tables, the first has the rejects.
  std::vector<Share> split(const Haul& haul, const feed::Records& records,
                           const std::string& source_stream) const;

  /// Whether the destination has a table already.
  bool fills(const std::string& destination);
  /// Opens the table, or takes its lease again. Null if there is no room for another table.
  FeedTable* hold(const std::string& destination);
  /// Gives the table the key that these records declare, or that earlier ones did.
  void expect(const std::string& destination, const feed::Records& records, const Part& part);
  /// Those of the tables that any run of the feed has opened.
  std::vector<std::string> destinations();
  /// Releases every table, and tells the tally what was done to them.
  void release();

  /// How to read again what is kept for the table or, with null, for none.
  state::Reading reading(const FeedTable* table) const;

 private:
  std::string destination_of(std::string_view stream, std::string_view topic) const;
  std::optional<state::FilledTable> find_or_name(const std::string& destination);

  Session& session_;
  const FeedSettings& settings_;
  /// The same, but that a replay of dead letters gives `settings_` their table and key.
  const FeedSettings& declared_;
  bool adopt_;
  Tally& tally_;
  TableName name_;
  bool has_placeholders_ = false;
  /// The tables that the settings name in full, by destination, and the streams that go to them.
  std::map<std::string, TableName> fixed_;
  std::map<std::string, std::string, std::less<>> by_stream_;

  struct Opened {
    state::FilledTable filled;
    std::unique_ptr<FeedTable> table;
  };
  std::map<std::string, Opened> opened_;
};

}  // namespace drumlin::app

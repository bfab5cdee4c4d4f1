// What the state keeps for feeds: each field's column, and the records that could not be stored.
// docs/feeds.md gives the format.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

struct StoredField {
  std::string field;
  std::string column;
  /// "text", "json" or "any".
  std::string text_use;
  /// A type as the dialect spells it, while the table lacks the column. Otherwise empty.
  std::string awaited;
};

struct DeadLetter {
  enum class Kind { line, message, tombstone };

  std::string source;
  int64_t line = 0;
  /// In bytes from the source's start, or a message's offset.
  int64_t offset = 0;
  std::string code;
  std::string reason;
  std::string raw;
  Kind kind = Kind::line;
  /// The rest of a message: its key, and the headers that name its schemas.
  std::string key;
  std::string value_header;
  std::string key_header;
};

/// How records were being read, so that their dead letters can be read in that way again.
struct Reading {
  /// Empty unless it is declared.
  std::string feed;
  /// As it would be typed in SQL. It and the rest are empty if the letter does not say.
  std::string table;
  std::string format;
  std::string mode;
  std::vector<std::string> key;

  auto operator<=>(const Reading&) const = default;
};

/// A dead letter as it is read back.
struct KeptLetter {
  std::string table;
  /// Its place, code and reason, with its bytes as the evidence.
  Diagnostic why;
  Instant kept_at;
  std::string feed;
};

/// The latest, oldest first: of one table, or of all.
std::vector<KeptLetter> dead_letters(Store& store, const std::optional<TableName>& table,
                                     int64_t limit, const std::string& feed = {});
int64_t count_dead_letters(Store& store);
std::map<std::string, int64_t> count_dead_letters_by_feed(Store& store);
/// An empty feed stands for all. Returns how many there were.
int64_t discard_dead_letters(Store& store, const std::optional<TableName>& table,
                             const std::string& feed);

/// Dead letters that are replayed as one batch.
struct Replay {
  std::string id;
  Reading reading;
};

/// Gathers the letters into batches, oldest first. One that a replay left unfinished stays as it
/// is.
std::vector<Replay> plan_replays(Store& store, const std::optional<TableName>& table,
                                 const std::string& feed);
std::vector<DeadLetter> letters_of(Store& store, const Replay& replay);
/// Removes its letters, but for those that were kept again meanwhile.
void finish_replay(Store& store, const Replay& replay);

/// One table's part of the state.
class FeedState {
 public:
  FeedState(Store& store, const TableName& table);

  std::vector<StoredField> fields();
  /// Adds each, or replaces the one with its name.
  void save(std::span<const StoredField> fields);
  void forget_fields();

  /// The same bytes at the same place in the same source are kept once.
  void keep(std::span<const DeadLetter> letters, const Reading& reading);
  /// Shows each letter with its feed's name, and removes those for which that gives true.
  void sift_letters(const std::function<bool(const DeadLetter&, const std::string&)>& goes);

 private:
  Store& store_;
  std::string table_;
};

}  // namespace drumlin::state

// The feeds that drumlin.toml declares: running, pausing and listing them, and their dead letters.
// A call that names a feed throws feed.unknown-feed if there is none.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/feed/ingest.h"
#include "app/session.h"
#include "state/feeds.h"

namespace drumlin::app {

enum class FeedSource { files, kafka, http };

std::string_view to_string(FeedSource source);

struct FeedStatus {
  std::string name;
  FeedSource source = FeedSource::files;
  /// Its topics or globs, as written.
  std::vector<std::string> reads;
  std::string format;
  /// As written, and those that it has filled.
  std::string table;
  std::vector<std::string> tables;
  bool paused = false;
  std::string paused_by;
  /// Some process is running it now.
  bool running = false;
  /// The rest is what its runs, in any process, have recorded.
  int64_t rows = 0;
  /// Those that were parked as they came, though some may have moved to their columns since.
  int64_t values_parked = 0;
  /// Those that are kept now.
  int64_t dead_letters = 0;
  /// Kafka: the messages that were waiting when it last looked.
  std::optional<int64_t> lag;
  std::optional<Instant> last_batch_at;
  /// What has stopped it or is holding it up.
  std::optional<Diagnostic> problem;
};

/// By name. It reads only the state.
std::vector<FeedStatus> list_feeds(Session& session);

/// Every process that runs the feed follows within about a second. Returns the new status.
FeedStatus set_paused(Session& session, const std::string& name, bool paused);

/// Runs a feed of files or Kafka, as ingest() does. It opens connections of its own from the
/// session's options, and again after an outage. While the feed is paused it waits or, with
/// `until_idle`, returns. It throws only for what no retry can get past.
IngestResult run_feed(Session& session, const std::string& name, const IngestRequest& request);

/// Whether the failure is of the kind that passes, and after which a feed can safely go on.
bool is_outage(const Error& error);

/// What became of one body's records.
struct Pushed {
  int64_t rows = 0;
  int64_t dead_letters = 0;
};

/// The way into one feed for HTTP bodies. Keep one for each feed: threads may share it, and the
/// bodies that wait at one time are written as one batch.
class Inbox {
 public:
  Inbox(const SessionOptions& options, const std::string& feed);
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox();

  /// Takes what a file of the feed's format may hold, and returns once each record is in its table
  /// or a dead letter. Throws feed.paused or the warehouse's failure, with
  /// Retry::may_help if the sender should try again; and feed.bad-body if it should not.
  Pushed push(std::string body);

 private:
  class Queue;
  std::unique_ptr<Queue> queue_;
};

/// Which dead letters are meant: those that match all that is set.
struct LetterChoice {
  /// As the user typed it.
  std::optional<std::string> table;
  std::optional<std::string> feed;
  /// For letters that do not say how they were loaded: by this key, or appended.
  std::vector<std::string> key;
  bool append = false;
};

/// The latest, oldest first.
std::vector<state::KeptLetter> list_dead_letters(Session& session, const LetterChoice& choice,
                                                 int64_t limit);

/// Reads the letters again, as their feed now would. Those that become rows are removed.
IngestResult replay_dead_letters(Session& session, const LetterChoice& choice);

/// Removes them for good, and returns how many.
int64_t discard_dead_letters(Session& session, const LetterChoice& choice);

}  // namespace drumlin::app

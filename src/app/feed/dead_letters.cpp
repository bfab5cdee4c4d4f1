// Listing, replaying and discarding dead letters.
#include <set>
#include <utility>

#include "app/feed/feed_pipeline.h"
#include "app/feed/feeds.h"
#include "app/kafka/unframer.h"
#include "project/feed_section.h"

namespace drumlin::app {
namespace {

using LetterKind = state::DeadLetter::Kind;

std::optional<TableName> table_of(Session& session, const LetterChoice& choice) {
  if (!choice.table) return std::nullopt;
  return session.dialect().name_key(table_with_placeholders(session, *choice.table));
}

// A feed may have left drumlin.toml, and its letters not.
std::string feed_of(Session& session, const LetterChoice& choice) {
  if (choice.feed && !state::count_dead_letters_by_feed(session.store()).contains(*choice.feed))
    project::feed_named(session.config(), *choice.feed);
  return choice.feed.value_or("");
}

// One batch of letters, as one haul of messages. The warehouse's log says when it is stored,
// so a replay that was cut off before its letters were removed does not store them again.
class ReplayIntake final : public Intake {
 public:
  ReplayIntake(FeedTables& tables, const state::Replay& replay)
      : tables_(tables),
        replay_(replay),
        letters_(state::letters_of(tables.session().store(), replay)),
        unframer_(tables.session(), tables.settings()) {}

  std::string name() const override { return "the dead letters"; }
  bool finished() const override { return read_; }

  bool read(Haul& haul, const std::stop_token& /*stop*/) override {
    if (std::exchange(read_, true)) return false;
    haul.chunk.untyped = replay_.reading.format == "csv";
    for (const state::DeadLetter& letter : letters_) {
      if (letter.kind == LetterKind::line) {
        const std::string_view text = haul.keep(letter.raw);
        haul.chunk.messages.push_back({.value = text, .raw = text});
      } else {
        unframer_.add(haul, message_of(letter, *partitions_.insert(partition_of(letter)).first));
      }
      sources_.resize(haul.chunk.messages.size(), &letter);
    }
    return true;
  }

  void decoded(const Haul& /*haul*/, const feed::Records& records) override {
    for (const feed::Reject& reject : records.rejects) still_unread_.insert(reject.line);
  }

  // A text that gives records and a reject gave those records when it first came.
  std::optional<std::vector<Part>> unstored(FeedTable& table, const Haul& /*haul*/,
                                            const Part& part) override {
    const std::optional<Table>& live = table.target()->table;
    const bool is_stored = live && !table.log().progress(logged_as(), *live).stored.empty();
    std::vector<Part> pieces{part};
    std::erase_if(pieces.front().records, [&](const feed::Record& record) {
      return is_stored || still_unread_.contains(record.line);
    });
    return pieces;
  }

  std::optional<load::Checkpoint> checkpoint(FeedTable& table, const Haul& haul,
                                             const Part& part) override {
    if (part.records.empty() || part.end < haul.places()) return std::nullopt;
    return load::checkpoint_of(tables_.session().dialect(), table.name(),
                               {.source = logged_as(), .load = replay_.id, .digest = replay_.id});
  }

  state::DeadLetter letter(const Haul& /*haul*/, const feed::Reject& reject) override {
    state::DeadLetter letter = *sources_[reject.line];
    letter.code = reject.code;
    letter.reason = reject.reason;
    return letter;
  }

 private:
  std::string logged_as() const { return "replay " + replay_.id; }

  FeedTables& tables_;
  const state::Replay& replay_;
  std::vector<state::DeadLetter> letters_;
  Unframer unframer_;
  std::set<feed::Partition> partitions_;
  /// By message.
  std::vector<const state::DeadLetter*> sources_;
  std::set<uint32_t> still_unread_;
  bool read_ = false;
};

// None if nothing says how.
std::optional<FeedSettings> settings_for(Session& session, state::Reading reading,
                                         const LetterChoice& choice) {
  if (reading.format.empty()) {
    if (!choice.table || (choice.key.empty() && !choice.append)) return std::nullopt;
    reading = {.table = *choice.table, .format = "json", .key = choice.key};
  }
  FeedSettings settings{.format = reading.format};
  if (!reading.feed.empty()) {
    if (!session.config().feeds.contains(reading.feed)) return std::nullopt;
    settings = project::feed_named(session.config(), reading.feed);
  } else if (!reading.mode.empty()) {
    settings.mode = project::mode_named(reading.mode);
  }
  if (!reading.table.empty()) {
    settings.table = reading.table;
    settings.tables.clear();
  }
  if (settings.key.empty()) settings.key = reading.key;
  return settings;
}

}  // namespace

std::vector<state::KeptLetter> list_dead_letters(Session& session, const LetterChoice& choice,
                                                 int64_t limit) {
  return state::dead_letters(session.store(), table_of(session, choice), limit,
                             feed_of(session, choice));
}

int64_t discard_dead_letters(Session& session, const LetterChoice& choice) {
  return state::discard_dead_letters(session.store(), table_of(session, choice),
                                     feed_of(session, choice));
}

IngestResult replay_dead_letters(Session& session, const LetterChoice& choice) {
  const IngestRequest request{.until_idle = true};
  Tally tally(feed_of(session, choice), request);
  tally.begin_source("dead letters");
  // Two replays of one letter would each store it.
  const state::Lease alone = session.store().lease({.name = "_drumlin_dead_letters"});
  for (const state::Replay& replay :
       state::plan_replays(session.store(), table_of(session, choice), feed_of(session, choice))) {
    const std::optional<FeedSettings> settings = settings_for(session, replay.reading, choice);
    if (!settings) {
      tally.warn({{{.code = "feed.not-replayed",
                    .message = "some dead letters were left: their feed is no longer declared, or "
                               "they do not say how their table is kept",
                    .next_step = "declare the feed again, or give --table with --key or --append",
                    .severity = Severity::warning}}});
      continue;
    }
    FeedTables tables(session, *settings, false, tally);
    ReplayIntake intake(tables, replay);
    FeedPipeline(tables).run(intake);
    state::finish_replay(session.store(), replay);
  }
  return tally.finish(session);
}

}  // namespace drumlin::app

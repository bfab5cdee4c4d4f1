#include "app/erase/kept_records.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "app/kafka/unframer.h"
#include "base/text.h"
#include "project/feed_section.h"
#include "state/erasures.h"
#include "state/feeds.h"

namespace drumlin::app {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  const auto is_edge = [&](size_t at) {
    return at >= text.size() || !(is_letter(text[at]) || is_digit(text[at]));
  };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (is_edge(at - 1) && is_edge(at + word.size())) return true;
  }
  return false;
}

// A letter's value and key: as JSON if a schema reads them, else as they came.
class LetterTexts {
 public:
  explicit LetterTexts(Session& session) : session_(session) {}

  std::vector<std::string> of(const state::DeadLetter& letter, const std::string& feed) {
    if (letter.kind == state::DeadLetter::Kind::line || !session_.config().feeds.contains(feed))
      return {letter.raw, letter.key};
    const FeedSettings& settings = project::feed_named(session_.config(), feed);
    const feed::Partition partition = partition_of(letter);
    Haul haul;
    unframers_.try_emplace(feed, session_, settings)
        .first->second.add(haul, message_of(letter, partition));
    if (haul.chunk.messages.empty()) {
      ++undecoded_;
      return {letter.raw, letter.key};
    }
    const feed::Message& message = haul.chunk.messages.front();
    return {std::string(message.value.value_or("")), std::string(message.key)};
  }

  /// The messages that gave no JSON, and may hold a value in any form.
  int64_t undecoded() const { return undecoded_; }

 private:
  Session& session_;
  int64_t undecoded_ = 0;
  std::map<std::string, Unframer> unframers_;
};

}  // namespace

void erase_kept_records(Session& session, const Key& key, const feed::ErasedKeys& erased,
                        Erasure& result) {
  constexpr size_t listed_places = 10;
  const TableName table = session.dialect().name_key(result.table);
  const auto is_its = [&](std::string_view text) { return erased.is_subject_of(text); };
  const auto mentions = [&](std::string_view text) {
    return std::ranges::all_of(key, [&](const KeyPart& part) { return has_word(text, part.text); });
  };

  LetterTexts reader(session);
  std::vector<std::string> doubtful;
  const auto sift = [&](const TableName& holder) {
    state::FeedState(session.store(), holder)
        .sift_letters([&](const state::DeadLetter& letter, const std::string& feed) {
          const std::vector<std::string> texts = reader.of(letter, feed);
          if (holder == table && std::ranges::any_of(texts, is_its)) {
            ++result.dead_letters;
            return !result.dry_run;
          }
          if (std::ranges::any_of(texts, mentions)) {
            const bool is_line = letter.kind == state::DeadLetter::Kind::line;
            doubtful.push_back(is_line ? fmt::format("{}:{}", letter.source, letter.line)
                                       : letter.source);
          }
          return false;
        });
  };
  sift(table);
  // One of these may be another table's, where the same value is another key.
  for (std::string& pattern : state::letter_patterns(session.store()))
    sift({.name = std::move(pattern)});
  if (!doubtful.empty()) {
    const std::string count = counted(std::ssize(doubtful), "dead letter");
    doubtful.resize(std::min(doubtful.size(), listed_places));
    result.not_reached.push_back(fmt::format(
        "{} with the value, but not surely as this key: see {} in `drumlin dead-letters list`",
        count, fmt::join(doubtful, ", ")));
  }

  if (reader.undecoded() > 0) {
    result.not_reached.push_back(
        fmt::format("{} that no schema reads: replay or discard, then erase again",
                    counted(reader.undecoded(), "dead letter")));
  }

  state::sift_samples(session.store(), result.table, [&](const std::string& sample) {
    const bool found = is_its(sample) || mentions(sample);
    result.samples += found ? 1 : 0;
    return found && !result.dry_run;
  });
  if (!result.dry_run) session.store().connection().scrub();
}

}  // namespace drumlin::app

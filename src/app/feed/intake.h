// A source of records as the pipeline sees it: what it hands over, and how each is loaded once.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "app/feed/feed_table.h"
#include "app/feed/ingest.h"
#include "feed/chunk.h"
#include "feed/kafka/consumer.h"
#include "feed/records.h"

namespace drumlin::app {

/// What one reading of a source gave. Reuse one, to reuse its memory.
struct Haul {
  feed::Chunk chunk;
  /// For each of the chunk's messages: how it arrived.
  std::vector<feed::KafkaMessage> arrivals;
  /// Messages that gave no JSON.
  std::vector<state::DeadLetter> unreadable;
  /// Of each partition that it has something of: where that starts, and the next offset to read.
  feed::Offsets first;
  feed::Offsets reached;
  /// The next haul will follow at once.
  bool more = false;
  /// It tells where the source is. The pipeline adds the rows.
  IngestProgress progress;

  /// Copies a message's text, to live as long as the haul does. The copy is followed by padding.
  std::string_view keep(std::string_view text);
  /// Empties it of messages.
  void clear();
  bool is_full() const;

  /// Places count the bytes of the chunk's text, or its messages.
  size_t places() const {
    return chunk.messages.empty() ? chunk.text.size() : chunk.messages.size();
  }
  /// That of the line or the message behind a record or a reject.
  size_t place_of(const auto& record) const {
    return chunk.messages.empty() ? record.raw.data() - chunk.text.data() : record.line;
  }

 private:
  size_t kept_ = 0;
  std::deque<std::string> spilled_;
};

/// One table's records from a stretch of a haul, which are written as one batch.
struct Part {
  std::vector<feed::Record> records;
  /// Those whose table is not known go with one of the stretch's parts.
  std::vector<feed::Reject> rejects;
  /// Places, at the starts of lines.
  size_t begin = 0;
  size_t end = 0;
};

/// What the part has between these places.
Part slice(const Haul& haul, const Part& part, size_t begin, size_t end);

/// The pipeline calls read() on one thread at a time. Meanwhile, it makes the other calls on one
/// thread at a time and in the source's order, and only those may use its session.
class Intake {
 public:
  virtual ~Intake() = default;

  /// For people.
  virtual std::string name() const = 0;
  /// False at the end, or once told to stop.
  virtual bool read(Haul& haul, const std::stop_token& stop) = 0;
  /// No haul will follow the one that was just read.
  virtual bool finished() const = 0;
  /// The stream of records that name none. May be empty.
  virtual std::string stream() const { return {}; }

  /// It may never end, so its tables are left to others between batches.
  virtual bool is_endless() const { return true; }
  /// Whether a batch may be stored before an earlier one is.
  virtual bool allows_gaps() const { return false; }
  /// Told of each haul's records on any thread, as soon as they are decoded.
  virtual void decoded(const Haul& /*haul*/, const feed::Records& /*records*/) {}

  /// The pieces of the part that the table does not hold yet. None: the whole of it.
  virtual std::optional<std::vector<Part>> unstored(FeedTable& /*table*/, const Haul& /*haul*/,
                                                    const Part& /*part*/) {
    return std::nullopt;
  }
  /// Asks of the table what loading each record once needs. It has records to take.
  virtual void prepare(FeedTable& /*table*/) {}
  /// For a part that is about to be written. None if it could not be read again.
  virtual std::optional<load::Checkpoint> checkpoint(FeedTable& /*table*/, const Haul& /*haul*/,
                                                     const Part& /*part*/) {
    return std::nullopt;
  }
  virtual state::DeadLetter letter(const Haul& haul, const feed::Reject& reject) = 0;
  /// The whole haul is durable. Not called if the source allows gaps.
  virtual void stored(const Haul& /*haul*/, const feed::Records& /*records*/) {}
};

}  // namespace drumlin::app

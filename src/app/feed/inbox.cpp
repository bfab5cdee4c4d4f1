// HTTP bodies into a feed. Of the threads that wait, one writes the bodies of all.
#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <span>
#include <utility>

#include "app/feed/feed_pipeline.h"
#include "app/feed/feeds.h"
#include "feed/files/line_source.h"
#include "project/feed_section.h"

namespace drumlin::app {
namespace {

struct Body {
  /// Whole lines.
  std::string text;
  feed::DeclaredPtr schema;
  bool untyped = false;
  /// Where it lies in its batch.
  size_t begin = 0;
  uint32_t first_line = 0;

  bool done = false;
  Pushed pushed;
  std::exception_ptr failure;
};

class BodyIntake final : public Intake {
 public:
  explicit BodyIntake(std::span<Body* const> bodies) : bodies_(bodies) {}

  std::string name() const override { return "HTTP"; }
  bool finished() const override { return read_; }

  bool read(Haul& haul, const std::stop_token& /*stop*/) override {
    if (std::exchange(read_, true)) return false;
    uint32_t lines = 0;
    for (Body* body : bodies_) {
      body->begin = text_.size();
      body->first_line = lines;
      body->pushed = {};
      lines += static_cast<uint32_t>(std::ranges::count(body->text, '\n'));
      text_ += body->text;
    }
    const size_t size = text_.size();
    text_.append(feed::text_padding, ' ');
    haul.chunk.text = std::string_view(text_).substr(0, size);
    haul.chunk.line_breaks = lines;
    haul.chunk.schema = bodies_.front()->schema;
    haul.chunk.untyped = bodies_.front()->untyped;
    return true;
  }

  // Its place is within its body, so that a body that is sent again keeps no second letter.
  state::DeadLetter letter(const Haul& haul, const feed::Reject& reject) override {
    Body& body = body_with(reject.line);
    ++body.pushed.dead_letters;
    --body.pushed.rows;
    return {name(),
            int64_t{reject.line} - body.first_line + 1,
            static_cast<int64_t>(haul.place_of(reject) - body.begin),
            reject.code,
            reject.reason,
            std::string(reject.raw)};
  }

  void stored(const Haul& /*haul*/, const feed::Records& records) override {
    // letter() has taken one off for each of these, and for each record that the table refused.
    for (const feed::Reject& reject : records.rejects) ++body_with(reject.line).pushed.rows;
    for (const feed::Record& record : records.records) ++body_with(record.line).pushed.rows;
  }

 private:
  Body& body_with(uint32_t line) {
    return **(std::ranges::upper_bound(bodies_, line, {}, &Body::first_line) - 1);
  }

  std::span<Body* const> bodies_;
  std::string text_;
  bool read_ = false;
};

// Connections and tables that are kept from one batch to the next, until one fails.
struct Writer {
  Writer(const Session& original, const FeedSettings& settings)
      : session(original.another()),
        runs(session->store(), settings.name),
        tally(settings.name, request),
        tables(*session, settings, false, tally),
        pipeline(tables) {
    tally.begin_source("HTTP");
  }

  std::unique_ptr<Session> session;
  state::FeedRuns runs;
  IngestRequest request;
  Tally tally;
  FeedTables tables;
  FeedPipeline pipeline;
};

Error paused(const std::string& feed) {
  return Error({.code = "feed.paused",
                .message = fmt::format("the feed {} is paused", feed),
                .next_step = "send the body again later"},
               Retry::may_help);
}

}  // namespace

class Inbox::Queue {
 public:
  Queue(const SessionOptions& options, const std::string& feed)
      : session_(options), settings_(project::feed_named(session_.config(), feed)) {}

  Pushed push(std::string bytes) {
    Body body = read_body(std::move(bytes));
    std::unique_lock lock(mutex_);
    waiting_.push_back(&body);
    while (true) {
      changed_.wait(lock, [&] { return body.done || !writing_; });
      if (body.done) break;
      writing_ = true;
      const std::vector<Body*> batch = take_batch();
      lock.unlock();
      write(batch);
      lock.lock();
      for (Body* each : batch) each->done = true;
      writing_ = false;
      changed_.notify_all();
    }
    if (body.failure) std::rethrow_exception(body.failure);
    return body.pushed;
  }

 private:
  Body read_body(std::string bytes) const {
    try {
      const feed::Chunk chunk =
          feed::read_body(std::move(bytes), settings_, session_.config().serve.max_body_bytes);
      Body body{std::string(chunk.text), chunk.schema, chunk.untyped};
      if (!body.text.ends_with('\n')) body.text += '\n';
      return body;
    } catch (const Error& error) {
      if (error.code() == "request.too-large") throw;
      throw Error("feed.bad-body", error.what(), error.diagnostic().next_step);
    }
  }

  std::vector<Body*> take_batch() {
    std::vector<Body*> batch;
    for (size_t bytes = 0; !waiting_.empty() && bytes < feed::first_chunk_bytes;) {
      Body* next = waiting_.front();
      if (!batch.empty() &&
          (next->schema != batch[0]->schema || next->untyped != batch[0]->untyped))
        break;
      bytes += next->text.size();
      batch.push_back(next);
      waiting_.pop_front();
    }
    return batch;
  }

  void write(std::span<Body* const> bodies) {
    const bool was_connected = writer_ != nullptr;
    const int64_t rows = was_connected ? writer_->tally.rows() : 0;
    bool began = false;
    std::exception_ptr failure;
    try {
      if (!writer_) writer_ = std::make_unique<Writer>(session_, settings_);
      if (!writer_->runs.record().paused_by.empty()) throw paused(settings_.name);
      began = true;
      BodyIntake intake(bodies);
      writer_->pipeline.run(intake);
      return;
    } catch (const Error& error) {
      const bool untouched = !writer_ || writer_->tally.rows() == rows;
      if (error.code() != "feed.paused") writer_.reset();
      // A connection that lay idle may have been closed.
      if (was_connected && !began && !writer_) return write(bodies);
      // One body that the table refuses must not fail the others.
      const bool later = is_outage(error) || error.code() == "feed.no-place";
      if (!is_outage(error) && began && untouched && bodies.size() > 1) {
        write(bodies.first(bodies.size() / 2));
        return write(bodies.subspan(bodies.size() / 2));
      }
      if (error.code() != "feed.paused") note_problem(error.diagnostic());
      failure =
          std::make_exception_ptr(Error(error.diagnostic(), later ? Retry::may_help : Retry::no));
    } catch (...) {
      writer_.reset();
      failure = std::current_exception();
    }
    for (Body* body : bodies) body->failure = failure;
  }

  // Else only the senders would know, and a CRM gives up in silence. The next batch ends it.
  void note_problem(const Diagnostic& problem) const {
    try {
      const std::unique_ptr<Session> session = session_.another();
      state::FeedRuns(session->store(), settings_.name).set_problem(problem);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is reported
    }
  }

  const Session session_;
  const FeedSettings& settings_;
  /// Used by the thread that is writing.
  std::unique_ptr<Writer> writer_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Body*> waiting_;
  bool writing_ = false;
};

Inbox::Inbox(const SessionOptions& options, const std::string& feed)
    : queue_(std::make_unique<Queue>(options, feed)) {}

Inbox::~Inbox() = default;

Pushed Inbox::push(std::string body) { return queue_->push(std::move(body)); }

}  // namespace drumlin::app

// Keeping a declared feed going through pauses and outages.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <thread>
#include <utility>

#include "app/feed/feed_files.h"
#include "app/feed/feeds.h"
#include "app/kafka/kafka_intake.h"
#include "base/interrupt.h"
#include "project/feed_section.h"

namespace drumlin::app {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto look_every = 250ms;
constexpr auto sign_every = 5s;
// With no batch to show it, an attempt that lasts this long has got past the last one's problem.
constexpr auto sound_after = 15s;
constexpr auto lag_every = 10s;
constexpr auto longest_backoff = 5000ms;

// Stops the attempt when the feed is paused, and meanwhile tells the state that it is running.
void watch_over(const std::stop_token& done, Session& session, const std::string& feed,
                const std::stop_source& attempt) {
  const steady_clock::time_point began = steady_clock::now();
  steady_clock::time_point signed_at = began;
  try {
    state::FeedRuns runs(session.store(), feed);
    while (!done.stop_requested() && runs.record().paused_by.empty()) {
      if (steady_clock::now() >= signed_at + sign_every) {
        runs.set_alive(true);
        if (signed_at > began + sound_after) runs.set_problem(std::nullopt);
        signed_at = steady_clock::now();
      }
      pause_for(look_every, done);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next attempt meets it again
  }
  attempt.request_stop();
}

class FeedRun {
 public:
  FeedRun(Session& session, const FeedSettings& settings, const IngestRequest& request)
      : session_(session), settings_(settings), request_(request), tally_(settings.name, request) {}

  IngestResult run() {
    bool paused = false;
    try {
      while (!request_.stop.stop_requested() && !step(paused)) {
      }
    } catch (const Error& error) {
      const bool was_asked = error.code() == "command.interrupted";
      with_state([&](Session& /*session*/, state::FeedRuns& runs) {
        runs.set_alive(false);
        if (!was_asked) runs.set_problem(error.diagnostic());
      });
      if (!was_asked || request_.until_idle) throw;
    }
    const std::unique_ptr<Session> session = session_.another();
    state::FeedRuns(session->store(), settings_.name).set_alive(false);
    IngestResult result = tally_.finish(*session);
    result.paused = paused;
    return result;
  }

 private:
  // Returns whether the run is over.
  bool step(bool& paused) {
    stop_if_interrupted();
    const int64_t rows = tally_.rows();
    const steady_clock::time_point began = steady_clock::now();
    try {
      const std::unique_ptr<Session> session = session_.another();
      state::FeedRuns runs(session->store(), settings_.name);
      paused = !runs.record().paused_by.empty();
      if (paused && request_.until_idle) return true;
      if (paused) {
        sit_out(*session, runs);
        return false;
      }
      runs.set_alive(true);
      if (!failing_since_) runs.set_problem(std::nullopt);
      const bool ended = attempt(*session);
      if (ended) runs.set_problem(std::nullopt);
      return ended;
    } catch (const Error& error) {
      if (tally_.rows() > rows || steady_clock::now() > began + 1min) failing_since_.reset();
      if (!outlasts(error)) throw;
      tell_of(error.diagnostic());
      pause_for(backoff_, request_.stop);
      backoff_ = std::min(2 * backoff_, longest_backoff);
      return false;
    }
  }

  // Returns whether it reached the end that was asked for.
  bool attempt(Session& session) {
    std::stop_source stop;
    const std::stop_callback on_stop(request_.stop, [&] { stop.request_stop(); });
    const std::unique_ptr<Session> watching = session.another();
    const std::jthread watcher(watch_over, std::ref(*watching), settings_.name, stop);
    FeedTables tables(session, settings_, request_.adopt, tally_);
    if (settings_.kafka.topics.empty()) {
      files_.load(tables, request_, stop.get_token());
    } else {
      if (request_.again && !forgot_) forget_topics(tables);
      forgot_ = true;
      load_topics(tables, request_, stop.get_token());
    }
    return !stop.stop_requested();
  }

  void sit_out(Session& session, state::FeedRuns& runs) {
    tally_.tell({.code = "feed.paused",
                 .message = fmt::format("the feed {} is paused", settings_.name),
                 .next_step = fmt::format("run `drumlin feed resume {}`", settings_.name),
                 .severity = Severity::warning});
    runs.set_alive(false);
    while (!request_.stop.stop_requested() && !runs.record().paused_by.empty()) {
      look_at_lag(session);
      pause_for(look_every, request_.stop);
    }
  }

  void look_at_lag(Session& session) {
    if (settings_.kafka.topics.empty() || steady_clock::now() < looked_at_ + lag_every) return;
    looked_at_ = steady_clock::now();
    look_at_topics(session, settings_);
  }

  bool outlasts(const Error& error) {
    if (!failing_since_) {
      failing_since_ = steady_clock::now();
      backoff_ = first_backoff;
      last_told_.clear();
    }
    // A file that --again had begun would be begun again.
    if (request_.again && settings_.kafka.topics.empty()) return false;
    if (request_.until_idle)
      return is_outage(error) && steady_clock::now() < *failing_since_ + settings_.give_up_after;
    // A person, or the warehouse itself, can put these right without a restart.
    return is_outage(error) || error.code() == "feed.no-place" ||
           error.code() == "warehouse.statement-failed";
  }

  void tell_of(Diagnostic problem) {
    with_state([&](Session& session, state::FeedRuns& runs) {
      runs.set_problem(problem);
      if (!problem.code.starts_with("kafka.")) look_at_lag(session);
    });
    problem.severity = Severity::warning;
    if (std::exchange(last_told_, problem.code) != problem.code) tally_.tell(problem);
  }

  // The failure that is being dealt with matters more than one here.
  void with_state(const std::function<void(Session&, state::FeedRuns&)>& work) {
    try {
      const std::unique_ptr<Session> session = session_.another();
      state::FeedRuns runs(session->store(), settings_.name);
      tally_.record(*session);
      work(*session, runs);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  static constexpr std::chrono::milliseconds first_backoff = 100ms;

  Session& session_;
  const FeedSettings& settings_;
  const IngestRequest& request_;
  Tally tally_;
  FeedFiles files_;
  bool forgot_ = false;
  std::optional<steady_clock::time_point> failing_since_;
  std::chrono::milliseconds backoff_ = first_backoff;
  std::string last_told_;
  steady_clock::time_point looked_at_;
};

}  // namespace

bool is_outage(const Error& error) {
  constexpr auto codes =
      std::to_array<std::string_view>({"warehouse.connection-lost", "warehouse.timeout",
                                       "warehouse.disk-full", "state.unavailable"});
  return error.retry() == Retry::may_help || std::ranges::contains(codes, error.code()) ||
         load::is_overtaken(error);
}

IngestResult run_feed(Session& session, const std::string& name, const IngestRequest& request) {
  const FeedSettings& settings = project::feed_named(session.config(), name);
  if (!request.files.empty()) return ingest(session, settings, request);
  if (settings.http) {
    throw Error("usage.no-source", fmt::format("the feed {} takes its records over HTTP", name),
                "run `drumlin serve`, or name files to load with the feed's settings");
  }
  return FeedRun(session, settings, request).run();
}

}  // namespace drumlin::app

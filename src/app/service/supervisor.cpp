#include "app/service/supervisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace drumlin::app {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr milliseconds first_back_off = std::chrono::seconds(1);
constexpr milliseconds longest_back_off = std::chrono::minutes(1);

// The lock lasts as long as the session's connection.
bool take_turn(Session& session, const Job& job) {
  state::Store& store = session.store();
  return store.connection().try_lock(fmt::format("job {} {}", store.id(), job.name));
}

}  // namespace

Supervisor::~Supervisor() {
  stop();
  for (Running& running : jobs_) running.thread = {};
}

void Supervisor::start(Job job) {
  const std::scoped_lock lock(mutex_);
  Running& running = jobs_.emplace_back();
  running.status.name = job.name;
  running.job = std::move(job);
  running.thread =
      std::jthread([this, &running](const std::stop_token& stop) { keep_running(running, stop); });
}

void Supervisor::keep_running(Running& running, const std::stop_token& stop) {
  const Job& job = running.job;
  std::unique_ptr<Session> session;
  bool has_turn = false;
  milliseconds back_off = first_back_off;
  while (!stop.stop_requested()) {
    const auto began = steady_clock::now();
    milliseconds pause = job.pause;
    try {
      if (!session) session = origin_.another();
      has_turn = has_turn || !job.exclusive || take_turn(*session, job);
      set_state(running, has_turn ? "running" : "standing_by");
      if (has_turn) job.work(*session, stop);
      back_off = first_back_off;
    } catch (const std::exception&) {
      session.reset();
      has_turn = false;
      if (steady_clock::now() - began > longest_back_off) back_off = first_back_off;
      pause = std::exchange(back_off, std::min(2 * back_off, longest_back_off));
      Diagnostic problem = current_problem();
      problem.evidence.clear();
      log_(with_problem(
          {.message = "job failed", .fields = {{"job", job.name}, {"retry_in_ms", pause.count()}}},
          problem));
      set_state(running, "failing", std::move(problem));
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, pause, [&] { return running.woken; });
    running.woken = false;
  }
  session.reset();
  const std::scoped_lock lock(mutex_);
  running.ended = true;
}

void Supervisor::set_state(Running& running, std::string state, std::optional<Diagnostic> problem) {
  const std::scoped_lock lock(mutex_);
  if (problem) ++running.status.failures;
  running.status.state = std::move(state);
  running.status.problem = std::move(problem);
}

void Supervisor::wake(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  for (Running& running : jobs_) running.woken |= running.job.name == name;
  changed_.notify_all();
}

std::vector<JobStatus> Supervisor::statuses() const {
  const std::scoped_lock lock(mutex_);
  std::vector<JobStatus> statuses;
  for (const Running& running : jobs_) statuses.push_back(running.status);
  return statuses;
}

void Supervisor::stop() {
  for (Running& running : jobs_) running.thread.request_stop();
}

bool Supervisor::finished() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(jobs_, &Running::ended);
}

}  // namespace drumlin::app

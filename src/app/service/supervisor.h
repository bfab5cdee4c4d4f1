// Keeps the service's background work running: each job on its own thread, with its own session.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "app/service/log.h"
#include "app/session.h"

namespace drumlin::app {

struct Job {
  std::string name;
  /// One pass, or all the work until `stop`. If it throws, it is run again with a new session,
  /// after a pause that doubles from 1 s to 1 minute.
  std::function<void(Session& session, const std::stop_token& stop)> work;
  /// Between passes.
  std::chrono::milliseconds pause = std::chrono::seconds(1);
  /// Of the replicas that share a state, one runs it, and another takes over when that one ends.
  bool exclusive = false;
};

struct JobStatus {
  std::string name;
  /// "running", "standing_by" for another replica, or "failing".
  std::string state = "running";
  /// Since the service started.
  int64_t failures = 0;
  /// While it is failing, without evidence.
  std::optional<Diagnostic> problem;
};

/// Safe on any thread.
class Supervisor {
 public:
  /// Jobs get copies of `origin`.
  Supervisor(const Session& origin, Log log) : origin_(origin), log_(std::move(log)) {}
  /// Stops the jobs, and waits for them.
  ~Supervisor();

  void start(Job job);
  /// Cuts short the pause before the job's next pass.
  void wake(std::string_view name);
  std::vector<JobStatus> statuses() const;

  /// Asks each job to finish what it has in hand.
  void stop();
  bool finished() const;

 private:
  struct Running {
    Job job;
    JobStatus status;
    bool woken = false;
    bool ended = false;
    std::jthread thread;
  };

  void keep_running(Running& running, const std::stop_token& stop);
  void set_state(Running& running, std::string state, std::optional<Diagnostic> problem = {});

  const Session& origin_;
  Log log_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Running> jobs_;
};

}  // namespace drumlin::app

// Raising and delivering alerts while other work goes on.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

/// Call it every second or so. It looks for causes less often if looking takes long.
class AlertPass {
 public:
  /// Gives a warning for each receiver that failed.
  std::vector<Diagnostic> operator()(Session& session, const std::stop_token& stop);

 private:
  std::chrono::steady_clock::time_point next_look_;
};

/// Raises what there is to raise, and delivers it with a few quick retries.
std::vector<Diagnostic> flush_alerts(Session& session);
/// The same, and what waits for its next attempt is tried now. Throws alerts.no-receiver.
std::vector<Diagnostic> send_alerts(Session& session);

/// Lives as long as a command that may give cause for alerts. It makes passes on a thread of its
/// own, and flushes when it is destroyed. Its troubles are warnings, and never fail the command.
class Alerting {
 public:
  using Warn = std::function<void(const Diagnostic&)>;

  /// Does nothing if the environment has no receivers.
  Alerting(const Session& origin, Warn warn);
  Alerting(const Alerting&) = delete;
  Alerting& operator=(const Alerting&) = delete;
  ~Alerting();

 private:
  void attempt(const std::function<std::vector<Diagnostic>(Session&)>& work) noexcept;

  std::unique_ptr<Session> session_;
  Warn warn_;
  std::vector<Diagnostic> warned_;
  std::jthread thread_;
};

}  // namespace drumlin::app

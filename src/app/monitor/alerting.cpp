#include "app/monitor/alerting.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "app/monitor/delivery.h"
#include "app/monitor/raising.h"
#include "state/alerts.h"

namespace drumlin::app {
namespace {

using std::chrono::seconds;
using std::chrono::steady_clock;

constexpr seconds grace{2};
// Enough for three attempts at a receiver that fails at once.
constexpr seconds patience{4};
// Looking for causes takes at most a twentieth of the time.
constexpr int rest_per_look = 19;

}  // namespace

std::vector<Diagnostic> AlertPass::operator()(Session& session, const std::stop_token& stop) {
  if (const auto began = steady_clock::now(); began >= next_look_) {
    update_alerts(session, grace);
    const auto took = steady_clock::now() - began;
    next_look_ = began + took + std::min<steady_clock::duration>(took * rest_per_look, seconds(30));
  }
  return deliver_alerts(session, seconds(0), stop);
}

std::vector<Diagnostic> flush_alerts(Session& session) {
  // The process that holds the lock may have looked before this one's work was done.
  const auto end = steady_clock::now() + patience;
  while (!update_alerts(session, seconds(0)) && steady_clock::now() < end) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return deliver_alerts(session, patience);
}

std::vector<Diagnostic> send_alerts(Session& session) {
  require_receivers(session);
  if (!turn_alerts_on(session)) return {};
  state::Outbox(session.store()).hurry();
  return flush_alerts(session);
}

Alerting::Alerting(const Session& origin, Warn warn) : warn_(std::move(warn)) {
  if (origin.config().alerts.receivers.empty()) return;
  session_ = origin.another();
  attempt([](Session&) { return std::vector<Diagnostic>(); });
  thread_ = std::jthread([this](const std::stop_token& stop) {
    AlertPass pass;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, grace, [&] { return stop.stop_requested(); })) {
      attempt([&](Session& session) { return pass(session, stop); });
    }
  });
}

Alerting::~Alerting() {
  if (!session_) return;
  thread_ = {};
  attempt(flush_alerts);
}

void Alerting::attempt(const std::function<std::vector<Diagnostic>(Session&)>& work) noexcept {
  std::vector<Diagnostic> warnings;
  try {
    if (turn_alerts_on(*session_)) warnings = work(*session_);
  } catch (const std::exception& error) {
    warnings = {{.code = "alerts.undelivered",
                 .message = std::string("alerts could not be sent: ") + error.what(),
                 .next_step = "the next command, or `drumlin alerts send`, does it",
                 .severity = Severity::warning}};
    session_ = session_->another();
  }
  for (Diagnostic& warning : warnings) {
    if (std::ranges::contains(warned_, warning)) continue;
    warn_(warned_.emplace_back(std::move(warning)));
  }
}

}  // namespace drumlin::app

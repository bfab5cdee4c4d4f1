#include "app/monitor/delivery.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <thread>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "notify/receivers.h"

namespace drumlin::app {
namespace {

using std::chrono::seconds;

constexpr seconds request_time{5};
constexpr seconds longest_delivery{15};

// 1 s, 2 s, 4 s and so on, up to about 4 minutes.
seconds pause_after(int attempts) { return seconds(1 << std::min(attempts - 1, 8)); }

// A link is a nicety, which must not hold an alert up.
std::string link_to(const project::Config& config, const state::Alert& alert) {
  std::string site;
  try {
    site = project::expand_variables(config.serve.url);
  } catch (const Error&) {
    return "";
  }
  if (site.empty()) return "";
  if (!site.ends_with('/')) site += '/';
  if (!alert.plan_id.empty()) return site + "#/plans/" + alert.plan_id;
  return config.feeds.contains(alert.feed) ? site + "#/feeds/" + alert.feed : site;
}

notify::Message message_of(const Session& session, state::Alert alert, bool resolves) {
  std::string link = link_to(session.config(), alert);
  return {std::move(alert), resolves, session.environment().name, std::move(link)};
}

class Courier {
 public:
  explicit Courier(Session& session)
      : session_(session), store_(session.store()), outbox_(store_) {}

  std::vector<Diagnostic> run(seconds patience, const std::stop_token& stop) {
    const Instant horizon = store_.now() + patience;
    const auto end = std::chrono::steady_clock::now() + longest_delivery;
    while (!stop.stop_requested() && !due_by(horizon).empty() &&
           std::chrono::steady_clock::now() + request_time < end) {
      if (send_round(horizon)) continue;
      if (patience == seconds(0)) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    std::vector<Diagnostic> warnings;
    for (const auto& [receiver, problem] : problems_) {
      warnings.push_back(
          {.code = "alerts.undelivered",
           .message = fmt::format("an alert for {} was not delivered: {}", receiver, problem),
           .next_step = "it is kept, and tried again; `drumlin alerts list` shows what waits",
           .severity = Severity::warning});
    }
    return warnings;
  }

 private:
  struct Errand {
    const project::Receiver* receiver;
    state::Delivery delivery;
    std::future<notify::Attempt> attempt;
  };

  std::vector<Errand> due_by(Instant time) {
    std::vector<Errand> errands;
    for (const project::Receiver& receiver : session_.config().alerts.receivers) {
      std::optional<state::Delivery> next = outbox_.next(receiver.name);
      if (next && next->due_at <= time) errands.push_back({&receiver, std::move(*next)});
    }
    return errands;
  }

  // One message to each receiver. False if none is due yet, or another process is sending.
  bool send_round(Instant horizon) {
    const std::optional<state::Lease> lock = store_.try_lease({.name = "drumlin: sending alerts"});
    if (!lock) return false;
    std::vector<Errand> errands = due_by(std::min(horizon, store_.now()));
    for (Errand& errand : errands) {
      const state::Delivery& delivery = errand.delivery;
      errand.attempt = std::async(
          std::launch::async, notify::post, *errand.receiver,
          message_of(session_, outbox_.find(delivery.alert_id).value(), delivery.resolves),
          request_time);
    }
    for (Errand& errand : errands) record(errand.delivery, errand.attempt.get());
    return !errands.empty();
  }

  void record(state::Delivery& delivery, const notify::Attempt& attempt) {
    ++delivery.attempts;
    delivery.problem = attempt.problem;
    if (attempt.problem.empty()) {
      delivery.status = "sent";
      problems_.erase(delivery.receiver);
    } else {
      delivery.due_at = store_.now() + pause_after(delivery.attempts);
      problems_[delivery.receiver] = attempt.problem;
      if (!attempt.only_this_message) outbox_.postpone(delivery.receiver, delivery.due_at);
    }
    outbox_.save(delivery);
  }

  Session& session_;
  state::Store& store_;
  state::Outbox outbox_;
  std::map<std::string, std::string> problems_;
};

}  // namespace

std::vector<Diagnostic> deliver_alerts(Session& session, seconds patience,
                                       const std::stop_token& stop) {
  return Courier(session).run(patience, stop);
}

AlertList list_alerts(Session& session, int64_t resolved) {
  state::Outbox outbox(session.store());
  AlertList list{.has_receivers = !session.config().alerts.receivers.empty()};
  for (state::Alert& alert : outbox.latest(resolved)) {
    std::vector<state::Delivery> deliveries = outbox.deliveries(alert.id);
    list.alerts.push_back({std::move(alert), std::move(deliveries)});
  }
  return list;
}

void require_receivers(const Session& session) {
  if (!session.config().alerts.receivers.empty()) return;
  throw Error(
      "alerts.no-receiver",
      fmt::format("the environment {} has no receiver of alerts", session.environment().name),
      fmt::format("add an [[alerts.receiver]] to {}", project::config_file));
}

std::vector<ReceiverTest> test_receivers(Session& session, const std::optional<std::string>& name) {
  require_receivers(session);
  const state::Alert alert{.kind = "test",
                           .summary = "This is a test of Drumlin's alerts",
                           .details = {"Sent by " + printable(session.actor())},
                           .id = random_id(),
                           .raised_at = session.clock()(),
                           .resolved_at = session.clock()()};
  std::vector<ReceiverTest> results;
  std::vector<std::string> names;
  for (const project::Receiver& receiver : session.config().alerts.receivers) {
    names.push_back(receiver.name);
    if (name && *name != receiver.name) continue;
    const auto post = [&](bool resolves) {
      return notify::post(receiver, message_of(session, alert, resolves), request_time).problem;
    };
    std::string problem = post(false);
    if (problem.empty() && receiver.type != project::Receiver::Type::slack) problem = post(true);
    results.push_back({receiver.name, std::move(problem)});
  }
  if (name && results.empty()) {
    throw Error("alerts.no-receiver",
                fmt::format("the environment {} has no receiver named {}",
                            session.environment().name, *name),
                suggestion(*name, names));
  }
  return results;
}

}  // namespace drumlin::app

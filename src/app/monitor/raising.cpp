#include "app/monitor/raising.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "app/monitor/causes.h"
#include "base/text.h"
#include "state/counters.h"

namespace drumlin::app {
namespace {

constexpr auto since_mark = "alerts since";
// A change that reaches thousands of tables must not send thousands of messages.
constexpr int most_of_a_kind = 20;
// A feed may fail and recover many times in a row.
constexpr std::chrono::minutes feed_quiet{15};

std::vector<state::Addressee> addressees(const project::AlertSettings& settings, bool pages) {
  std::vector<state::Addressee> all;
  for (const project::Receiver& receiver : settings.receivers) {
    if (receiver.pages_only && !pages) continue;
    all.push_back({receiver.name, pages || receiver.type != project::Receiver::Type::slack});
  }
  return all;
}

class Update {
 public:
  Update(Session& session, Instant proposed_by)
      : session_(session), outbox_(session.store()), proposed_by_(proposed_by) {}

  void run(const std::vector<Cause>& causes) {
    for (state::Alert& alert : outbox_.firing()) {
      std::string key = alert.key;
      unclaimed_[std::move(key)] = std::move(alert);
    }
    std::vector<const Cause*> fresh;
    for (const Cause& cause : causes) {
      if (!keys_.insert(cause.alert.key).second) continue;
      if (keep(cause.alert)) {
        ++of_kind_[group(cause.alert)];
      } else if (is_ripe(cause)) {
        fresh.push_back(&cause);
      }
    }
    raise(fresh);
    for (const auto& [key, alert] : unclaimed_) outbox_.resolve(alert.id);
    outbox_.tidy();
  }

 private:
  using Group = std::pair<std::string, bool>;

  static Group group(const state::Alert& alert) { return {alert.kind, alert.pages}; }

  bool keep(const state::Alert& alert) {
    const auto firing = unclaimed_.extract(alert.key);
    if (firing.empty()) return false;
    if (firing.mapped().summary != alert.summary || firing.mapped().details != alert.details) {
      outbox_.reword(alert);
    }
    return true;
  }

  bool is_ripe(const Cause& cause) {
    if (cause.alert.kind != feed_failing) return cause.proposed_at <= proposed_by_;
    return outbox_.last_resolved(cause.alert.key).value_or(Instant{}) <
           session_.store().now() - feed_quiet;
  }

  void raise(const std::vector<const Cause*>& fresh) {
    const auto send = [&](const state::Alert& alert) {
      outbox_.raise(alert, addressees(session_.config().alerts, alert.pages));
    };
    std::map<Group, int> left_out;
    for (const Cause* cause : fresh) {
      if (++of_kind_[group(cause->alert)] > most_of_a_kind) {
        ++left_out[group(cause->alert)];
      } else {
        send(cause->alert);
      }
    }
    for (const auto& [which, count] : left_out) {
      const auto& [kind, pages] = which;
      const state::Alert rest{
          .key = fmt::format("more {} {}", kind, pages),
          .kind = kind,
          .pages = pages,
          .summary = fmt::format("{} of the kind {}", counted(count, "more alert"), kind),
          .details = {fmt::format("Each is sent when fewer than {} fire.", most_of_a_kind)}};
      if (!keep(rest)) send(rest);
    }
  }

  Session& session_;
  state::Outbox outbox_;
  Instant proposed_by_;
  /// The firing alerts for which no cause has been seen yet, by key.
  std::map<std::string, state::Alert> unclaimed_;
  std::set<std::string> keys_;
  std::map<Group, int> of_kind_;
};

}  // namespace

bool turn_alerts_on(Session& session) {
  if (session.config().alerts.receivers.empty() || session.offline() || session.options().sandbox)
    return false;
  state::Store& store = session.store();
  state::Counters counters(store);
  if (counters.mark(since_mark)) return true;
  store.connection().transact([&] {
    if (!counters.mark(since_mark)) counters.set_mark(since_mark, format_instant(store.now()));
  });
  return true;
}

// The lock keeps a process with an older view from raising again what another has resolved.
bool update_alerts(Session& session, std::chrono::seconds grace) {
  state::Store& store = session.store();
  const std::optional<state::Lease> lock = store.try_lease({.name = "drumlin: raising alerts"});
  if (!lock) return false;
  const Instant since =
      state::Counters(store).mark(since_mark).and_then(parse_instant).value_or(store.now());
  const std::vector<Cause> causes = standing_causes(session, since);
  Update update(session, store.now() - grace);
  store.connection().transact([&] { update.run(causes); });
  return true;
}

}  // namespace drumlin::app

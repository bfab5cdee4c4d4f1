#include "app/service/jobs.h"
#include "app/feed/feeds.h"

#include <exception>
#include <set>
#include <utility>

#include "app/monitor/alerting.h"
#include "app/monitor/raising.h"
#include "app/registry/watch.h"
#include "app/review.h"
#include "schema/feed_settings.h"

namespace drumlin::app {
namespace {

using std::chrono::steady_clock;

LogLine plan_line(std::string message, const state::StoredPlan& stored) {
  return {.message = std::move(message),
          .fields = {{"plan", stored.plan.id}, {"table", to_string(stored.plan.table)}}};
}

void log_plans(const Log& log, const std::string& message,
               const std::vector<state::StoredPlan>& plans) {
  for (const state::StoredPlan& stored : plans) {
    LogLine line = plan_line(message, stored);
    // The problem's words may quote the value that a check met.
    if (stored.problem) {
      line.level = LogLine::Level::warning;
      line.fields.emplace_back("code", stored.problem->code);
    }
    log(line);
  }
}

// Applies each plan that may start and that nobody else is about to run.
class Migrations {
 public:
  Migrations(Session& session, Log log) : log_(std::move(log)) { note_unfinished(session); }

  void operator()(Session& session, const std::stop_token& stop) {
    note_unfinished(session);
    log_plans(log_, "plan recovered", session.reconciler().recover());

    std::exception_ptr failure;
    const auto attempt = [&](const auto& work) {
      try {
        if (!stop.stop_requested()) work();
      } catch (const Error&) {
        failure = std::current_exception();  // One table does not hold up the others.
      }
    };
    for (const TableName& table : std::set(cut_short_)) {
      attempt([&] {
        const auto lease = session.store().try_lease(table);
        if (!lease) return;
        unpark(session, table);
        cut_short_.erase(table);
      });
    }
    for (const state::StoredPlan& stored : candidates(session.store())) {
      // Closing keys is part of a model's load, which `run` does.
      if (stored.plan.request.close_keys || !session.reconciler().may_start(stored)) continue;
      attempt([&] { apply_now(session, stored); });
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  // Any job may be the one that finishes such a plan, so this is also done before they start.
  void note_unfinished(Session& session) {
    for (const state::StoredPlan& stored : session.store().unfinished_plans()) {
      cut_short_.insert(stored.plan.table);
    }
  }

  // A feed's safe change that met a closed window must not wait for the feed's next record. To find
  // those, every open plan is read, so that is done less often.
  std::vector<state::StoredPlan> candidates(state::Store& store) {
    if (steady_clock::now() < next_full_look_) return store.approved_plans();
    next_full_look_ = steady_clock::now() + std::chrono::seconds(30);
    std::vector<state::StoredPlan> plans = store.open_plans();
    std::erase_if(plans, [](const state::StoredPlan& stored) {
      return stored.status != state::Status::approved &&
             stored.plan.origin.kind != Origin::Kind::feed;
    });
    return plans;
  }

  void apply_now(Session& session, const state::StoredPlan& seen) {
    const auto lease = session.store().try_lease(seen.plan.table);
    if (!lease || session.store().find(seen.plan.id).status != seen.status) return;
    session.forget_lineage();
    cut_short_.insert(seen.plan.table);
    const migrate::Outcome outcome = apply(session, seen.plan.id).outcome;
    cut_short_.erase(seen.plan.table);
    log_plans(log_, "plan applied", outcome.applied);
    log_plans(log_, "plan failed", outcome.failed);
    log_plans(log_, "plan not applied", outcome.refused);
  }

  Log log_;
  steady_clock::time_point next_full_look_;
  /// Tables whose parked values may still be due to move to a new column.
  std::set<TableName> cut_short_;
};

// Says each problem once, for as long as it lasts.
class Watcher {
 public:
  explicit Watcher(Log log) : log_(std::move(log)) {}

  void operator()(Session& session, const std::stop_token& /*stop*/) {
    session.forget_lineage();
    const WatchReport report = watch(session, {.propose = session.config().serve.propose});
    for (const WatchedSubject& subject : report.subjects) {
      log_plans(log_, "plan applied", subject.applied);
    }
    const std::set<std::string> before = std::exchange(said_, {});
    for (const Diagnostic& problem : report.diagnostics) {
      said_.insert(problem.message);
      if (!before.contains(problem.message)) log_(with_problem({.message = "watcher"}, problem));
    }
  }

 private:
  Log log_;
  std::set<std::string> said_;
};

Job feed_job(const std::string& name, const Log& log) {
  const auto on_setback = [=](const Diagnostic& setback) {
    log(with_problem({.message = "feed", .fields = {{"feed", name}}}, setback));
  };
  return {"feed " + name, [=](Session& session, const std::stop_token& stop) {
            run_feed(session, name, {.stop = stop, .on_setback = on_setback});
          }};
}

}  // namespace

std::vector<Job> service_jobs(Session& session, const Log& log) {
  std::vector<Job> jobs;
  for (const auto& [name, feed] : session.config().feeds) {
    if (!feed->http) jobs.push_back(feed_job(name, log));
  }
  jobs.push_back({.name = "migrations", .work = Migrations(session, log), .exclusive = true});
  if (const auto pause = session.config().serve.watch_every; pause.count() > 0) {
    jobs.push_back({std::string(watcher_job), Watcher(log), pause, true});
  }
  if (turn_alerts_on(session)) {
    jobs.push_back({"alerts", [log, pass = AlertPass()](Session& own, const auto& stop) mutable {
                      for (const Diagnostic& warning : pass(own, stop)) {
                        log(with_problem({.message = "alerts"}, warning));
                      }
                    }});
  }
  return jobs;
}

}  // namespace drumlin::app

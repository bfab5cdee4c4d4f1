#include "app/monitor/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "app/monitor/counting.h"
#include "app/monitor/figures.h"
#include "app/monitor/tallied.h"
#include "app/registry/watch_manual.h"
#include "base/digest.h"
#include "base/text.h"
#include "state/counters.h"
#include "state/standing.h"

namespace drumlin::app {
namespace {

using Lines = std::vector<std::string>;

constexpr size_t most_lines = 8;
constexpr size_t max_line_characters = 300;

Lines first_few(Lines lines, std::string_view noun) {
  if (lines.size() <= most_lines) return lines;
  const auto more = static_cast<long long>(lines.size() - most_lines);
  lines.resize(most_lines);
  lines.push_back(fmt::format("and {}", counted(more, fmt::format("more {}", noun))));
  return lines;
}

Lines change_lines(const std::vector<plan::Change>& changes) {
  Lines lines;
  for (const plan::Change& change : changes) lines.push_back(plan::in_words(change));
  return first_few(std::move(lines), "change");
}

std::string failure_words(const state::Entry& entry) {
  if (entry.event == "undo_failed") return "could not be undone";
  if (entry.event == "rolled_back") return "failed a check, and was rolled back";
  if (entry.event == "applied") return "failed a check, and cannot be rolled back";
  return "failed";
}

// The diffs of one feed, or of one account, and how they divide among the other.
struct Churn {
  int64_t diffs = 0;
  Instant latest;
  std::map<std::string, int64_t> parts;

  void add(const std::string& part, const state::Count& count) {
    diffs += parts[part] = std::llround(count.amount);
    latest = std::max(latest, count.latest);
  }
};

class Finder {
 public:
  Finder(Session& session, Instant since)
      : session_(session), store_(session.store()), standing_(store_), since_(since) {}

  std::vector<Cause> run() {
    for (const state::Entry& entry : standing_.failures()) failure(entry);
    for (const std::string& id : standing_.waiting_since(since_)) {
      // A plan that is held after its failure has been told of.
      if (failed_.contains(id)) continue;
      if (const auto stored = store_.with_id(id)) waiting(*stored);
    }
    const auto recent = state::Counters(store_).recent(store_.now() - state::recent_span);
    churn(recent);
    for (const state::Count& count : recent) {
      if (count.latest >= since_) occurrence(count);
    }
    for (const FeedLag& feed : feed_lags(session_)) {
      if (feed.problem_code.empty()) continue;
      add({.key = feed.feed,
           .kind = feed_failing,
           .summary = fmt::format("The feed {} is held up by {}", feed.feed, feed.problem_code),
           .details = {command("feed list")},
           .feed = feed.feed});
    }
    return std::move(causes_);
  }

 private:
  // The given key need only tell it from others of its kind.
  void add(state::Alert alert, Instant proposed_at = {}) {
    alert.key = digest(alert.kind + " " + alert.key);
    const auto clean = [](std::string& text) {
      text = std::string(first_characters(printable(text), max_line_characters));
    };
    for (std::string* text : {&alert.summary, &alert.table, &alert.feed}) clean(*text);
    std::ranges::for_each(alert.details, clean);
    causes_.push_back({std::move(alert), proposed_at});
  }

  std::string command(std::string_view words) const {
    return fmt::format("See: drumlin {} --env {}", words, store_.environment());
  }

  void failure(const state::Entry& entry) {
    if (entry.at < since_) return;
    failed_.insert(entry.plan_id);
    const std::string table = to_string(entry.table);
    Lines details = change_lines(entry.changes);
    if (!entry.code.empty()) details.push_back("Code: " + entry.code);
    const auto check = std::ranges::find(entry.checks, false, &state::CheckResult::passed);
    if (check != entry.checks.end()) details.push_back("Failed check: " + check->name);
    details.push_back(command("show " + entry.plan_id));
    add({.key = entry.plan_id,
         .kind = "migration_failed",
         .pages = true,
         .summary = fmt::format("A migration of {} {}", table, failure_words(entry)),
         .details = std::move(details),
         .table = table,
         .plan_id = entry.plan_id});
  }

  // A plan gets a new id whenever it grows, so the key is made of what it is about.
  void waiting(const state::StoredPlan& stored) {
    const plan::Plan& plan = stored.plan;
    std::string broken;
    for (const plan::Change& change : plan.changes) {
      if (change.change_class != plan::ChangeClass::breaking) continue;
      broken += fmt::format("\n{} {} {}", change.kind, change.column,
                            change.column.empty() ? "" : change.to);
    }
    // Whoever asks to drop an old column knows of it.
    const bool pages = !broken.empty() && plan.request.retire.empty();
    const std::string table = to_string(plan.table);
    Lines details = change_lines(plan.changes);
    for (const std::string& line : first_few(plan.request.impact, "reader")) {
      details.push_back("Affects: " + line);
    }
    details.push_back(command("show " + plan.id));
    const bool refused = plan.verdict.decision == plan::Decision::refuse;
    add({.key = fmt::format("{}\n{}\n{}", table, plan.origin.name, pages ? broken : plan.subject),
         .kind = pages ? "breaking_change" : "review_needed",
         .pages = pages,
         .summary = fmt::format("A {}change to {} {}", pages ? "breaking " : "", table,
                                refused ? "is refused" : "waits for review"),
         .details = std::move(details),
         .table = table,
         .plan_id = plan.id},
        stored.proposed_at);
  }

  void churn(const std::vector<state::Count>& recent) {
    std::map<std::string, Churn> feeds;
    std::map<std::string, Churn> accounts;
    for (const state::Count& count : recent) {
      const auto& [name, feed, account] = count.series;
      if (name != tallied::diffs) continue;
      feeds[feed].add(account, count);
      if (!account.empty()) accounts[account].add(feed, count);
    }
    for (const auto& [feed, churn] : feeds) {
      // One account's is told of once.
      if (churn.parts.size() > 1 || churn.parts.contains("")) unusual("feed", feed, churn);
    }
    for (const auto& [account, churn] : accounts) unusual("account", account, churn);
  }

  void unusual(std::string_view what, const std::string& name, const Churn& churn) {
    const int64_t limit = session_.config().alerts.max_diffs_per_day;
    if (churn.diffs <= limit || churn.latest < since_) return;
    const bool of_feed = what == "feed";
    std::vector<std::pair<std::string, int64_t>> parts(std::from_range, churn.parts);
    std::ranges::stable_sort(parts, std::greater(), [](const auto& part) { return part.second; });
    const std::string_view other = of_feed ? "account" : "feed";
    Lines lines;
    for (const auto& [part, diffs] : parts) {
      if (!part.empty()) lines.push_back(fmt::format("{} from the {} {}", diffs, other, part));
    }
    lines = first_few(std::move(lines), other);
    lines.push_back(command("status"));
    add({.key = fmt::format("{} {}", what, name),
         .kind = "churn",
         .summary = fmt::format("The {} {} changed its schema {} within a day, which is over {}",
                                what, name, counted(churn.diffs, "time"), limit),
         .details = std::move(lines),
         .feed = of_feed ? name : ""});
  }

  void occurrence(const state::Count& count) {
    const auto& [name, first, second] = count.series;
    const long long amount = std::llround(count.amount);
    if (name == tallied::noteworthy_entry) {
      noteworthy(standing_.entries_after(std::stoll(first) - 1, 1).at(0));
    } else if (name == tallied::decode_errors) {
      add({.key = first,
           .kind = "dead_letters",
           .summary =
               fmt::format("{} has had {} within a day", first, counted(amount, "dead letter")),
           .details = {command("dead-letters list")},
           .feed = first});
    } else if (name == tallied::errors_after_plan) {
      add({.key = first,
           .kind = "errors_after_migration",
           .summary = fmt::format("{} had {} within an hour after a migration", first,
                                  counted(amount, "decode or type error")),
           .details = {command("show " + second)},
           .plan_id = second,
           .feed = first});
    } else if (name == tallied::incompatible_sources) {
      add({.key = "source of " + first,
           .kind = "incompatible_schema",
           .summary = fmt::format("The source of {} sent {} within a day", first,
                                  counted(amount, "incompatible schema")),
           .details = {command("history")},
           .table = first});
    } else if (name == tallied::refused_schemas) {
      add({.key = first,
           .kind = "incompatible_schema",
           .summary = fmt::format("The registry refused {} for {} within a day",
                                  counted(amount, "incompatible schema"), first),
           .details = {command("registry list")}});
    }
  }

  void noteworthy(const state::Entry& entry) {
    const bool by_hand = entry.event == manual_event;
    const std::string table = to_string(entry.table);
    Lines details = change_lines(entry.changes);
    details.push_back(command("history"));
    add({.key = std::to_string(entry.number),
         .kind = by_hand ? "manual_change" : "breaking_change_applied",
         .pages = by_hand && std::ranges::contains(entry.changes, plan::ChangeClass::breaking,
                                                   &plan::Change::change_class),
         .summary = by_hand ? fmt::format("{} was changed outside Drumlin", table)
                            : fmt::format("Policy let a breaking change to {} through", table),
         .details = std::move(details),
         .table = table,
         .plan_id = entry.plan_id});
  }

  Session& session_;
  state::Store& store_;
  state::Standing standing_;
  Instant since_;
  std::set<std::string> failed_;
  std::vector<Cause> causes_;
};

}  // namespace

std::vector<Cause> standing_causes(Session& session, Instant since) {
  count_history(session);
  return Finder(session, since).run();
}

}  // namespace drumlin::app

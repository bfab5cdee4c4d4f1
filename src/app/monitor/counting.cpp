#include "app/monitor/counting.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <ranges>
#include <vector>

#include "app/monitor/tallied.h"
#include "app/registry/registry.h"
#include "app/registry/watch_manual.h"
#include "base/interrupt.h"
#include "state/counters.h"
#include "state/standing.h"

namespace drumlin::app {
namespace {

// Each page is a transaction, which other writers wait for. The first is counted even after Ctrl-C,
// so that a command that is stopped still tells of its work.
constexpr int64_t page = 500;
constexpr auto ledger_mark = "ledger counted";
constexpr std::chrono::hours after_migration{1};

bool has_change(const state::Entry& entry, std::string_view kind) {
  return std::ranges::contains(entry.changes, kind, &plan::Change::kind);
}

bool changes_columns(const state::Entry& entry) {
  return std::ranges::any_of(entry.changes, [](const auto& it) { return !it.column.empty(); });
}

// An entry from before codes were recorded shows a canary's rollback by its failed check.
bool went_wrong(const state::Entry& entry) {
  return entry.event == "failed" || !entry.code.empty() ||
         std::ranges::contains(entry.checks, false, &state::CheckResult::passed);
}

class LedgerCount {
 public:
  explicit LedgerCount(state::Store& store) : store_(store), counters_(store), standing_(store) {}

  void run() {
    // Most calls find nothing new, and need not wait for another writer to learn that.
    for (bool first = true; !standing_.entries_after(reached(), 1).empty(); first = false) {
      if (!first) stop_if_interrupted();
      store_.connection().transact([&] { count_page(); });
    }
  }

 private:
  int64_t reached() { return std::stoll(counters_.mark(ledger_mark).value_or("0")); }

  void count_page() {
    const std::vector<state::Entry> entries = standing_.entries_after(reached(), page);
    if (entries.empty()) return;
    tally_ = {};
    deploy_times_.clear();
    for (const state::Entry& entry : entries) count(entry);
    counters_.add(tally_);
    counters_.add_deploy_times(deploy_times_);
    counters_.set_mark(ledger_mark, std::to_string(entries.back().number));
  }

  void count(const state::Entry& entry) {
    const std::string& event = entry.event;
    if (event == "rejected") return standing_.remove_failure(entry.plan_id);
    if (event == manual_event) {
      tally_.add({tallied::manual_changes}, entry.at);
      return note(entry);
    }
    if (event == "incompatible") {
      return tally_.note({tallied::incompatible_sources, to_string(entry.table)}, entry.at);
    }
    if (event != "applied" && event != "failed" && event != "rolled_back" && event != "undo_failed")
      return;

    const std::string origin = entry.origin.kind == Origin::Kind::feed ? "feed" : "model";
    tally_.add({tallied::backfill_bytes}, entry.at, static_cast<double>(entry.bytes));
    tally_.add({tallied::backfill_cost}, entry.at, entry.cost);
    if (went_wrong(entry)) {
      // An undo that fails ends in another entry, once it has been put right.
      if (event != "undo_failed") tally_.add({tallied::failed, origin}, entry.at);
      return standing_.add_failure(entry);
    }
    standing_.remove_failure(entry.plan_id);
    if (event == "applied") return count_success(entry, origin);
    if (!has_change(entry, "load")) tally_.add({tallied::rolled_back, origin}, entry.at);
  }

  void count_success(const state::Entry& entry, const std::string& origin) {
    tally_.add({tallied::applied, origin}, entry.at);
    for (const plan::Change& change : entry.changes) {
      tally_.add({tallied::changes, std::string(to_string(change.change_class)), change.kind},
                 entry.at);
      if (change.kind == "rename_column") tally_.add({tallied::renames, origin}, entry.at);
      if (change.change_class == plan::ChangeClass::breaking && !change.column.empty() &&
          !entry.why.starts_with("approved by")) {
        note(entry);
      }
    }
    // A model that replaces or empties its table on each run detects nothing by that.
    if (changes_columns(entry) || has_change(entry, "create_table")) time(entry);

    // Another plan has now done what one failed to do.
    for (const state::Entry& failure : standing_.failures(entry.table)) {
      const auto is_done = [&](const plan::Change& change) {
        return std::ranges::contains(entry.changes, change.column, &plan::Change::column);
      };
      if (std::ranges::all_of(failure.changes, is_done)) standing_.remove_failure(failure.plan_id);
    }
  }

  void time(const state::Entry& entry) {
    const std::optional<Instant> detected = standing_.first_proposed(entry);
    if (!detected || *detected > entry.at) return;
    const double seconds = std::chrono::duration<double>(entry.at - *detected).count();
    const auto* const bound = std::ranges::lower_bound(tallied::deploy_bounds, seconds);
    tally_.add(
        {tallied::deploys, bound == tallied::deploy_bounds.end() ? "+Inf" : std::to_string(*bound)},
        entry.at);
    tally_.add({tallied::deploy_seconds}, entry.at, seconds);
    deploy_times_[entry.number] = seconds;
  }

  void note(const state::Entry& entry) {
    tally_.note({tallied::noteworthy_entry, std::to_string(entry.number)}, entry.at);
  }

  state::Store& store_;
  state::Counters counters_;
  state::Standing standing_;
  state::Tally tally_;
  std::map<int64_t, double> deploy_times_;
};

// A feed whose records come with schemas keeps those beside the versions of its table's fields.
constexpr std::string_view source_suffix = "-source";

bool is_from_a_feed(const state::SchemaVersion& version) {
  return version.source != "registered" && version.source != "followed";
}

bool is_a_feeds_source(const state::SchemaVersion& version) {
  return is_from_a_feed(version) && version.subject.ends_with(source_suffix);
}

// A version that a feed met or that `watch` followed is recorded whatever its subject's level.
bool breaks_its_level(Registry& registry, const state::SchemaVersion& version) {
  if (version.source == "registered") return false;
  // A table's schema allows any other field, so to the letter each new one would be a conflict.
  const bool of_a_table = is_from_a_feed(version) && !is_a_feeds_source(version);
  const auto is_other = [](const contract::FieldChange& change) { return change.kind != "added"; };
  if (of_a_table && (std::ranges::none_of(version.changes, is_other) ||
                     registry.state().version(version.subject + std::string(source_suffix)))) {
    return false;
  }
  const auto earlier = registry.state().versions(version.subject, 1, version.version);
  if (earlier.empty()) return false;
  try {
    const auto conflicts = contract::conflicts(*registry.read(version), *registry.read(earlier[0]),
                                               registry.level(version.subject));
    return std::ranges::any_of(conflicts, [&](const contract::Conflict& conflict) {
      return !of_a_table || std::ranges::any_of(version.changes, [&](const auto& change) {
        return is_other(change) && change.field == conflict.reason.field;
      });
    });
  } catch (const Error& error) {
    // Schemas that are too large to compare must not hold up the counting of all after them.
    if (!error.code().starts_with("contract.")) throw;
    return false;
  }
}

void count_version(Registry& registry, const state::SchemaVersion& version, state::Tally& tally) {
  const std::string& feed = version.feed.empty() ? version.subject : version.feed;
  const Instant at = version.recorded_at;
  if (breaks_its_level(registry, version)) tally.add({tallied::incompatible, feed}, at);
  if (version.changes.empty() || is_a_feeds_source(version)) return;
  const auto added = std::ranges::count(version.changes, "added", &contract::FieldChange::kind);
  tally.add({tallied::diffs, feed, version.account}, at);
  tally.add({tallied::fields_added, feed, version.account}, at, static_cast<double>(added));
}

void count_versions(Session& session) {
  Registry registry(session);
  for (bool first = true; !registry.state().uncounted(1).empty(); first = false) {
    if (!first) stop_if_interrupted();
    session.store().connection().transact([&] {
      state::Tally tally;
      for (const state::SchemaVersion& version : registry.state().uncounted(page)) {
        count_version(registry, version, tally);
        registry.state().set_counted(version);
      }
      state::Counters(session.store()).add(tally);
    });
  }
}

// The table's latest migration, if the records came within an hour after it.
std::optional<std::string> migration_before(state::Store& store, const LoadErrors& errors) {
  constexpr int64_t most_entries = 20;
  const Instant came = errors.came_at.value_or(store.now());
  for (const state::Entry& entry :
       store.history(errors.table, most_entries) | std::views::reverse) {
    if (entry.at < came - after_migration) break;
    if (entry.at <= came && entry.event == "applied" && changes_columns(entry))
      return entry.plan_id;
  }
  return std::nullopt;
}

}  // namespace

void count_history(Session& session) {
  LedgerCount(session.store()).run();
  count_versions(session);
}

void count_load_errors(Session& session, const LoadErrors& errors) {
  if (errors.decode == 0 && errors.type == 0) return;
  state::Store& store = session.store();
  const Instant now = store.now();
  const auto decode = static_cast<double>(errors.decode);
  const auto type = static_cast<double>(errors.type);
  state::Tally tally;
  tally.add({tallied::decode_errors, errors.feed}, now, decode);
  tally.add({tallied::type_errors, errors.feed}, now, type);
  if (const auto plan_id = migration_before(store, errors)) {
    tally.add({tallied::decode_errors_after, errors.feed}, now, decode);
    tally.add({tallied::type_errors_after, errors.feed}, now, type);
    tally.note({tallied::errors_after_plan, errors.feed, *plan_id}, now, decode + type);
  }
  state::Counters(store).add(tally);
}

void count_refused_schema(Session& session, const std::string& subject) {
  state::Tally tally;
  tally.add({tallied::incompatible, subject}, session.store().now());
  tally.note({tallied::refused_schemas, subject}, session.store().now());
  state::Counters(session.store()).add(tally);
}

}  // namespace drumlin::app

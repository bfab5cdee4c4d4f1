#include "app/feed/tally.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "app/feed/feed_table.h"
#include "app/monitor/counting.h"
#include "state/feed_runs.h"

namespace drumlin::app {
namespace {

constexpr size_t listed_fields = 100;
constexpr size_t listed_dead_letters = 10;
// A run may last for months.
constexpr size_t listed_events = 1000;

}  // namespace

Tally::Tally(std::string feed, const IngestRequest& request)
    : request_(request), result_{.feed = std::move(feed)} {}

void Tally::name_table(const TableName& table) {
  const std::scoped_lock lock(mutex_);
  result_.table = table;
}

void Tally::begin_source(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto [found, is_new] = sources_.emplace(name, result_.files.size());
  // A feed comes back to its sources, but each file of a command line has a line of its own.
  if (!is_new && !request_.files.empty()) found->second = result_.files.size();
  source_ = found->second;
  if (source_ == result_.files.size()) result_.files.push_back({name});
}

void Tally::add_skipped(int64_t lines) {
  const std::scoped_lock lock(mutex_);
  result_.files[source_].lines_skipped += lines;
}

void Tally::add_erased(int64_t records) {
  const std::scoped_lock lock(mutex_);
  result_.erased += records;
}

void Tally::add(const StoredBatch& batch) {
  const std::scoped_lock lock(mutex_);
  Unrecorded& unrecorded = unrecorded_[batch.table];
  unrecorded.rows += batch.rows;
  unrecorded.misfits += batch.misfits;
  if (!unrecorded.came_at) unrecorded.came_at = batch.came_at;
  result_.rows += batch.rows;
  result_.tables[batch.table] += batch.rows;
  result_.files[source_].rows += batch.rows;
  result_.deleted += batch.written.deleted;
  result_.late += batch.written.late;
  for (const ParkedField& parked : batch.parked) {
    unrecorded.parked += parked.values;
    result_.values_parked += parked.values;
    const auto listed = std::ranges::find(result_.parked, parked.field, &ParkedField::field);
    if (listed != result_.parked.end()) {
      listed->values += parked.values;
    } else if (result_.parked.size() < listed_fields) {
      result_.parked.push_back(parked);
    }
  }
}

void Tally::add(const TableName& table, std::span<const state::DeadLetter> letters,
                const std::string& source) {
  const std::scoped_lock lock(mutex_);
  unrecorded_[table].dead_letters += std::ssize(letters);
  result_.dead_letters += std::ssize(letters);
  for (const state::DeadLetter& letter : letters) {
    if (result_.first_dead_letters.size() == listed_dead_letters) break;
    const Place place{source.empty() ? letter.source : source,
                      static_cast<int>(std::min<int64_t>(letter.line, INT32_MAX))};
    result_.first_dead_letters.push_back(
        {.code = letter.code, .message = letter.reason, .place = place});
  }
}

void Tally::add_applied(std::vector<plan::Plan> plans) {
  const std::scoped_lock lock(mutex_);
  for (plan::Plan& plan : plans) {
    if (result_.applied.size() < listed_events) result_.applied.push_back(std::move(plan));
  }
}

void Tally::warn(std::span<const Diagnostic> warnings) {
  const std::scoped_lock lock(mutex_);
  for (const Diagnostic& warning : warnings) {
    const auto same = [&](const Diagnostic& given) {
      return given.code == warning.code && given.message == warning.message;
    };
    if (result_.warnings.size() == listed_events || std::ranges::any_of(result_.warnings, same))
      continue;
    result_.warnings.push_back(warning);
    // Nobody waits for the result of a feed that goes on.
    if (request_.on_setback && request_.files.empty() && !request_.until_idle)
      request_.on_setback(warning);
  }
}

void Tally::tell(IngestProgress progress) {
  const std::scoped_lock lock(mutex_);
  progress.rows = result_.rows;
  if (request_.on_progress) request_.on_progress(progress);
}

void Tally::tell(const Diagnostic& setback) {
  const std::scoped_lock lock(mutex_);
  if (request_.on_setback) request_.on_setback(setback);
}

void Tally::tell_checkpoints(std::span<const std::string> lines) {
  const std::scoped_lock lock(mutex_);
  if (request_.on_checkpoint) std::ranges::for_each(lines, request_.on_checkpoint);
}

int64_t Tally::rows() {
  const std::scoped_lock lock(mutex_);
  return result_.rows;
}

void Tally::record(Session& session) {
  std::unique_lock lock(mutex_);
  const std::map<TableName, Unrecorded> counted = std::exchange(unrecorded_, {});
  lock.unlock();
  const std::string& feed = result_.feed;
  Unrecorded all;
  for (const auto& [table, counts] : counted) {
    count_load_errors(session, {feed.empty() ? to_string(table) : feed, table, counts.dead_letters,
                                counts.misfits, counts.came_at});
    all.rows += counts.rows;
    all.parked += counts.parked;
  }
  if (!feed.empty() && !counted.empty())
    state::FeedRuns(session.store(), feed).add_batch(all.rows, all.parked);
}

IngestResult Tally::finish(Session& session) {
  record(session);
  auto tables = std::views::keys(result_.tables) | std::ranges::to<std::set>();
  tables.insert(result_.table);
  for (const TableName& table : tables) result_.waiting.append_range(waiting_plans(session, table));
  result_.elapsed = std::chrono::steady_clock::now() - started_;
  return std::move(result_);
}

}  // namespace drumlin::app

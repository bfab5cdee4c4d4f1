#include "app/feed/feed_pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <thread>

#include "base/digest.h"
#include "base/text.h"
#include "feed/json_lines.h"
#include "feed/memory.h"
#include "load/feed/write.h"

namespace drumlin::app {
namespace {

constexpr int workers = 2;
// Columns are dense, so sparse records would otherwise swell to many times their chunk.
constexpr size_t max_batch_cells = 12'000'000;
// Decoded values take more room than their text if they are short.
constexpr size_t chunk_values = 4'000'000;
constexpr size_t listed_fields = 100;
constexpr size_t listed_dead_letters = 10;

int line_number(int64_t line) { return static_cast<int>(std::min<int64_t>(line, INT32_MAX)); }

bool lies_in(std::string_view text, const feed::Reject& reject) {
  return reject.raw.data() >= text.data() && reject.raw.data() < text.data() + text.size();
}

}  // namespace

struct FeedPipeline::Worker {
  int slot = 0;
  int64_t ticket = 0;
  feed::Chunk chunk;
  feed::Records records;
  /// Made when it first writes outside its turn.
  std::unique_ptr<Warehouse> connection;
};

FeedPipeline::FeedPipeline(Session& session, FeedTable& table, feed::LineSource& source,
                           load::Position start, IngestResult& result)
    : session_(session),
      table_(table),
      source_(source),
      start_(std::move(start)),
      result_(result),
      file_(result.files.back().file),
      target_(table.target()) {}

void FeedPipeline::run() {
  std::array<Worker, workers> team;
  if (!take_chunk(team[0])) return;
  alone_ = source_.finished();
  if (!alone_) feed::keep_freed_memory();
  {
    std::vector<std::jthread> threads;
    for (int slot = 1, count = alone_ ? 1 : workers; slot < count; ++slot) {
      team[slot].slot = slot;
      threads.emplace_back([this, &worker = team[slot]] { work(worker); });
    }
    work(team[0]);
  }
  if (failure_) std::rethrow_exception(failure_);
}

void FeedPipeline::work(Worker& worker) {
  try {
    if (worker.slot == 0) load_chunk(worker);
    while (take_chunk(worker)) load_chunk(worker);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    stop_.request_stop();
  }
}

bool FeedPipeline::take_chunk(Worker& worker) {
  const std::scoped_lock lock(reading_);
  worker.ticket = next_ticket_++;
  return !stop_.stop_requested() && source_.read(worker.chunk, stop_.get_token());
}

bool FeedPipeline::await_turn(int64_t ticket) {
  std::unique_lock lock(mutex_);
  return turn_changed_.wait(lock, stop_.get_token(), [&] { return turn_ == ticket; }) && !failure_;
}

void FeedPipeline::pass_turn() {
  const std::scoped_lock lock(mutex_);
  ++turn_;
  target_ = table_.target();
  turn_changed_.notify_all();
}

std::shared_ptr<const feed::Target> FeedPipeline::latest_target() {
  const std::scoped_lock lock(mutex_);
  return target_;
}

void FeedPipeline::load_chunk(Worker& worker) {
  const feed::Chunk& chunk = worker.chunk;
  const feed::Records& records = worker.records;
  feed::decode_json_lines(chunk, worker.records);

  source_.prefer_chunks_of(chunk.text.size() * chunk_values / (records.entries.size() + 1));

  const size_t part_records =
      max_batch_cells / std::clamp<size_t>(records.fields.size(), 1, feed::max_columns);
  Part rest{records.records, chunk.text, 0, chunk.line_breaks};
  for (bool last = false; !last;) {
    Part part = rest;
    last = rest.records.size() <= part_records;
    if (!last) {
      const feed::Record& next = rest.records[part_records];
      const size_t end = rest.text.rfind('\n', next.raw.data() - rest.text.data()) + 1;
      part = {rest.records.first(part_records), rest.text.substr(0, end), rest.first_line,
              next.line};
      rest = {rest.records.subspan(part_records), rest.text.substr(end), next.line, rest.end_line};
    }
    if (!load_part(worker, part, last)) return;
  }
}

// False if another thread has failed. The turn passes on only after a chunk's last part.
bool FeedPipeline::load_part(Worker& worker, const Part& part, bool last) {
  load::Write how{.slot = worker.slot};
  if (auto position = position_of(worker, part))
    how.position = load::checkpoint_of(session_.dialect(), table_.name(), std::move(*position));
  // Routing to a table that is about to be created would be wasted.
  std::optional<feed::Routing> routing;
  if (const auto target = latest_target(); target->table)
    routing.emplace(worker.records, part.records, target);

  if (!await_turn(worker.ticket)) return false;
  settle(routing, worker, part);
  if (routing->accepted() > 0) how.key = table_.require_place(*routing);
  std::vector<feed::Reject> rejects = routing->rejects();
  rejects.append_range(worker.records.rejects | std::views::filter([&](const feed::Reject& reject) {
                         return lies_in(part.text, reject);
                       }));
  count_dead_letters(keep(worker.chunk, rejects));
  count(*routing, worker.chunk.first_line);

  const feed::Target& target = *routing->target();
  std::vector<state::DeadLetter> incomplete;
  how.extra = target.extra ? &target.extra->column : nullptr;
  how.merge_extra = [&](auto stored) { return routing->extra_column(std::move(stored)); };
  for (const feed::Destination& destination : target.destinations) {
    if (destination.required) how.required.push_back(destination.column.name);
  }
  how.report_incomplete = [&](std::span<const size_t> rows) {
    rejects = routing->reject_new_rows(rows);
    incomplete = keep(worker.chunk, rejects);
  };

  const bool in_turn = !last || alone_ || !target.table || !target.key.empty() ||
                       !load::takes_any_order(*target.table);
  if (!in_turn && !worker.connection) worker.connection = session_.warehouse().connect_again();
  Warehouse& warehouse = in_turn ? session_.warehouse() : *worker.connection;
  const std::shared_lock writing(writing_);
  if (!in_turn) pass_turn();
  if (target.table) load::write(warehouse, *target.table, routing->take_batch(), how);
  if (!in_turn) return true;

  count_dead_letters(incomplete);
  count_rows(-std::ssize(incomplete));
  if (last) pass_turn();
  return true;
}

// Evolves the table until it has all that it can get for the part, and leaves the part routed to
// it.
void FeedPipeline::settle(std::optional<feed::Routing>& routing, const Worker& worker,
                          const Part& part) {
  if (!part.records.empty()) check_key(worker.records);
  do {
    if (!routing || routing->target() != table_.target())
      routing.emplace(worker.records, part.records, table_.target());
    table_.observe(*routing, file_, worker.chunk.first_line);
    if (routing->target() == table_.target() && table_.evolution().has_news()) {
      const std::scoped_lock alone(writing_);
      table_.reconcile();
    }
  } while (routing->target() != table_.target() || table_.evolution().has_news());
  table_.record_version({worker.records, part.records, file_, worker.chunk.first_line});

  const feed::Target& target = *table_.target();
  for (const feed::Destination& destination : target.destinations) {
    if (!destination.required || destination.field || !target.key.empty() || part.records.empty())
      continue;
    throw Error("feed.required-column",
                fmt::format("{} requires a value for {}, and the records have no such field",
                            to_string(table_.name()), destination.column.name),
                "send that field, or give the column a default");
  }
}

void FeedPipeline::check_key(const feed::Records& records) const {
  for (const std::string& key : table_.target()->key) {
    const auto has_value = [&](const feed::Entry& entry) {
      return entry.kind != ValueKind::null && records.fields[entry.field] == key;
    };
    if (table_.target()->by_field.contains(key) || std::ranges::any_of(records.entries, has_value))
      continue;
    const auto fields = records.fields | std::ranges::to<std::vector>();
    throw Error(
        "feed.unknown-key",
        fmt::format("no record at the start of {} has a value for the key '{}'", file_, key),
        std::ranges::contains(fields, key) ? "" : suggestion(key, fields));
  }
}

std::optional<load::Position> FeedPipeline::position_of(const Worker& worker,
                                                        const Part& part) const {
  if (!source_.is_file() || worker.chunk.fragment) return std::nullopt;
  std::string_view text = part.text;
  // A last line that has no line break and cannot be read may yet be completed.
  const std::string_view unended = text.substr(text.rfind('\n') + 1);
  const std::vector<feed::Reject>& rejects = worker.records.rejects;
  if (!rejects.empty() && lies_in(unended, rejects.back())) text.remove_suffix(unended.size());
  if (text.empty()) return std::nullopt;

  load::Position position = start_;
  position.begin = worker.chunk.offset + (text.data() - worker.chunk.text.data());
  position.end = position.begin + std::ssize(text);
  position.lines = part.end_line - part.first_line;
  position.digest = digest(text);
  return position;
}

// The letters point into the rejects.
std::vector<state::DeadLetter> FeedPipeline::keep(const feed::Chunk& chunk,
                                                  std::span<const feed::Reject> rejects) {
  std::vector<state::DeadLetter> letters;
  for (const feed::Reject& reject : rejects) {
    letters.push_back({start_.source, chunk.first_line + reject.line,
                       chunk.offset + (reject.raw.data() - chunk.text.data()), reject.code,
                       reject.reason, reject.raw});
  }
  std::ranges::sort(letters, {}, &state::DeadLetter::offset);
  table_.state().keep(letters);
  return letters;
}

void FeedPipeline::count_rows(int64_t rows) {
  result_.rows += rows;
  result_.files.back().rows += rows;
}

void FeedPipeline::count_dead_letters(std::span<const state::DeadLetter> letters) {
  result_.dead_letters += std::ssize(letters);
  for (const state::DeadLetter& letter : letters) {
    if (result_.first_dead_letters.size() == listed_dead_letters) break;
    result_.first_dead_letters.push_back({.code = std::string(letter.code),
                                          .message = std::string(letter.reason),
                                          .place = {file_, line_number(letter.line)}});
  }
}

void FeedPipeline::count(const feed::Routing& routing, int64_t first_line) {
  count_rows(routing.accepted());
  for (const feed::Finding& finding : routing.findings()) {
    result_.values_parked += finding.parked;
    const auto listed = std::ranges::find(result_.parked, finding.field, &ParkedField::field);
    if (listed != result_.parked.end()) {
      listed->values += finding.parked;
    } else if (finding.parked > 0 && result_.parked.size() < listed_fields) {
      result_.parked.push_back({finding.field,
                                finding.parked,
                                table_.evolution().explain(finding),
                                {file_, line_number(first_line + finding.line)}});
    }
  }
}

}  // namespace drumlin::app

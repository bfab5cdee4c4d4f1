#include "app/feed/feed_pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <thread>
#include <utility>

#include "app/feed/one_stream.h"
#include "app/feed/part_writer.h"
#include "app/feed/stray_keys.h"
#include "app/regression.h"
#include "base/text.h"
#include "feed/memory.h"
#include "feed/renames.h"

namespace drumlin::app {
namespace {

constexpr int workers = 2;
// Columns are dense, so sparse records would otherwise swell to many times their chunk.
constexpr size_t max_batch_cells = 12'000'000;
// With more to write at once, a feed keeps a lease for this long.
constexpr std::chrono::seconds longest_hold{2};

// The records of one line or message stay together.
std::vector<Part> within_limit(const Haul& haul, const feed::Records& records, Part whole) {
  const size_t most =
      max_batch_cells / std::clamp<size_t>(records.fields.size(), 1, FeedShape::usual_max_columns);
  std::vector<Part> parts;
  for (size_t at = most; at < whole.records.size(); at += most) {
    size_t place = haul.place_of(whole.records[at]);
    if (haul.chunk.messages.empty()) place = haul.chunk.text.rfind('\n', place) + 1;
    if (place > whole.begin)
      parts.push_back(slice(haul, whole, std::exchange(whole.begin, place), place));
  }
  parts.push_back(parts.empty() ? std::move(whole) : slice(haul, whole, whole.begin, whole.end));
  return parts;
}

// Messages have no lines, so a place is then that of the haul's first message, and a count from it.
std::string origin_of(const Haul& haul, const Intake& intake) {
  if (haul.chunk.messages.empty() || haul.first.empty()) return intake.name();
  const feed::Message& first = haul.chunk.messages.front();
  return fmt::format("{}/{}@{}", first.topic, first.partition, first.offset);
}

bool is_erased(const feed::ErasedKeys& erased, const Haul& haul, const feed::Reject& reject) {
  if (haul.chunk.messages.empty()) return erased.is_subject_of(reject.raw);
  const feed::Message& message = haul.chunk.messages[reject.line];
  return erased.is_subject_of(message.value.value_or("")) || erased.is_subject_of(message.key);
}

StoredBatch batch_of(const feed::Routing& routing, FeedTable& table, const std::string& origin,
                     int64_t first_line) {
  StoredBatch batch{table.name(), routing.accepted()};
  for (const feed::Finding& finding : routing.findings()) {
    if (finding.parked == 0) continue;
    const auto line = static_cast<int>(std::min<int64_t>(first_line + finding.line, INT32_MAX));
    batch.parked.push_back(
        {finding.field, finding.parked, table.evolution().explain(finding), {origin, line}});
    if (finding.misfit != Misfit::none) batch.misfits += finding.parked;
  }
  return batch;
}

}  // namespace

struct FeedPipeline::Worker {
  int slot = 0;
  int64_t ticket = 0;
  Haul haul;
  Instant came_at;
  feed::Records records;
  /// Of the part that is being loaded.
  std::optional<feed::Routing> routing;
  /// Its records, if renames may have changed them.
  std::vector<feed::Record> renamed;
  /// Made when it first writes outside its turn.
  std::unique_ptr<Warehouse> connection;
};

FeedPipeline::FeedPipeline(FeedTables& tables)
    : tables_(tables),
      session_(tables.session()),
      tally_(tables.tally()),
      format_(feed::make_format(tables.settings())),
      shaping_(tables.settings()) {}

void FeedPipeline::run(Intake& intake, const std::stop_token& stop) {
  intake_ = &intake;
  turn_ = next_ticket_ = 0;
  const std::stop_callback on_stop(stop, [this] { stop_reading_.request_stop(); });
  std::array<Worker, workers> team;
  if (take_haul(team[0])) {
    alone_ = intake.finished();
    if (!alone_) feed::keep_freed_memory();
    std::vector<std::jthread> threads;
    for (int slot = 1, count = alone_ ? 1 : workers; slot < count; ++slot) {
      team[slot].slot = slot;
      threads.emplace_back([this, &worker = team[slot]] { work(worker); });
    }
    work(team[0]);
  }
  try {
    if (failure_) std::rethrow_exception(failure_);
  } catch (const Error& error) {
    for (const plan::Plan& plan : std::exchange(suspects_, {}) | std::views::reverse) {
      roll_back_if_to_blame(session_, plan, error);
    }
    throw;
  }
  tables_.release();
  tally_.record(session_);
}

void FeedPipeline::work(Worker& worker) {
  try {
    if (worker.slot == 0) load_haul(worker);
    while (take_haul(worker)) load_haul(worker);
  } catch (...) {
    fail();
  }
}

void FeedPipeline::fail(std::vector<plan::Plan> untried) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) {
    failure_ = std::current_exception();
    suspects_ = std::move(untried);
  }
  stop_reading_.request_stop();
  turn_changed_.notify_all();
}

bool FeedPipeline::take_haul(Worker& worker) {
  const std::scoped_lock lock(reading_);
  if (stop_reading_.stop_requested() || !intake_->read(worker.haul, stop_reading_.get_token()))
    return false;
  worker.ticket = next_ticket_++;
  worker.came_at = session_.clock()();
  if (format_->remembers()) decode(worker);
  return true;
}

void FeedPipeline::decode(Worker& worker) {
  worker.routing.reset();
  format_->decode(worker.haul.chunk, worker.records);
  shaping_.apply(worker.records);
  intake_->decoded(worker.haul, worker.records);
}

// False if another thread has failed.
bool FeedPipeline::await_turn(int64_t ticket) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == ticket || failure_; });
  return !failure_;
}

void FeedPipeline::pass_turn() {
  tally_.record(session_);
  const std::scoped_lock lock(mutex_);
  ++turn_;
  shape_ = next_shape_;
  turn_changed_.notify_all();
}

void FeedPipeline::load_haul(Worker& worker) {
  const Haul& haul = worker.haul;
  if (!format_->remembers()) decode(worker);
  std::vector<Share> shares;
  if (haul.places() > 0) shares = tables_.split(haul, worker.records, intake_->stream());

  std::unique_lock lock(mutex_);
  const Shape shape = shape_;
  lock.unlock();
  // Routing to a table that is about to be created, or more than makes a batch, would be wasted.
  if (!shares.empty() && shape.target && shape.target->table &&
      worker.records.records.size() * worker.records.fields.size() <= max_batch_cells) {
    worker.routing.emplace(worker.records, shares.front().part.records, shape.target, shape.mode);
  }

  if (!await_turn(worker.ticket)) return;
  tally_.warn(worker.records.warnings);
  keep(nullptr, haul.unreadable);
  bool in_turn = true;
  for (Share& share : shares) in_turn = load_share(worker, share, &share == &shares.back());
  if (in_turn) {
    const std::scoped_lock alone(writing_);
    if (!await_turn(worker.ticket)) return;
    if (shares.empty() && intake_->is_endless()) tables_.release();
    if (!intake_->allows_gaps()) intake_->stored(haul, worker.records);
    tally_.tell_checkpoints(worker.records.checkpoints);
    pass_turn();
  }
  tally_.tell(haul.progress);
}

bool FeedPipeline::may_keep_lease(const Worker& worker, const FeedTable& table) const {
  return !intake_->is_endless() ||
         (worker.haul.more && tables_.only() && table.held_for() < longest_hold);
}

// Returns whether the turn is still this thread's.
bool FeedPipeline::load_share(Worker& worker, Share& share, bool last) {
  const Haul& haul = worker.haul;
  const bool has_table = !share.part.records.empty() || tables_.fills(share.destination);
  FeedTable* table = has_table ? tables_.hold(share.destination) : nullptr;
  if (table == nullptr) {
    const std::string reason =
        share.destination.empty()
            ? "the record names no stream, which the name of its table needs"
            : fmt::format("the feed has reached the limit of {} tables", max_feed_tables);
    for (const feed::Record& record : share.part.records)
      share.part.rejects.push_back({record.raw, record.line, "feed.no-table", reason});
    keep(haul, nullptr, share.part.rejects);
    return true;
  }

  std::optional<std::vector<Part>> pieces = intake_->unstored(*table, haul, share.part);
  if (pieces) {
    worker.routing.reset();
  } else {
    pieces.emplace().push_back(std::move(share.part));
  }
  const bool keeps_lease = may_keep_lease(worker, *table);
  for (Part& piece : *pieces) {
    const size_t came = piece.records.size();
    tally_.add_erased(table->erased().remove_from(piece.records, worker.records, *table->target()));
    if (!piece.records.empty()) {
      tables_.expect(share.destination, worker.records, piece);
      if (reject_other_streams(*table, tables_.settings(), worker.records, piece))
        worker.routing.reset();
      intake_->prepare(*table);
      keep_strays(worker, *table, piece);
    }
    if (piece.records.size() < came) worker.routing.reset();
    const bool is_last = last && &piece == &pieces->back();
    const std::vector<Part> parts = within_limit(haul, worker.records, std::move(piece));
    for (const Part& part : parts) {
      const bool ends_haul = is_last && &part == &parts.back();
      if (!load_part(worker, *table, part, ends_haul && keeps_lease)) return false;
      worker.routing.reset();
    }
  }
  if (!keeps_lease) {
    const std::scoped_lock alone(writing_);
    tables_.release();
  }
  return true;
}

// Returns whether the turn is still this thread's. With `last`, nothing else needs it.
bool FeedPipeline::load_part(Worker& worker, FeedTable& table, const Part& part, bool last) {
  const Haul& haul = worker.haul;
  settle(worker, table, part);
  feed::Routing& routing = *worker.routing;
  if (routing.accepted() > 0) table.require_place(routing);
  keep(haul, tables_.source_names_table(haul) ? &table : nullptr, part.rejects);
  keep(haul, &table, routing.rejects());
  const feed::Target& target = *routing.target();
  if (tables_.only()) next_shape_ = {routing.target(), table.keeping().mode};
  if (!target.table) return true;

  StoredBatch batch = batch_of(routing, table, origin_of(haul, *intake_), haul.chunk.first_line);
  batch.came_at = worker.came_at;
  const Delivery delivery{.keeping = table.keeping(),
                          .position = intake_->checkpoint(table, haul, part),
                          .slot = worker.slot,
                          .keep = [&](std::span<const feed::Reject> rejects) {
                            keep(haul, &table, rejects);
                            batch.rows -= std::ssize(rejects);
                          }};
  table.confirm_lease();
  const bool in_turn = !last || alone_ || !intake_->allows_gaps() || !tables_.only() ||
                       !worker.records.checkpoints.empty() ||
                       table.keeping().mode != FeedMode::append ||
                       !load::takes_any_order(*target.table);
  if (!in_turn && !worker.connection) worker.connection = session_.warehouse().connect_again();
  Warehouse& warehouse = in_turn ? session_.warehouse() : *worker.connection;
  std::vector<plan::Plan> untried = table.take_untried();
  const std::shared_lock writing(writing_);
  if (!in_turn) pass_turn();
  try {
    batch.written = write_part(warehouse, routing, delivery);
  } catch (...) {
    // Whoever waits for this write to end must find that it failed.
    fail(std::move(untried));
    throw;
  }
  tally_.add(batch);
  return in_turn;
}

// Evolves the table until it has all that it can get for the part, and leaves the part routed to
// it.
void FeedPipeline::settle(Worker& worker, FeedTable& table, const Part& part) {
  std::optional<feed::Routing>& routing = worker.routing;
  const std::string origin = origin_of(worker.haul, *intake_);
  const int64_t first_line = worker.haul.chunk.first_line;
  Sighting sighting{worker.records, part.records, origin, first_line};
  const auto follow_renames = [&] {
    const feed::Target& now = *table.target();
    if (!feed::meets_renames(worker.records, sighting.part, now)) return;
    const bool first = sighting.part.data() == part.records.data();
    if (first) worker.renamed.assign_range(part.records);
    sighting.part = worker.renamed;
    if (feed::follow_renames(worker.records, worker.renamed, now) || first) routing.reset();
  };
  follow_renames();
  table.declare(sighting);
  if (!part.records.empty()) check_key(table, worker.records);
  bool lacks_columns =
      !part.records.empty() && table.target()->table &&
      load::lacks_writer_columns(session_.dialect(), *table.target()->table, table.keeping());
  for (bool reviewed = false;
       !reviewed || routing->target() != table.target() || table.has_news();) {
    follow_renames();
    if (!routing || routing->target() != table.target()) {
      std::optional<feed::Routing> earlier = std::exchange(routing, std::nullopt);
      routing.emplace(worker.records, sighting.part, table.target(), table.keeping().mode,
                      earlier ? &*earlier : nullptr);
    }
    table.observe(*routing, origin, first_line);
    if (routing->target() != table.target()) continue;
    if (std::exchange(lacks_columns, false) || table.has_news()) {
      const std::scoped_lock alone(writing_);
      table.reconcile();
    } else if (!std::exchange(reviewed, true)) {
      table.review(sighting, *routing);
    }
  }
  table.record(sighting);

  const feed::Target& target = *table.target();
  for (const feed::Destination& destination : target.destinations) {
    if (!destination.required || destination.field || !target.key.empty() || part.records.empty())
      continue;
    throw Error("feed.required-column",
                fmt::format("{} requires a value for {}, and the records have no such field",
                            to_string(table.name()), destination.column.name),
                "send that field, or give the column a default");
  }
}

// One stray message must not stop a feed, whose dead letters can be replayed.
bool FeedPipeline::outlasts_strays() const {
  return !tables_.settings().name.empty() && intake_->is_endless();
}

void FeedPipeline::keep_strays(const Worker& worker, FeedTable& table, Part& part) {
  const feed::Target& target = *table.target();
  if (outlasts_strays())
    keep(worker.haul, &table, take_keyless(part.records, worker.records, target));
  if (!tables_.follows_sources_key()) return;
  const std::vector<feed::Reject> rekeyed = take_rekeyed(part.records, worker.records, target);
  // Only a declared feed can be given another key for its dead letters.
  if (!rekeyed.empty() && tables_.settings().name.empty())
    throw Error(rekeyed.front().code, rekeyed.front().reason, "say which to use, with --key");
  keep(worker.haul, &table, rekeyed);
}

// A misspelt key would make a dead letter of every record.
void FeedPipeline::check_key(const FeedTable& table, const feed::Records& records) const {
  if (outlasts_strays()) return;
  for (const std::string& key : table.target()->key) {
    const auto has_value = [&](const feed::Entry& entry) {
      return entry.kind != ValueKind::null && records.fields[entry.field] == key;
    };
    if (table.target()->by_field.contains(key) || std::ranges::any_of(records.entries, has_value))
      continue;
    const auto fields = records.fields | std::ranges::to<std::vector>();
    throw Error("feed.unknown-key",
                fmt::format("no record at the start of {} has a value for the key '{}'",
                            intake_->name(), key),
                std::ranges::contains(fields, key) ? "" : suggestion(key, fields));
  }
}

void FeedPipeline::keep(const Haul& haul, FeedTable* table, std::span<const feed::Reject> rejects) {
  std::vector<state::DeadLetter> letters;
  for (const feed::Reject& reject : rejects) {
    if (table != nullptr && is_erased(table->erased(), haul, reject)) {
      tally_.add_erased(1);
      continue;
    }
    state::DeadLetter& letter = letters.emplace_back(intake_->letter(haul, reject));
    if (!shaping_.excludes()) continue;
    // Only JSON can be rid of a field.
    if (!haul.chunk.messages.empty()) {
      const feed::Message& message = haul.chunk.messages[reject.line];
      letter.raw = message.value.value_or("");
      letter.key = shaping_.redact(message.key);
      letter.value_header = letter.key_header = "";
    }
    letter.raw = shaping_.redact(letter.raw);
  }
  keep(table, letters, haul.chunk.untyped);
}

void FeedPipeline::keep(FeedTable* table, std::span<const state::DeadLetter> letters,
                        bool untyped) {
  if (letters.empty()) return;
  const TableName& name = table != nullptr ? table->name() : tables_.name();
  state::Reading reading = tables_.reading(table);
  if (untyped) reading.format = "csv";
  state::FeedState(session_.store(), session_.dialect().name_key(name)).keep(letters, reading);
  tally_.add(name, letters, intake_->allows_gaps() ? intake_->name() : "");
}

}  // namespace drumlin::app

#include "load/feed/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <thread>
#include <utility>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "load/feed/own_tables.h"
#include "load/feed/stage.h"

namespace drumlin::load {
namespace {

constexpr int format_version = 1;

TableName feeds_of(const Dialect& dialect, const TableName& table) {
  return sibling(table, dialect.own_name("_drumlin_feeds"));
}

TableName batches_of(const Dialect& dialect, const TableName& table) {
  return sibling(table, dialect.own_name("_drumlin_batches"));
}

std::string log_statement(const Dialect& dialect, const TableName& table, const Position& position,
                          int64_t rows, BatchStatus status) {
  return fmt::format(
      "INSERT INTO {} (table_name, source_name, load_id, digest, status, batch_id, first_byte, "
      "end_byte, line_count, row_count) VALUES ({}, {}, '{}', '{}', '{}', {}, {}, {}, {}, {})",
      dialect.quote(batches_of(dialect, table)), dialect.literal(dialect.name_key(table.name)),
      dialect.literal(position.source), position.load, position.digest, to_string(status),
      position.batch_id(), position.begin, position.end, position.lines, rows);
}

}  // namespace

int64_t Position::batch_id() const {
  return id_in(drumlin::digest(fmt::format("{} {} {}", load, begin, digest)));
}

Checkpoint checkpoint_of(const Dialect& dialect, const TableName& table, Position position) {
  const int64_t id = position.batch_id();
  return {id, [&dialect, table, position = std::move(position)](int64_t rows, BatchStatus status) {
            return std::vector{log_statement(dialect, table, position, rows, status)};
          }};
}

FeedLog::FeedLog(Warehouse& warehouse, TableName table)
    : warehouse_(warehouse),
      dialect_(warehouse.dialect()),
      table_(std::move(table)),
      ours_(entries_of(dialect_, table_)) {
  read_again();
}

void FeedLog::read_again() {
  state_.clear();
  // The catalogue takes longer than a small batch, so it is asked only if the tables may be gone.
  try {
    if (exists_) return read_state();
  } catch (const Error& error) {
    if (error.code() != "warehouse.statement-failed") throw;
  }
  const std::array names{feeds_of(dialect_, table_), batches_of(dialect_, table_)};
  const std::vector<std::optional<Table>> found = warehouse_.describe(names);
  exists_ = found[0] && found[1];
  if (exists_) read_state();
}

void FeedLog::read_state() {
  if (!dialect_.traits().transactions) await_orphans();
  for (const Row& row :
       warehouse_.query(fmt::format("SELECT state_id, format_version FROM {} WHERE {}",
                                    dialect_.quote(feeds_of(dialect_, table_)), ours_))) {
    if (std::stoi(*row[1]) > format_version) {
      throw Error("feed.newer-format",
                  fmt::format("a later release of Drumlin has fed {}", to_string(table_)),
                  "use that release");
    }
    state_ = *row[0];
  }
}

// The server goes on with a write that it has received, though its client is dead.
void FeedLog::await_orphans() {
  const std::string running = fmt::format(
      "SELECT 1 FROM system.processes WHERE query_kind = 'Insert' "
      "AND position(concat(query, Settings['log_comment']), '{}') > 0",
      stage_word(table_));
  try {
    while (!warehouse_.query(running).empty())
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
  } catch (const Error& error) {
    // A user who may not see running statements can still load.
    if (!error.diagnostic().message.contains("ACCESS_DENIED")) throw;
  }
}

void FeedLog::claim(const std::string& state) {
  if (state == state_) return;
  const TableName feeds = feeds_of(dialect_, table_);
  for (const Table& table :
       {own_table(dialect_, feeds, {"table_name", "state_id"}, {"format_version"}),
        own_table(dialect_, batches_of(dialect_, table_),
                  {"table_name", "source_name", "load_id", "digest", "status"},
                  {"batch_id", "first_byte", "end_byte", "line_count", "row_count"})}) {
    if (!exists_) create_own_table(warehouse_, table);
  }
  exists_ = true;
  warehouse_.transact([&] {
    if (!state_.empty()) remove_rows(warehouse_, {feeds}, ours_);
    warehouse_.execute(
        fmt::format("INSERT INTO {} (table_name, state_id, format_version) VALUES ({}, {}, {})",
                    dialect_.quote(feeds), dialect_.literal(dialect_.name_key(table_.name)),
                    dialect_.literal(state), format_version));
  });
  state_ = state;
}

void FeedLog::forget(const std::optional<std::string>& source) {
  if (!exists_) return;
  remove_rows(
      warehouse_, {batches_of(dialect_, table_)},
      source ? fmt::format("{} AND source_name = {}", ours_, dialect_.literal(*source)) : ours_);
}

Progress FeedLog::progress(const std::string& source, const Table& live) {
  if (!exists_) return {};
  const TableName batches = batches_of(dialect_, table_);
  const std::string filter =
      fmt::format("{} AND source_name = {}", ours_, dialect_.literal(source));
  // A batch's last word comes last: "stored" sorts after "begun".
  std::map<std::string, Row> latest;
  for (Row& row : warehouse_.query(
           fmt::format("SELECT batch_id, status, row_count, load_id, first_byte, end_byte, "
                       "line_count, digest FROM {} WHERE {} ORDER BY status",
                       dialect_.quote(batches), filter))) {
    const std::string id = *row[0];
    latest[id] = std::move(row);
  }

  Progress progress;
  for (const auto& [id, row] : latest) {
    const int64_t rows = std::stoll(*row[2]);
    const Position position{
        source, *row[3], std::stoll(*row[4]), std::stoll(*row[5]), std::stoll(*row[6]), *row[7]};
    if (row[1] != "stored") {
      const bool countable = row[1] == "begun" && dialect_.find_column(live, batch_word) != nullptr;
      if (!countable) progress.rows_in_doubt += rows;
      if (!countable || !settle_rows(warehouse_, live, position.batch_id(), rows)) {
        remove_rows(warehouse_, {batches}, fmt::format("{} AND batch_id = {}", filter, id));
        continue;
      }
      warehouse_.execute(log_statement(dialect_, table_, position, rows, BatchStatus::stored));
    }
    progress.stored.push_back(position);
  }
  std::ranges::sort(progress.stored, {}, [](const Position& position) {
    return std::pair(position.begin, -position.end);
  });
  // A join that was cut off leaves entries that lie within another.
  const auto within = std::ranges::unique(
      progress.stored, [](const Position& a, const Position& b) { return b.end <= a.end; });
  progress.stored.erase(within.begin(), within.end());
  return progress;
}

void FeedLog::join(const Position& whole) {
  const TableName batches = batches_of(dialect_, table_);
  const std::string within =
      fmt::format("{} AND source_name = {} AND first_byte >= {} AND end_byte <= {}", ours_,
                  dialect_.literal(whole.source), whole.begin, whole.end);
  const std::vector<Row> sum = warehouse_.query(
      fmt::format("SELECT coalesce(sum(row_count), 0) FROM {} WHERE {} AND status = 'stored'",
                  dialect_.quote(batches), within));
  warehouse_.transact([&] {
    warehouse_.execute(
        log_statement(dialect_, table_, whole, std::stoll(*sum[0][0]), BatchStatus::stored));
    remove_rows(warehouse_, {batches},
                fmt::format("{} AND batch_id <> {}", within, whole.batch_id()));
  });
}

}  // namespace drumlin::load

#include "load/feed/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <thread>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "dialect/ddl.h"
#include "dialect/types.h"
#include "load/feed/stage.h"

namespace drumlin::load {
namespace {

constexpr int format_version = 1;
constexpr std::array status_words{"stored", "begun", "begun_unmarked"};

TableName feeds_of(const Dialect& dialect, const TableName& table) {
  return sibling(table, dialect.own_name("_drumlin_feeds"));
}

TableName batches_of(const Dialect& dialect, const TableName& table) {
  return sibling(table, dialect.own_name("_drumlin_batches"));
}

Table log_table(const Dialect& dialect, TableName name, std::initializer_list<const char*> texts,
                std::initializer_list<const char*> numbers) {
  Table table{.name = std::move(name)};
  for (const auto& [words, type] :
       {std::pair(texts, Type::text()), std::pair(numbers, Type::integer(64))}) {
    for (const char* word : words) {
      table.columns.push_back({dialect.own_name(word), *dialect.types().storable(type), false});
    }
  }
  return table;
}

std::string log_statement(const Dialect& dialect, const TableName& table, const Position& position,
                          int64_t rows, BatchStatus status) {
  return fmt::format(
      "INSERT INTO {} (table_name, source_name, load_id, digest, status, batch_id, first_byte, "
      "end_byte, line_count, row_count) VALUES ({}, {}, '{}', '{}', '{}', {}, {}, {}, {}, {})",
      dialect.quote(batches_of(dialect, table)), dialect.literal(dialect.name_key(table.name)),
      dialect.literal(position.source), position.load, position.digest,
      status_words.at(static_cast<size_t>(status)), position.batch_id(), position.begin,
      position.end, position.lines, rows);
}

}  // namespace

int64_t Position::batch_id() const {
  constexpr size_t hex_digits = 15;
  const std::string id = drumlin::digest(fmt::format("{} {} {}", load, begin, digest));
  return std::stoll(id.substr(0, hex_digits), nullptr, 16);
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
      ours_("table_name = " + dialect_.literal(dialect_.name_key(table_.name))) {
  const std::array names{feeds_of(dialect_, table_), batches_of(dialect_, table_)};
  const std::vector<std::optional<Table>> found = warehouse.describe(names);
  exists_ = found[0] && found[1];
  if (!exists_) return;
  if (!dialect_.traits().transactions) await_orphans();
  for (const Row& row : warehouse.query(fmt::format(
           "SELECT state_id, format_version FROM {} WHERE {}", dialect_.quote(names[0]), ours_))) {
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

void FeedLog::remove(const Table& from, const std::string& predicate) {
  const Ddl& ddl = dialect_.ddl();
  const std::string name = dialect_.quote(from.name);
  // A mutation is slow even if it finds nothing.
  if (warehouse_.query(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1", name, predicate)).empty())
    return;
  warehouse_.execute(ddl.abilities().mutations
                         ? ddl.alter(from, ddl.layers(from).front(), "DELETE WHERE " + predicate)
                         : fmt::format("DELETE FROM {} WHERE {}", name, predicate));
}

void FeedLog::claim(const std::string& state) {
  if (state == state_) return;
  const TableName feeds = feeds_of(dialect_, table_);
  for (const Table& table :
       {log_table(dialect_, feeds, {"table_name", "state_id"}, {"format_version"}),
        log_table(dialect_, batches_of(dialect_, table_),
                  {"table_name", "source_name", "load_id", "digest", "status"},
                  {"batch_id", "first_byte", "end_byte", "line_count", "row_count"})}) {
    try {
      if (!exists_) warehouse_.execute(dialect_.ddl().create_table(table));
    } catch (const Error&) {
      // The feed of another table in this schema may have made it just now.
      if (!warehouse_.describe_table(table.name)) throw;
    }
  }
  exists_ = true;
  warehouse_.transact([&] {
    if (!state_.empty()) remove({feeds}, ours_);
    warehouse_.execute(
        fmt::format("INSERT INTO {} (table_name, state_id, format_version) VALUES ({}, {}, {})",
                    dialect_.quote(feeds), dialect_.literal(dialect_.name_key(table_.name)),
                    dialect_.literal(state), format_version));
  });
  state_ = state;
}

void FeedLog::forget(const std::optional<std::string>& source) {
  if (!exists_) return;
  remove({batches_of(dialect_, table_)},
         source ? fmt::format("{} AND source_name = {}", ours_, dialect_.literal(*source)) : ours_);
}

bool FeedLog::arrived(const Position& position, int64_t rows, const Table& live) {
  const std::string marked = fmt::format("{} = {}", batch_word, position.batch_id());
  const std::vector<Row> count = warehouse_.query(
      fmt::format("SELECT count(*) FROM {} WHERE {}", dialect_.quote(live.name), marked));
  if (std::stoll(*count[0][0]) == rows) return true;
  remove(live, marked);
  return false;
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
      if (!countable || !arrived(position, rows, live)) {
        remove({batches}, fmt::format("{} AND batch_id = {}", filter, id));
        continue;
      }
      warehouse_.execute(log_statement(dialect_, table_, position, rows, BatchStatus::stored));
    }
    progress.stored.push_back(position);
  }
  std::ranges::sort(progress.stored, {}, &Position::begin);
  return progress;
}

}  // namespace drumlin::load

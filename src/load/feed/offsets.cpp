#include "load/feed/offsets.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "dialect/ddl.h"
#include "load/feed/own_tables.h"

namespace drumlin::load {
namespace {

constexpr std::string_view turn_word = "write_number";

struct Entry {
  int64_t turn = 0;
  int64_t batch_id = 0;
  int64_t rows = 0;
  std::string marks;
};

TableName offsets_of(const Dialect& dialect, const TableName& table) {
  return sibling(table, dialect.own_name("_drumlin_offsets"));
}

std::string text_of(const Marks& marks) {
  std::string text;
  for (const auto& [name, offset] : marks)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, offset);
  return text;
}

Marks marks_in(std::string_view text) {
  Marks marks;
  for (const auto word : std::views::split(text, ' ')) {
    const std::string mark(word.begin(), word.end());
    const size_t equals = mark.find('=');
    marks[mark.substr(0, equals)] = std::stoll(mark.substr(equals + 1));
  }
  return marks;
}

// The last of each status.
std::map<std::string, Entry> read_entries(Warehouse& warehouse, const TableName& table) {
  const Dialect& dialect = warehouse.dialect();
  std::map<std::string, Entry> entries;
  for (Row& row : warehouse.query(fmt::format(
           "SELECT status, {0}, batch_id, row_count, next_offsets FROM {1} WHERE {2} ORDER BY {0}",
           turn_word, dialect.quote(offsets_of(dialect, table)), entries_of(dialect, table)))) {
    entries[*row[0]] = {std::stoll(*row[1]), std::stoll(*row[2]), std::stoll(*row[3]),
                        row[4].value_or("")};
  }
  return entries;
}

}  // namespace

Marks stored_marks(Warehouse& warehouse, const TableName& table) {
  const std::vector names{table, offsets_of(warehouse.dialect(), table)};
  const std::vector<std::optional<Table>> found = warehouse.describe(names);
  if (!found[0] || !found[1]) return {};
  return marks_in(read_entries(warehouse, table)["stored"].marks);
}

bool is_overtaken(const Error& error) {
  const std::string message = lower(error.what());
  return error.code() == "warehouse.statement-failed" && message.contains(turn_word) &&
         message.contains("null");
}

OffsetLog::OffsetLog(Warehouse& warehouse, TableName table)
    : warehouse_(warehouse), dialect_(warehouse.dialect()), table_(std::move(table)) {}

int64_t OffsetLog::settle(const std::optional<Table>& live) {
  exists_ = exists_ || warehouse_.describe_table(offsets_of(dialect_, table_));
  if (!exists_) return 0;
  std::map<std::string, Entry> entries = read_entries(warehouse_, table_);
  turn_ = entries["stored"].turn;
  marks_ = marks_in(entries["stored"].marks);
  if (!live) {
    for (const Entry& entry : std::views::values(entries)) turn_ = std::max(turn_, entry.turn);
    if (turn_ > entries["stored"].turn || !marks_.empty()) record_marks({});
    return 0;
  }

  const bool countable = dialect_.find_column(*live, batch_word) != nullptr;
  // A writer that had lost its lease may have sent a batch after it was given up.
  if (!std::exchange(swept_, true) && countable && entries.contains("abandoned"))
    remove_rows(warehouse_, *live, rows_of_batch(entries["abandoned"].batch_id));

  const bool marked = entries["begun"].turn > entries["begun_unmarked"].turn;
  const Entry& begun = entries[marked ? "begun" : "begun_unmarked"];
  if (begun.turn <= turn_) return 0;
  turn_ = begun.turn;
  if (marked && countable && settle_rows(warehouse_, *live, begun.batch_id, begun.rows)) {
    record_marks(marks_in(begun.marks));
    return 0;
  }
  warehouse_.execute(statement("abandoned", begun.batch_id, begun.rows));
  record_marks(marks_);
  return marked && countable ? 0 : begun.rows;
}

std::string OffsetLog::statement(std::string_view status, int64_t batch_id, int64_t rows) const {
  const std::string name = dialect_.quote(offsets_of(dialect_, table_));
  const std::string marks = dialect_.literal(text_of(marks_));
  if (!dialect_.traits().transactions || turn_ == 1) {
    return fmt::format(
        "INSERT INTO {} (table_name, status, next_offsets, {}, batch_id, row_count) "
        "VALUES ({}, '{}', {}, {}, {}, {})",
        name, turn_word, dialect_.literal(dialect_.name_key(table_.name)), status, marks, turn_,
        batch_id, rows);
  }
  // After another writer's turn this gives NULL, which the column refuses, and the rows with it.
  return fmt::format(
      "UPDATE {0} SET {1} = CASE WHEN {1} = {2} THEN {3} END, next_offsets = {4}, batch_id = {5}, "
      "row_count = {6} WHERE {7}",
      name, turn_word, turn_ - 1, turn_, marks, batch_id, rows, entries_of(dialect_, table_));
}

void OffsetLog::record_marks(Marks marks) {
  marks_ = std::move(marks);
  ++turn_;
  warehouse_.execute(statement("stored", 0, 0));
}

// The first entry stands before any rows do, so that every batch has one to update.
void OffsetLog::prepare() {
  if (turn_ > 0) return;
  Table table =
      own_table(dialect_, offsets_of(dialect_, table_), {"table_name", "status", "next_offsets"},
                {"write_number", "batch_id", "row_count"});
  if (dialect_.ddl().abilities().mutations) {
    table.storage = {.engine = "ReplacingMergeTree",
                     .engine_arguments = {std::string(turn_word)},
                     .sort_key = {"table_name", "status"}};
  }
  if (!exists_) create_own_table(warehouse_, table);
  exists_ = true;
  record_marks({});
}

Checkpoint OffsetLog::advance(const Marks& reached) {
  prepare();
  ++turn_;
  for (const auto& [name, offset] : reached) marks_[name] = std::max(marks_[name], offset);
  // Never used again, so that removing one attempt's rows cannot touch another's.
  const int64_t id = id_in(random_id());
  return {id, [log = *this, id](int64_t rows, BatchStatus status) {
            return std::vector{log.statement(to_string(status), id, rows)};
          }};
}

void OffsetLog::forget() {
  if (!marks_.empty()) record_marks({});
}

}  // namespace drumlin::load

// Moving rows and values between a table and a copy of it, which share no row id.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/steps/writer.h"

namespace drumlin::plan {

using Names = std::vector<std::string>;

/// The columns that both tables store with one type, but for those named.
Names shared_columns(const Table& a, const Table& b, const Dialect& dialect,
                     std::span<const std::string> except = {});

/// A key of the table that lies within the columns, or else all of them.
Names key_within(const Table& table, Names columns);

/// Each name as SQL.
Names quoted(std::span<const std::string> names, const Dialect& dialect);
std::string fingerprint(const Writer& writer, std::span<const std::string> values);

/// A predicate: the column holds nothing, or what it is given when a writer leaves it out.
std::string is_vacant(const Writer& writer, const Column& column);

/// Whether a copy of a row must be given the column's value. ClickHouse stores what a MATERIALIZED
/// expression gave when the row arrived, and the same expression may now give something else.
bool is_carried(const Writer& writer, const Column& column);

/// One column's values, on their way from a copy to the same rows of the writer's table.
struct Transfer {
  TableName source;
  /// The columns by which a row is known in both.
  Names identity;
  Column column;
  /// SQL on the source: the value, and whether it is wanted.
  std::string value;
  std::string wanted = "1 = 1";
  /// SQL on the table: whether a row may take it.
  std::string open = "1 = 1";
};

/// Rows that look alike take a value only if it is sure to be theirs. Empty if the engine cannot
/// look values up, or there is nothing to know rows by.
Actions copy_values(const Writer& writer, const Transfer& transfer);

/// Rows on their way from one table to another. All but `columns` is SQL.
struct Rows {
  std::string source;
  std::string wanted = "1 = 1";
  Names columns;
  /// On the source, for each column.
  Names values;
};

/// Adds those that the table lacks, going by the columns of `identity`. It can run again, and
/// no materialized view is given the rows a second time.
Actions insert_missing(const Writer& writer, const Table& table, const Rows& rows,
                       std::span<const std::string> identity);

/// Adds to the step's undo: move the rows that satisfy the predicate to a new table, its `aside`.
void move_rows_aside(Writer& writer, Step& step, const std::string& predicate);

/// Makes the undo of the last step begin by moving the rows that stand in its way aside.
void clear_the_way(Writer& writer, const std::string& predicate, const std::string& rows,
                   const Fact& skip);

}  // namespace drumlin::plan

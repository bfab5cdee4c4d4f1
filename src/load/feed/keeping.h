// How a feed keeps its table, and what that asks of the table beside the fields' columns. No I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialect/dialect.h"
#include "schema/feed_settings.h"
#include "schema/need.h"

namespace drumlin::load {

/// In a log of changes: what each row did, its position at the source, and when that was.
constexpr std::string_view operation_word = "_drumlin_op";
constexpr std::string_view position_word = "_drumlin_source_position";
constexpr std::string_view time_word = "_drumlin_source_time";
/// And, of a change that leaves some fields as they were, a JSON array of those that it gives.
constexpr std::string_view given_word = "_drumlin_fields";

struct Keeping {
  FeedMode mode = FeedMode::append;
  /// The format tells of changes, so a log says what each row is.
  bool changes = false;
  /// For history, as fields: see Strategy.
  std::vector<std::string> track;
  std::vector<std::string> ignore;
};

/// `keyed`: the settings or the source name a key. Throws feed.needs-key.
Keeping keeping_of(const FeedSettings& settings, bool keyed);

/// The feed's need before it has any field.
Need writer_need(const Dialect& dialect, const TableName& table, const Keeping& keeping);
/// The layout of a new table.
Storage writer_storage(const Dialect& dialect, const Keeping& keeping,
                       const std::vector<std::string>& key);
/// Whether the table lacks a column that no batch can be written without.
bool lacks_writer_columns(const Dialect& dialect, const Table& table, const Keeping& keeping);

}  // namespace drumlin::load

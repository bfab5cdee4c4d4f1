#include "load/feed/keeping.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "dialect/ddl.h"
#include "dialect/dml.h"
#include "load/feed/log.h"
#include "load/scd/hash.h"

namespace drumlin::load {
namespace {

std::vector<NeededColumn> essential_columns(const Dialect& dialect, const Keeping& keeping) {
  const Type time = dialect.dml().time_type();
  const auto column = [&](std::string_view word, const Type& type, const char* reason) {
    return NeededColumn{.name = dialect.own_name(word), .type = type, .reason = reason};
  };
  if (keeping.mode == FeedMode::history) {
    return {column("scd_hash", Type::text(hash_length), "what the tracked columns hash to"),
            column("scd_is_active", Type::boolean(), "whether a version is current"),
            column("scd_effective_start", time, "when a version began"),
            column("scd_effective_end", time, "when a version ended")};
  }
  if (keeping.mode != FeedMode::append || !keeping.changes) return {};
  return {
      column(operation_word, Type::text(), "what the change did"),
      column(position_word, Type::text(), "orders the changes as their source did"),
      column(time_word, time, "when the change was made"),
      column(given_word, Type::text(), "tells a NULL from a field that the change did not give")};
}

}  // namespace

Keeping keeping_of(const FeedSettings& settings, bool keyed) {
  constexpr auto of_changes =
      std::to_array<std::string_view>({"debezium", "salesforce", "hubspot"});
  const FeedMode mode = settings.mode.value_or(keyed ? FeedMode::current : FeedMode::append);
  if (mode != FeedMode::append && !keyed) {
    throw Error("feed.needs-key",
                fmt::format("nothing says which records for {} are of one entity", settings.table),
                "name the fields that identify one, with --key or the feed's `key`");
  }
  return {mode, std::ranges::contains(of_changes, settings.format), settings.track,
          settings.ignore};
}

Need writer_need(const Dialect& dialect, const TableName& table, const Keeping& keeping) {
  Need need{.table = table,
            .origin = {Origin::Kind::feed, to_string(table)},
            .columns = essential_columns(dialect, keeping),
            .keeps_versions = keeping.mode == FeedMode::history};
  if (keeping.mode == FeedMode::append && !dialect.traits().transactions) {
    need.columns.push_back({.name = dialect.own_name(batch_word),
                            .type = Type::integer(64),
                            .reason = "tells an interrupted load which rows arrived"});
  }
  return need;
}

Storage writer_storage(const Dialect& dialect, const Keeping& keeping,
                       const std::vector<std::string>& key) {
  if (key.empty() || !dialect.ddl().abilities().mutations) return {};
  return {.engine = keeping.mode == FeedMode::history ? "MergeTree" : "ReplacingMergeTree",
          .sort_key = key};
}

bool lacks_writer_columns(const Dialect& dialect, const Table& table, const Keeping& keeping) {
  return std::ranges::any_of(essential_columns(dialect, keeping), [&](const NeededColumn& column) {
    return dialect.find_column(table, column.name) == nullptr;
  });
}

}  // namespace drumlin::load

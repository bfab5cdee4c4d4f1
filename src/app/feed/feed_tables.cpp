#include "app/feed/feed_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "app/recovery.h"
#include "base/text.h"
#include "feed/column_names.h"
#include "project/feed_section.h"

namespace drumlin::app {
namespace {

constexpr std::string_view stream_mark = "{stream}";
constexpr std::string_view topic_mark = "{topic}";

// Each placeholder, with a word that SQL takes in a name.
constexpr auto stand_ins = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{stream_mark, "drumlin0stream"}, {topic_mark, "drumlin0topic"}});

// Tables that the user did not name are kept in the state, under the feed or else its pattern.
state::FeedRuns runs_of(Session& session, const FeedSettings& settings) {
  return {session.store(), settings.name.empty() ? printable(settings.table) : settings.name};
}

}  // namespace

TableName table_with_placeholders(Session& session, std::string text) {
  const std::string written = text;
  for (const auto& [mark, word] : stand_ins) text = replace_all(text, mark, word);
  TableName table = session.table_named(text);
  if (text == written) return table;
  table.name = lower(table.name);
  for (const auto& [mark, word] : stand_ins) {
    if (lower(table.database + table.schema).contains(word)) {
      throw Error("usage.bad-name", fmt::format("'{}' has {} in its schema", written, mark),
                  "put it in the table's own name, as in raw.{stream}");
    }
    table.name = replace_all(table.name, word, mark);
  }
  return table;
}

FeedTables::FeedTables(Session& session, const FeedSettings& settings, bool adopt, Tally& tally)
    : session_(session),
      settings_(settings),
      declared_(settings.name.empty() ? settings
                                      : project::feed_named(session.config(), settings.name)),
      adopt_(adopt),
      tally_(tally),
      name_(table_with_placeholders(session, settings.table)),
      has_placeholders_(settings.table.contains(stream_mark) ||
                        settings.table.contains(topic_mark)) {
  const auto fix = [&](const TableName& table) {
    return fixed_.emplace("=" + to_string(session.dialect().name_key(table)), table).first->first;
  };
  if (!has_placeholders_) by_stream_[""] = fix(name_);
  for (const auto& [stream, table] : settings.tables)
    by_stream_[stream] = fix(session.table_named(table));
  tally.name_table(name_);
  recover(session);
}

std::optional<std::string> FeedTables::only() const {
  if (has_placeholders_ || fixed_.size() > 1) return std::nullopt;
  return fixed_.begin()->first;
}

std::string FeedTables::destination_of(std::string_view stream, std::string_view topic) const {
  for (const std::string_view name : {stream, topic}) {
    if (const auto found = by_stream_.find(name); !name.empty() && found != by_stream_.end())
      return found->second;
  }
  if (!has_placeholders_) return by_stream_.at("");
  if (stream.empty()) return {};
  const std::string name = replace_all(name_.name, topic_mark, topic.empty() ? stream : topic);
  return to_string(sibling(name_, replace_all(name, stream_mark, stream)));
}

bool FeedTables::source_names_table(const Haul& haul) const {
  constexpr auto naming_streams =
      std::to_array<std::string_view>({"salesforce", "hubspot", "singer", "airbyte"});
  if (only()) return true;
  if (settings_.format == "debezium") return !haul.chunk.messages.empty();
  return settings_.metadata.empty() && !std::ranges::contains(naming_streams, settings_.format);
}

std::vector<Share> FeedTables::split(const Haul& haul, const feed::Records& records,
                                     const std::string& source_stream) const {
  if (auto destination = only())
    return {{std::move(*destination), {records.records, records.rejects, 0, haul.places()}}};

  std::vector<Share> shares;
  std::map<std::pair<uint32_t, std::string_view>, size_t> known;
  const auto part_for = [&](uint32_t line, uint32_t schema) -> Part& {
    const std::string_view topic =
        haul.chunk.messages.empty() ? "" : haul.chunk.messages[line].topic;
    const auto [found, is_new] = known.try_emplace({schema, topic});
    if (is_new) {
      std::string_view stream = topic.empty() ? source_stream : topic;
      if (schema != feed::no_index && !records.schemas[schema]->stream.empty())
        stream = records.schemas[schema]->stream;
      const std::string destination = destination_of(stream, topic);
      found->second = std::ranges::find(shares, destination, &Share::destination) - shares.begin();
      if (found->second == shares.size()) shares.push_back({destination, {.end = haul.places()}});
    }
    return shares[found->second].part;
  };
  for (const feed::Record& record : records.records)
    part_for(record.line, record.schema).records.push_back(record);
  const bool is_named = source_names_table(haul);
  if (is_named) {
    for (const feed::Reject& reject : records.rejects)
      part_for(reject.line, feed::no_index).rejects.push_back(reject);
  }
  if (shares.empty()) shares.push_back({.part = {.end = haul.places()}});
  if (!is_named) shares.front().part.rejects = records.rejects;
  return shares;
}

// Two streams whose names differ only in what SQL cannot tell apart must not share a table.
std::optional<state::FilledTable> FeedTables::find_or_name(const std::string& destination) {
  const Dialect& dialect = session_.dialect();
  const auto fixed = fixed_.find(destination);
  if (fixed != fixed_.end() && settings_.name.empty())
    return state::FilledTable{dialect.quote(fixed->second)};

  state::FeedRuns runs = runs_of(session_, settings_);
  std::optional<state::FilledTable> filled;
  session_.store().connection().transact([&] {
    std::map<std::string, state::FilledTable> known = runs.tables();
    if (known.contains(destination)) {
      filled = std::move(known[destination]);
      return;
    }
    if (fixed != fixed_.end()) {
      filled = {dialect.quote(fixed->second)};
    } else if (known.size() < max_feed_tables) {
      const std::string schema = to_string(sibling(name_, ""));
      std::vector<std::string> taken;
      for (const TableName& table : std::views::values(fixed_)) {
        if (table.schema == name_.schema) taken.push_back(table.name);
      }
      for (const auto& [other, table] : known) {
        if (other.starts_with(schema)) taken.push_back(dialect.parse_table_name(table.table).name);
      }
      feed::ColumnNames names(dialect, {}, taken);
      filled = {dialect.quote(sibling(name_, names.take_new(destination.substr(schema.size()))))};
    }
    if (filled) runs.save_table(destination, *filled);
  });
  return filled;
}

bool FeedTables::fills(const std::string& destination) {
  return fixed_.contains(destination) || opened_.contains(destination) ||
         runs_of(session_, settings_).tables().contains(destination);
}

FeedTable* FeedTables::hold(const std::string& destination) {
  if (const auto found = opened_.find(destination); found != opened_.end()) {
    found->second.table->hold();
    return found->second.table.get();
  }
  std::optional<state::FilledTable> filled;
  if (!destination.empty()) filled = find_or_name(destination);
  if (!filled) return nullptr;
  const TableName name = fixed_.contains(destination)
                             ? fixed_.at(destination)
                             : session_.qualify(session_.dialect().parse_table_name(filled->table));
  auto table = std::make_unique<FeedTable>(session_, name, settings_);
  table->open(adopt_);
  return (opened_[destination] = {std::move(*filled), std::move(table)}).table.get();
}

// A record may come without its key, as a truncation does, and be the first of a run. A table
// that exists stays with the key by which its rows were written.
void FeedTables::expect(const std::string& destination, const feed::Records& records,
                        const Part& part) {
  auto& [filled, table] = opened_.at(destination);
  const auto declares_key = [&](const feed::Record& record) {
    return record.schema != feed::no_index && !records.schemas[record.schema]->key.empty();
  };
  const bool is_open = filled.key.empty() || !table->target()->table;
  if (table->key().empty() && is_open && !records.schemas.empty()) {
    const auto keyed = std::ranges::find_if(part.records, declares_key);
    if (keyed != part.records.end() && records.schemas[keyed->schema]->key != filled.key) {
      filled.key = records.schemas[keyed->schema]->key;
      if (!settings_.name.empty()) runs_of(session_, settings_).save_table(destination, filled);
    }
  }
  table->expect_records(filled.key);
}

std::vector<std::string> FeedTables::destinations() {
  auto found = std::views::keys(fixed_) | std::ranges::to<std::vector>();
  if (!has_placeholders_) return found;
  const auto known = runs_of(session_, settings_).tables();
  for (const std::string& destination : std::views::keys(known)) {
    if (destination.starts_with(to_string(sibling(name_, "")))) found.push_back(destination);
  }
  return found;
}

void FeedTables::release() {
  for (const Opened& opened : std::views::values(opened_)) {
    if (!opened.table->is_held()) continue;
    opened.table->release();
    tally_.add_applied(opened.table->take_applied());
    tally_.warn(opened.table->warnings());
  }
}

state::Reading FeedTables::reading(const FeedTable* table) const {
  state::Reading reading{.feed = settings_.name,
                         .format = settings_.format.empty() ? "json" : settings_.format,
                         .key = table != nullptr ? table->key() : settings_.key};
  if (settings_.mode) reading.mode = project::mode_names().at(static_cast<size_t>(*settings_.mode));
  const bool has_several =
      !only() || declared_.table != settings_.table || !declared_.tables.empty();
  if (table != nullptr && has_several) {
    reading.table = session_.dialect().quote(table->name());
  } else if (settings_.name.empty()) {
    reading.table = settings_.table;
  }
  return reading;
}

}  // namespace drumlin::app

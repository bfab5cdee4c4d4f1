#include "state/feeds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/digest.h"
#include "driver/url.h"

namespace drumlin::state {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Reading, feed, table, format, mode, key)

namespace {

constexpr auto feed_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_fields (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, id TEXT NOT NULL,
      field TEXT NOT NULL, column_name TEXT NOT NULL, text_use TEXT NOT NULL, awaited TEXT NOT NULL,
      PRIMARY KEY (environment, table_name, id)))",
    R"(CREATE TABLE drumlin_dead_letters (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, id TEXT NOT NULL,
      source TEXT NOT NULL, line BIGINT NOT NULL, byte_offset BIGINT NOT NULL,
      code TEXT NOT NULL, reason TEXT NOT NULL, raw TEXT NOT NULL, kept_at TEXT NOT NULL,
      PRIMARY KEY (environment, table_name, id)))",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN feed TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN reading TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN kind TEXT NOT NULL DEFAULT 'line'",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN message_key TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN value_header TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN key_header TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE drumlin_dead_letters ADD COLUMN replay TEXT NOT NULL DEFAULT ''",
    "CREATE INDEX drumlin_dead_letters_by_replay ON drumlin_dead_letters (environment, replay)",
});

// By DeadLetter::Kind.
constexpr auto kinds = std::to_array<std::string_view>({"line", "message", "tombstone"});

constexpr std::string_view chosen =
    "environment = $1 AND $2 IN ('', table_name) AND $3 IN ('', feed)";

// The table has seen these changes, so a replay would store nothing and remove their only record.
constexpr std::string_view replayable =
    "code NOT IN ('feed.late-change', 'feed.unavailable-value')";

// A replayed batch is held in memory whole.
constexpr int64_t replay_bytes = int64_t{32} << 20;
constexpr int64_t replay_letters = 5'000;

Values choice(Store& store, const std::optional<TableName>& table, const std::string& feed) {
  store.upgrade("feeds", feed_upgrades);
  return {store.environment(), table ? to_string(*table) : "", feed};
}

// Any bytes as text that both databases take, and that a person can still read.
std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '%') {
      text += c;
    } else {
      text += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return text;
}

constexpr std::string_view letter_columns =
    "source, line, byte_offset, code, reason, raw, kind, message_key, value_header, key_header";

DeadLetter letter_in(const Values& row) {
  const auto text = [&](size_t at) { return driver::percent_decode(*row[at]); };
  const auto kind =
      static_cast<DeadLetter::Kind>(std::ranges::find(kinds, *row[6]) - kinds.begin());
  return {text(0),
          std::stoll(*row[1]),
          std::stoll(*row[2]),
          *row[3],
          text(4),
          text(5),
          kind,
          text(7),
          text(8),
          text(9)};
}

}  // namespace

std::vector<KeptLetter> dead_letters(Store& store, const std::optional<TableName>& table,
                                     int64_t limit, const std::string& feed) {
  std::vector<KeptLetter> letters;
  for (const Values& row : store.connection().run(
           fmt::format("SELECT table_name, source, line, code, reason, raw, kept_at, feed "
                       "FROM drumlin_dead_letters WHERE {} "
                       "ORDER BY kept_at DESC, byte_offset DESC LIMIT {}",
                       chosen, limit),
           choice(store, table, feed))) {
    const auto text = [&](size_t at) { return driver::percent_decode(*row[at]); };
    const Diagnostic why{.code = *row[3],
                         .message = text(4),
                         .place = {text(1), static_cast<int>(std::stoll(*row[2]))},
                         .evidence = text(5)};
    letters.push_back({*row[0], why, parse_instant(*row[6]).value_or(Instant{}), *row[7]});
  }
  std::ranges::reverse(letters);
  return letters;
}

int64_t count_dead_letters(Store& store) {
  store.upgrade("feeds", feed_upgrades);
  const std::vector<Values> rows = store.connection().run(
      "SELECT count(*) FROM drumlin_dead_letters WHERE environment = $1", {store.environment()});
  return std::stoll(*rows.at(0).at(0));
}

std::map<std::string, int64_t> count_dead_letters_by_feed(Store& store) {
  store.upgrade("feeds", feed_upgrades);
  std::map<std::string, int64_t> counts;
  for (const Values& row : store.connection().run(
           "SELECT feed, count(*) FROM drumlin_dead_letters WHERE environment = $1 GROUP BY feed",
           {store.environment()})) {
    counts[*row[0]] = std::stoll(*row[1]);
  }
  return counts;
}

int64_t discard_dead_letters(Store& store, const std::optional<TableName>& table,
                             const std::string& feed) {
  return std::ssize(store.connection().run(
      fmt::format("DELETE FROM drumlin_dead_letters WHERE {} RETURNING 1", chosen),
      choice(store, table, feed)));
}

std::vector<Replay> plan_replays(Store& store, const std::optional<TableName>& table,
                                 const std::string& feed) {
  struct Filling {
    std::string id;
    int64_t letters = 0;
    int64_t bytes = 0;
  };
  const Values parameters = choice(store, table, feed);
  std::vector<Replay> replays;
  std::set<std::string> listed;
  std::map<Values, Filling> filling;
  store.connection().transact([&] {
    for (const Values& row : store.connection().run(
             fmt::format("SELECT table_name, reading, id, replay, length(raw) "
                         "FROM drumlin_dead_letters WHERE {} AND {} ORDER BY kept_at, byte_offset",
                         chosen, replayable),
             parameters)) {
      std::string id = *row[3];
      if (id.empty()) {
        Filling& batch = filling[{row[0], row[1]}];
        if (batch.id.empty() || batch.letters == replay_letters || batch.bytes >= replay_bytes)
          batch = {random_id()};
        ++batch.letters;
        batch.bytes += std::stoll(*row[4]);
        id = batch.id;
        store.connection().run(
            "UPDATE drumlin_dead_letters SET replay = $4 "
            "WHERE environment = $1 AND table_name = $2 AND id = $3",
            {store.environment(), row[0], row[2], id});
      }
      if (listed.insert(id).second)
        replays.push_back({id, nlohmann::json::parse(*row[1]).get<Reading>()});
    }
  });
  return replays;
}

std::vector<DeadLetter> letters_of(Store& store, const Replay& replay) {
  std::vector<DeadLetter> letters;
  for (const Values& row : store.connection().run(
           fmt::format("SELECT {} FROM drumlin_dead_letters WHERE environment = $1 AND replay = $2 "
                       "ORDER BY kept_at, byte_offset",
                       letter_columns),
           {store.environment(), replay.id})) {
    letters.push_back(letter_in(row));
  }
  return letters;
}

void finish_replay(Store& store, const Replay& replay) {
  store.connection().run("DELETE FROM drumlin_dead_letters WHERE environment = $1 AND replay = $2",
                         {store.environment(), replay.id});
}

FeedState::FeedState(Store& store, const TableName& table)
    : store_(store), table_(to_string(table)) {
  store.upgrade("feeds", feed_upgrades);
}

std::vector<StoredField> FeedState::fields() {
  std::vector<StoredField> fields;
  for (const Values& row :
       store_.connection().run("SELECT field, column_name, text_use, awaited FROM drumlin_fields "
                               "WHERE environment = $1 AND table_name = $2",
                               {store_.environment(), table_})) {
    fields.push_back({driver::percent_decode(*row[0]), *row[1], *row[2], *row[3]});
  }
  return fields;
}

void FeedState::save(std::span<const StoredField> fields) {
  if (fields.empty()) return;
  store_.connection().transact([&] {
    for (const StoredField& field : fields) {
      store_.connection().run(
          "INSERT INTO drumlin_fields VALUES ($1, $2, $3, $4, $5, $6, $7) "
          "ON CONFLICT (environment, table_name, id) "
          "DO UPDATE SET column_name = $5, text_use = $6, awaited = $7",
          {store_.environment(), table_, digest(field.field), escaped(field.field), field.column,
           field.text_use, field.awaited});
    }
  });
}

void FeedState::forget_fields() {
  store_.connection().run("DELETE FROM drumlin_fields WHERE environment = $1 AND table_name = $2",
                          {store_.environment(), table_});
}

void FeedState::keep(std::span<const DeadLetter> letters, const Reading& reading) {
  if (letters.empty()) return;
  const std::string now = format_instant(store_.now());
  const std::string how =
      nlohmann::json(reading).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  store_.connection().transact([&] {
    for (const DeadLetter& letter : letters) {
      const std::string id =
          digest(fmt::format("{} {} {}", digest(letter.raw), letter.offset, letter.source));
      store_.connection().run(
          "INSERT INTO drumlin_dead_letters VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, "
          "$12, $13, $14, $15, $16, '') ON CONFLICT (environment, table_name, id) "
          "DO UPDATE SET code = $7, reason = $8, feed = $11, reading = $12, replay = ''",
          {store_.environment(), table_, id, escaped(letter.source), std::to_string(letter.line),
           std::to_string(letter.offset), letter.code, escaped(letter.reason), escaped(letter.raw),
           now, reading.feed, how, std::string(kinds.at(static_cast<size_t>(letter.kind))),
           escaped(letter.key), escaped(letter.value_header), escaped(letter.key_header)});
    }
  });
}

void FeedState::sift_letters(
    const std::function<bool(const DeadLetter&, const std::string&)>& goes) {
  constexpr std::string_view ours =
      "FROM drumlin_dead_letters WHERE environment = $1 AND table_name = $2";
  const std::string page =
      fmt::format("SELECT {}, feed, id {} AND id > $3 ORDER BY id LIMIT 50", letter_columns, ours);
  for (Values after{store_.environment(), table_, ""};;) {
    const std::vector<Values> rows = store_.connection().run(page, after);
    if (rows.empty()) return;
    for (const Values& row : rows) {
      after.back() = row.back();
      if (goes(letter_in(row), *row[row.size() - 2]))
        store_.connection().run(fmt::format("DELETE {} AND id = $3", ours), after);
    }
  }
}

}  // namespace drumlin::state

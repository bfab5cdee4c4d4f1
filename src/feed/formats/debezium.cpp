#include "feed/formats/debezium.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "feed/formats/debezium_position.h"
#include "feed/formats/debezium_schemas.h"
#include "feed/json_reader.h"

namespace drumlin::feed {
namespace {

using Row = DebeziumSchemas::Row;

Error bad_event(std::string_view problem) {
  return {"feed.bad-change", fmt::format("it is no change of a row: {}", problem)};
}

// A message's value or key, taken out of its {"schema": …, "payload": …} if it has that.
struct Payload {
  std::string_view json;
  Row row;
};

// Reads the messages of one chunk.
class DebeziumReader {
 public:
  DebeziumReader(const FeedSettings& settings, const UnavailableMarker& marker,
                 DebeziumSchemas& schemas, RecordBuilder& out)
      : settings_(settings), marker_(marker), schemas_(schemas), out_(out) {}

  void read(const Text& text) {
    if (message_ != nullptr && message_->topic != text.message->topic) deleted_key_ = {};
    message_ = text.message;
    key_ = message_ != nullptr ? message_->key : "";
    std::string_view json = text.json;
    if (message_ == nullptr) split_line(json);
    const bool follows_delete = std::exchange(deleted_key_, {}) == key_;
    const Payload value = text.is_tombstone() ? Payload{"null"} : open(trim(json), text.schema);
    if (value.json != "null") return read_value(value);
    if (!follows_delete && key_ != "null" && !key_.empty()) {
      row_.clear();
      add_record({.operation = Operation::remove, .label = "tombstone"}, nullptr, "");
    }
  }

 private:
  struct Opening {
    std::string_view text;
    Row row;
  };
  struct Stream {
    Row row;
    std::string name;
    ptrdiff_t key_shape;
    DeclaredPtr declared;
  };

  // A console consumer that prints keys puts a tab, or a mark of the user's choice, after each.
  void split_line(std::string_view& line) {
    size_t at = line.find('\t');
    if (at == std::string_view::npos && !trim(line).starts_with('{')) at = line.find('^');
    if (at == std::string_view::npos) return;
    const std::string_view key = trim(line.substr(0, at));
    const std::string_view value = trim(line.substr(at + 1));
    if (key.empty() || (key.starts_with('{') && !key.ends_with('}')) ||
        !(value.starts_with('{') || value == "null")) {
      return;
    }
    key_ = key;
    line = value;
  }

  // A text that starts as an earlier one did, up to its payload, has the same schema.
  Payload open(std::string_view json, const DeclaredPtr* declared) {
    constexpr size_t most_openings = 16;
    if (declared != nullptr && *declared && !(*declared)->fields.empty())
      return {json, schemas_.of_source(*declared)};
    for (const auto& [text, row] : openings_) {
      if (!json.starts_with(text) || !json.ends_with('}')) continue;
      return {trim(json.substr(text.size(), json.size() - text.size() - 1)), row};
    }
    const std::string_view first = json.starts_with('{') ? trim(json.substr(1)) : "";
    if (!first.starts_with(R"("schema")") && !first.starts_with(R"("payload")")) return {json};

    const JsonObject outer = splitter_.members(json);
    const Value schema = outer["schema"];
    const Value payload = outer["payload"];
    const bool wraps = outer.has("payload") && outer.size() == (outer.has("schema") ? 2U : 1U) &&
                       (is_object(schema) || (schema.kind == ValueKind::null &&
                                              (is_object(payload) || payload.text == "null")));
    if (!wraps) return {json};
    const Row row = is_object(schema) ? schemas_.of_block(schema.text) : nullptr;
    if (payload.kind == ValueKind::text)
      return {values_.keep(contract::json_string(payload.text)), row};
    if (row && is_object(payload) && outer.back().name == "payload") {
      if (openings_.size() == most_openings) openings_.pop_back();
      openings_.insert(openings_.begin(), {{json.data(), payload.text.data()}, row});
    }
    return {payload.text, row};
  }

  [[gnu::always_inline]] simdjson::error_code collect(JsonReader::Object& object,
                                                      JsonObject& into) {
    for (auto field : object) {
      Member& member = into.emplace_back();
      SIMDJSON_TRY(reader_.read_key(field, member.name));
      SIMDJSON_TRY(reader_.read_value(field.value_unsafe().value(), member.value));
    }
    return simdjson::SUCCESS;
  }

  // One pass, in which `after` and `source` are taken apart too. They then stand in `top_` as {}.
  simdjson::error_code take_apart(std::string_view json) {
    top_.clear();
    row_.clear();
    source_.clear();
    JsonReader::Document document;
    SIMDJSON_TRY(reader_.open(json, document));
    JsonReader::Object object;
    SIMDJSON_TRY(document.get_object().get(object));
    for (auto field : object) {
      Member& member = top_.emplace_back();
      SIMDJSON_TRY(reader_.read_key(field, member.name));
      simdjson::ondemand::value& value = field.value_unsafe().value();
      JsonObject* into = member.name == "after"    ? &row_
                         : member.name == "source" ? &source_
                                                   : nullptr;
      if (into == nullptr || !value.raw_json_token().starts_with('{')) {
        SIMDJSON_TRY(reader_.read_value(value, member.value));
        continue;
      }
      JsonReader::Object inner;
      SIMDJSON_TRY(value.get_object().get(inner));
      SIMDJSON_TRY(collect(inner, *into));
      member.value = {ValueKind::nested, "{}"};
    }
    return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
  }

  bool is_envelope(const Row& row) const {
    if (row && row->enveloped) return true;
    if (top_.text("op").empty()) return false;
    return source_.has("connector") || is_object(top_["after"]) || is_object(top_["before"]) ||
           (is_object(top_["source"]) && (top_.has("after") || top_.has("before")));
  }

  // What Debezium writes to its other topics. Empty for a row.
  std::string_view other_kind() const {
    if (source_.has("connector") && (top_.has("ddl") || top_.has("tableChanges")))
      return "schema changes";
    if (top_.has("event_count") && top_.has("data_collections")) return "transaction boundaries";
    if (source_.has("connector") && top_.text("op") == "m") return "logical messages";
    return top_.size() == 1 && top_.has("ts_ms") ? "heartbeats" : "";
  }

  void read_value(const Payload& value) {
    json_ = value.json;
    check(take_apart(value.json));
    if (const std::string_view kind = other_kind(); !kind.empty()) {
      return out_.warn("feed.not-changes",
                       fmt::format("Debezium's {} are passed over, as they change no row", kind));
    }
    if (is_envelope(value.row)) return read_envelope(value.row);
    if (is_object(top_["after"]) || is_object(top_["source"])) top_ = splitter_.members(value.json);
    read_flattened(value.row);
  }

  Event event_for(std::string_view op) {
    Event event = read_debezium_source(source_, op, order_);
    event.order = values_.keep(order_);
    if (op == "d") event.operation = Operation::remove;
    if (op == "t") event.operation = Operation::truncate;
    if (op.size() > 1 || !std::string_view("crudt").contains(op))
      throw bad_event(fmt::format("its op is '{}'", first_characters(op, 20)));
    return event;
  }

  void read_envelope(const Row& row) {
    if (top_.text("op").empty()) throw bad_event("it has no op");
    const Event event = event_for(top_.text("op"));
    const std::string_view table = source_.text("table");
    if (event.operation == Operation::truncate) {
      row_.clear();
    } else if (event.operation == Operation::remove) {
      row_ = splitter_.members(top_["before"]);
    } else if (!is_object(top_["after"])) {
      throw bad_event(top_["after"].kind == ValueKind::text
                          ? "`after` is text: flatten MongoDB's events with ExtractNewDocumentState"
                          : "it has no `after`");
    } else if (is_object(top_["before"])) {
      use_before(event, row, table);
    }
    add_record(event, row, table);
  }

  // It has the values that `after` calls unchanged, and tells whether the feed's own key changed.
  void use_before(const Event& event, const Row& row, std::string_view table) {
    const auto is_marked = [&](const Member& member) { return marker_.is(member.value); };
    const bool keyed = !settings_.key.empty() && settings_.mode != FeedMode::append;
    if (!keyed && std::ranges::none_of(row_, is_marked)) return;
    JsonObject before = splitter_.members(top_["before"]);
    for (Member& member : row_) {
      if (is_marked(member) && before[member.name].kind != ValueKind::null)
        member.value = before[member.name];
    }
    const auto is_known = [&](const std::string& key) {
      return before[key].kind != ValueKind::null;
    };
    const auto changed = [&](const std::string& key) { return before[key].text != row_[key].text; };
    if (!keyed || !std::ranges::all_of(settings_.key, is_known) ||
        std::ranges::none_of(settings_.key, changed)) {
      return;
    }
    Event removal = event;
    removal.operation = Operation::remove;
    std::swap(row_, before);
    add_record(removal, row, table);
    std::swap(row_, before);
  }

  void read_flattened(const Row& row) {
    row_.clear();
    source_.clear();
    for (const Member& member : top_) {
      const std::string_view name = flattened_member(member.name);
      // These are the connector's clock.
      if (member.name == "__ts_ms" || member.name == "__ts_us") continue;
      (name.empty() ? row_ : source_).push_back({name.empty() ? member.name : name, member.value});
    }
    const bool deleted = source_["deleted"].text == "true";
    const Event event = event_for(deleted ? "d" : source_.text("op"));
    if (event.operation == Operation::truncate) row_.clear();
    add_record(event, row, source_.text("table"));
  }

  // The key's fields, with their values read.
  JsonObject read_key() {
    if (key_.empty() || key_ == "null") return {};
    const Payload key = open(key_, message_ != nullptr ? message_->key_schema : nullptr);
    if (key.json.starts_with('{')) {
      JsonObject members = splitter_.members(key.json);
      for (Member& member : members) member.value = read_member(key.row, member);
      return members;
    }
    // A transform has made the key one bare value, whose name only the feed can tell.
    if (settings_.key.size() != 1 || message_ == nullptr) return {};
    const bool is_json = is_number(key.json) || key.json.starts_with('"');
    const std::string list =
        fmt::format("[{}]", is_json ? std::string(key.json) : contract::json_string(key.json));
    JsonObject members;
    for (const Value& value : splitter_.elements({ValueKind::nested, values_.keep(list)})) {
      members.push_back(
          {settings_.key.front(), key.row ? values_.read(key.row->encoding, value) : value});
    }
    return members;
  }

  Value read_member(const Row& row, const Member& member) {
    const ConnectEncoding* encoding = row ? row->encoding.member(member.name) : nullptr;
    return encoding != nullptr ? values_.read(*encoding, member.value) : member.value;
  }

  // A topic names its own stream, which its tombstones could not.
  const DeclaredPtr& declared(const Row& row, std::string_view table) {
    const std::string_view name = message_ != nullptr ? message_->topic : table;
    // It changes with the number of the key's fields, and costs less than reading them.
    const ptrdiff_t shape = key_.empty() || key_ == "null" ? -1 : std::ranges::count(key_, ':');
    for (const Stream& known : streams_ | std::views::reverse) {
      if (known.row == row && known.key_shape == shape && known.name == name) return known.declared;
    }
    std::vector<std::string> key;
    for (const Member& member : read_key()) key.emplace_back(member.name);
    const std::string stream(message_ != nullptr ? "" : table);
    streams_.push_back(
        {row, std::string(name), shape, schemas_.declare(row, stream, std::move(key))});
    return streams_.back().declared;
  }

  void add_record(Event event, const Row& row, std::string_view table) {
    const bool puts = event.operation == Operation::put;
    event.whole = puts;
    for (const Member& member : row_) {
      if (event.label != "r" && marker_.is(member.value)) {
        event.whole = false;
      } else {
        const Value value = read_member(row, member);
        // A name that had to be unescaped has no padding.
        const bool padded =
            member.name.begin() >= json_.begin() && member.name.end() <= json_.end();
        padded ? out_.add_padded(member.name, value) : out_.add(member.name, value);
      }
    }
    if (message_ == nullptr && event.label == "tombstone") table = last_table_;
    const DeclaredPtr& schema = declared(row, table);
    const std::vector<std::string>& key = settings_.key.empty() ? schema->key : settings_.key;
    const auto lacks = [&](std::string_view name) { return out_.pending(name) == nullptr; };
    if (event.operation != Operation::truncate && std::ranges::any_of(key, lacks)) {
      for (const Member& member : read_key()) {
        if (lacks(member.name)) out_.add(member.name, member.value);
      }
    }
    event.inherits = event.label == "c" && !event.whole;
    out_.finish(schema, event);
    last_table_ = table;
    if (event.label == "d") deleted_key_ = key_;
  }

  const FeedSettings& settings_;
  const UnavailableMarker& marker_;
  DebeziumSchemas& schemas_;
  RecordBuilder& out_;
  JsonReader reader_{out_};
  JsonSplitter splitter_{out_};
  ConnectValues values_{out_, splitter_};
  std::vector<Opening> openings_;
  std::vector<Stream> streams_;
  /// Of the message before, if that was a delete: its tombstone says nothing new.
  std::string_view deleted_key_;
  std::string_view last_table_;

  const Message* message_ = nullptr;
  std::string_view key_;
  std::string_view json_;
  JsonObject top_;
  JsonObject row_;
  JsonObject source_;
  std::string order_;
};

class DebeziumFormat final : public Format {
 public:
  explicit DebeziumFormat(FeedSettings settings) : settings_(std::move(settings)) {}

  void decode(const Chunk& chunk, Records& records) override {
    RecordBuilder out(records);
    DebeziumReader reader(settings_, marker_, schemas_, out);
    out.read_each(chunk, [&](const Text& text) { reader.read(text); });
  }

 private:
  FeedSettings settings_;
  UnavailableMarker marker_{settings_.unavailable_value};
  DebeziumSchemas schemas_;
};

}  // namespace

std::unique_ptr<Format> make_debezium(const FeedSettings& settings) {
  return std::make_unique<DebeziumFormat>(settings);
}

}  // namespace drumlin::feed

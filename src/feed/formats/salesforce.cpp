#include "feed/formats/salesforce.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "feed/formats/cells.h"
#include "feed/formats/entities.h"
#include "feed/formats/metadata.h"
#include "feed/formats/salesforce_fields.h"

namespace drumlin::feed {
namespace {

constexpr std::string_view header_field = "ChangeEventHeader";

// Account has AccountChangeEvent, and Order__c has Order__ChangeEvent.
std::string event_name(std::string_view entity) {
  if (entity.ends_with("__c")) entity.remove_suffix(1);
  return std::string(entity) + "ChangeEvent";
}

// What a null in this field clears, if it is compound. Only describe() tells that of a custom one.
std::vector<std::string_view> parts_of(const Entity& type, std::string_view field) {
  const bool custom = field.ends_with("__c");
  std::vector<std::string_view> parts;
  // Every custom location and address has a latitude.
  if (custom && !type.types.contains(flat_name(field, "Latitude"))) return parts;
  for (const std::string_view part : address_parts(custom ? "Address" : field)) {
    if (!custom || type.types.contains(flat_name(field, part))) parts.push_back(part);
  }
  return parts;
}

// What an event's header says of its fields.
struct Lists {
  std::vector<std::string> changed;
  std::vector<std::string> nulled;
  std::vector<std::string> diffs;
  /// A null may stand for a field that did not change, as it does in Avro.
  bool nulls_are_listed = false;

  /// A compound field that is listed beside some of its parts speaks only of those.
  void drop_wholes() {
    std::vector<std::string> wholes;
    for (const auto* list : {&changed, &nulled}) {
      for (const std::string& path : *list) {
        if (path.contains('.')) wholes.push_back(path.substr(0, path.find('.')));
      }
    }
    for (const std::string& whole : wholes) {
      std::erase(changed, whole);
      std::erase(nulled, whole);
    }
  }

  bool clears(std::string_view path) const {
    return !nulls_are_listed || std::ranges::contains(nulled, path) ||
           std::ranges::contains(changed, path);
  }
};

class SalesforceDecoder {
 public:
  SalesforceDecoder(Entities& entities, RecordBuilder& out, bool from_csv)
      : entities_(entities), out_(out), json_(out), from_csv_(from_csv) {}

  void read(const Text& text) {
    if (text.is_tombstone()) throw bad_message("the message has no value");
    written_with_ = text.schema->get();
    for (const JsonObject& object : json_.objects(text.json)) read(object);
  }

 private:
  void read(const JsonObject& object) {
    if (is_object(object[header_field])) return read_event(object, {});
    if (is_object(object["data"]) && object.has("channel")) {
      warn_of_others(object, {"data", "channel", "clientId", "id"}, "a CometD message", out_);
      return read(json_.members(object["data"]));
    }
    if (is_object(object["payload"])) {
      warn_of_others(object, {"payload", "event", "schema", "schemaId", "id", "replayId"},
                     "an event", out_);
      const JsonObject event = json_.members(object["event"]);
      return read_event(json_.members(object["payload"]),
                        (event.empty() ? object : event)["replayId"]);
    }
    if (!is_array(object["records"]) || object.has("Id")) return read_record(object);
    warn_of_others(object, {"records", "totalSize", "done", "nextRecordsUrl"}, "a page", out_);
    for (const JsonObject& record : json_.objects(object["records"].text)) read_record(record);
  }

  const Entity& entity(std::string_view name, bool keyed) {
    return entities_.find(name,
                          keyed ? std::vector<std::string>{"Id"} : std::vector<std::string>());
  }

  // Salesforce has no empty text: in CSV, it stands for null.
  Value typed(const Entity& type, std::string_view field, Value value) {
    if (from_csv_ && value.text.empty()) return {};
    const bool is_stamp =
        field == "CreatedDate" || field == "LastModifiedDate" || field == "SystemModstamp";
    return is_stamp ? as_timestamp(value, out_) : type.typed(field, value, out_);
  }

  void read_record(const JsonObject& record) {
    const bool keyed = !record.text("Id").empty();
    if (!keyed && record.has("errorCode")) {
      throw Error("feed.source-failed", "this is an error from the API, not a record");
    }
    const Entity& type = entity(json_.members(record["attributes"]).text("type"), keyed);
    for (const auto& [name, value] : record) {
      const JsonObject parts = json_.members(value);
      const bool compound = parts.has("latitude") || parts.has("city");
      std::vector<std::string_view> unset;
      if (value.kind == ValueKind::null) unset = parts_of(type, name);
      const auto add_part = [&](std::string_view part, Value inner) {
        const std::string field = flat_name(name, part);
        if (!record.has(field)) out_.add(field, typed(type, field, inner));
      };
      if (compound) {
        for (const Member& part : parts) add_part(part.name, part.value);
      } else if (!unset.empty()) {
        for (const std::string_view part : unset) add_part(part, {});
      } else {
        out_.add(name, typed(type, name, value));
      }
    }
    const auto at =
        std::max(instant_of(record["SystemModstamp"]), instant_of(record["LastModifiedDate"]));
    const bool deleted = keyed && equal_ignoring_case(record["IsDeleted"].text, "true");
    // The events of the same second follow it, since it may have been read before them.
    out_.finish(type.schema, {.operation = deleted ? Operation::remove : Operation::put,
                              .label = "QUERY",
                              .order = at ? out_.keep(order_of(*at)) : "",
                              .at = at});
  }

  void read_event(const JsonObject& body, Value replay_id) {
    const JsonObject header = json_.members(body[header_field]);
    const std::string_view change = header.text("changeType");
    const std::vector<Value> ids = json_.elements(header["recordIds"]);
    const std::optional<Instant> at = instant_of(header["commitTimestamp"]);
    if (change.empty() || ids.empty() || !at) {
      throw bad_message("a change event needs a changeType, recordIds and a commitTimestamp");
    }
    refuse_gaps(change, ids);
    const Entity& type = entity(header.text("entityName"), true);
    const bool removes = change.ends_with("DELETE") && change != "UNDELETE";
    const auto number = [&](std::string_view name) {
      return std::max<int64_t>(0, header.integer(name).value_or(0));
    };
    const Event event{
        .operation = removes ? Operation::remove : Operation::put,
        .label = change,
        .order = out_.keep(fmt::format("{}{:019}{:010}", order_of(*at), number("commitNumber"),
                                       number("sequenceNumber"))),
        .at = at};
    const Lists lists =
        change == "UPDATE" ? lists_of(header, body) : Lists{.nulls_are_listed = removes};
    const std::vector<Member> values = values_of(body, lists, type);
    for (const Value& id : ids) {
      out_.add("Id", id);
      for (const auto& [name, value] : values) out_.add(name, value);
      out_.add(header_field, body[header_field]);
      if (replay_id.kind != ValueKind::null) out_.add("replayId", replay_id);
      out_.finish(type.schema, event);
    }
  }

  static void refuse_gaps(std::string_view change, std::span<const Value> ids) {
    const auto is_wildcard = [](const Value& id) { return id.text.ends_with('*'); };
    if (change == "GAP_OVERFLOW" || std::ranges::any_of(ids, is_wildcard)) {
      throw Error("feed.gap",
                  "Salesforce changed records that it does not list: export the object again");
    }
    if (change.starts_with("GAP_") && change != "GAP_DELETE") {
      throw Error("feed.gap",
                  "Salesforce sent no values for this change: export its records again");
    }
    for (const std::string_view known : {"CREATE", "UPDATE", "DELETE", "UNDELETE", "GAP_DELETE"}) {
      if (change == known) return;
    }
    throw bad_message("the event's changeType is not one that Drumlin knows");
  }

  Lists lists_of(const JsonObject& header, const JsonObject& body) {
    const std::vector<Value> changed = json_.elements(header["changedFields"]);
    const std::vector<Value> nulled = json_.elements(header["nulledFields"]);
    const std::vector<Value> diffs = json_.elements(header["diffFields"]);
    const bool has_bitmaps = std::ranges::any_of(changed, is_bitmap) ||
                             std::ranges::any_of(nulled, is_bitmap) ||
                             std::ranges::any_of(diffs, is_bitmap);
    const auto read = [&](std::span<const contract::DeclaredField> fields) {
      Lists lists{listed_paths(changed, fields), listed_paths(nulled, fields),
                  listed_paths(diffs, fields), header.has("nulledFields")};
      lists.drop_wholes();
      return lists;
    };
    if (!has_bitmaps) return read({});

    const Declared* schema = written_with_;
    const DeclaredPtr given =
        find_stream(entities_.metadata(), event_name(header.text("entityName")));
    if (schema == nullptr && given && given->definition) schema = given.get();
    // A decoded event has the schema's fields in its order, unless its client left some out.
    contract::DeclaredFields own;
    for (const Member& member : schema == nullptr ? body : JsonObject()) {
      own.push_back({.name = std::string(member.name)});
      for (const Member& part : json_.members(member.value)) {
        own.back().members.push_back({.name = std::string(part.name)});
      }
    }
    const contract::DeclaredFields& fields = schema != nullptr ? schema->fields : own;
    if (fields.empty() || fields.front().name != header_field) throw needs_schema();
    Lists lists = read(fields);
    // Under the wrong schema, a field would be listed as changed and have no value.
    const auto is_explained = [&](const std::string& path) {
      return (value_at(body, path).kind == ValueKind::null) ==
             std::ranges::contains(lists.nulled, path);
    };
    if (schema != written_with_ || schema == nullptr) {
      if (!std::ranges::all_of(lists.changed, is_explained)) throw needs_schema();
    }
    return lists;
  }

  Value value_at(const JsonObject& body, std::string_view path) {
    const size_t dot = path.find('.');
    if (dot == std::string_view::npos) return body[path];
    return json_.members(body[path.substr(0, dot)])[path.substr(dot + 1)];
  }

  // The fields that the event sets, under their flat names.
  std::vector<Member> values_of(const JsonObject& body, const Lists& lists, const Entity& type) {
    std::vector<Member> values;
    const auto set = [&](std::string_view path, Value value) {
      const size_t dot = path.find('.');
      const std::string_view field = out_.keep(
          dot == std::string_view::npos ? std::string(path)
                                        : flat_name(path.substr(0, dot), path.substr(dot + 1)));
      if (field == "Id" || std::ranges::contains(values, field, &Member::name)) return;
      values.push_back({field, typed(type, field, value)});
    };
    const auto clear = [&](std::string_view path) {
      const std::vector<std::string_view> parts = parts_of(type, path);
      for (const std::string_view part : parts) set(fmt::format("{}.{}", path, part), {});
      if (parts.empty()) set(path, {});
    };
    const auto take = [&](std::string_view path, Value value) {
      if (std::ranges::contains(lists.diffs, path) || json_.members(value).has("diff")) {
        out_.set_aside(
            "feed.value-not-sent",
            fmt::format("{} came as a diff, and keeps its old value: export the record again",
                        path));
      } else if (value.kind != ValueKind::null) {
        set(path, value);
      } else if (lists.clears(path)) {
        clear(path);
      }
    };
    for (const auto& [name, value] : body) {
      if (name == header_field) continue;
      const JsonObject parts = json_.members(value);
      if (!is_object(value) || parts.has("diff")) {
        take(name, value);
        continue;
      }
      for (const Member& part : parts) take(fmt::format("{}.{}", name, part.name), part.value);
    }
    for (const std::string& path : lists.nulled) clear(path);
    warn_of_missing(body, lists);
    return values;
  }

  void warn_of_missing(const JsonObject& body, const Lists& lists) {
    for (const std::string& path : lists.changed) {
      const size_t dot = path.find('.');
      const bool sent = dot == std::string::npos
                            ? body.has(path)
                            : json_.members(body[path.substr(0, dot)]).has(path.substr(dot + 1));
      if (sent || std::ranges::contains(lists.nulled, path)) continue;
      out_.warn("feed.not-loaded",
                fmt::format("an event lists {} as changed, and has no value for it",
                            first_characters(path, 80)));
    }
  }

  Entities& entities_;
  RecordBuilder& out_;
  JsonSplitter json_;
  bool from_csv_;
  /// The schema that the source gave the current text.
  const Declared* written_with_ = nullptr;
};

class Salesforce final : public Format {
 public:
  explicit Salesforce(const FeedSettings& settings)
      : settings_(settings), entities_(read_metadata(settings.metadata)) {}

  void decode(const Chunk& chunk, Records& records) override {
    RecordBuilder out(records);
    SalesforceDecoder decoder(entities_, out, chunk.untyped);
    out.read_each(chunk, [&](const Text& text) { decoder.read(text); });
    read_cells(chunk, settings_, records);
  }

 private:
  FeedSettings settings_;
  Entities entities_;
};

}  // namespace

std::unique_ptr<Format> make_salesforce(const FeedSettings& settings) {
  return std::make_unique<Salesforce>(settings);
}

}  // namespace drumlin::feed

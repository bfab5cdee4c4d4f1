#include "feed/formats/hubspot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "contract/json.h"
#include "feed/formats/entities.h"
#include "feed/formats/metadata.h"

namespace drumlin::feed {
namespace {

struct ObjectType {
  std::string_view id;
  std::string_view name;
  /// What its singular and its plural start with.
  std::string_view stem;
};

constexpr std::array object_types{
    ObjectType{"0-1", "contact", "contact"}, ObjectType{"0-2", "company", "compan"},
    ObjectType{"0-3", "deal", "deal"},       ObjectType{"0-5", "ticket", "ticket"},
    ObjectType{"0-7", "product", "product"}, ObjectType{"0-8", "line_item", "line_item"}};

// Objects have ids as text, and webhooks as numbers.
Value as_id(Value value) {
  if (value.kind == ValueKind::number) value.kind = ValueKind::text;
  return value;
}

class HubSpotDecoder {
 public:
  HubSpotDecoder(Entities& entities, RecordBuilder& out)
      : entities_(entities), out_(out), json_(out) {}

  void read(const Text& text) {
    if (text.is_tombstone()) throw bad_message("the message has no value");
    for (const JsonObject& object : json_.objects(text.json)) {
      if (object.has("subscriptionType")) {
        read_webhook(object);
      } else if (is_array(object["results"]) && !object.has("id")) {
        read_page(object);
      } else {
        read_object(object);
      }
    }
  }

 private:
  const Entity& entity(std::string_view type) { return entities_.find(type, {"id"}); }

  void read_page(const JsonObject& page) {
    warn_of_others(page,
                   {"results", "paging", "total", "status", "startedAt", "completedAt",
                    "requestedAt", "errors", "numErrors", "links"},
                   "a page", out_);
    for (const JsonObject& object : json_.objects(page["results"].text)) read_object(object);
    if (!json_.elements(page["errors"]).empty()) {
      out_.set_aside("feed.source-failed", "the page lists errors; its results are loaded");
    }
  }

  void read_object(const JsonObject& object) {
    if (object["id"].kind == ValueKind::null) throw bad_message("an object has no id");
    const Entity& type = entity("");
    for (const auto& [name, value] : object) {
      if (name == "properties" && is_object(value)) {
        for (const Member& property : json_.members(value)) {
          add_property(type, property.name, property.value);
        }
      } else if (name == "createdAt" || name == "updatedAt" || name == "archivedAt") {
        out_.add(name, as_timestamp(value, out_));
      } else {
        out_.add(name, name == "id" ? as_id(value) : value);
      }
    }
    const bool archived = object["archived"].text == "true";
    const auto at = std::max(instant_of(object["updatedAt"]),
                             archived ? instant_of(object["archivedAt"]) : std::nullopt);
    // An object shows all that happened up to its time, so it follows the events of that instant.
    out_.finish(type.schema, {.operation = archived ? Operation::remove : Operation::put,
                              .label = archived ? "archived" : "object",
                              .order = at ? out_.keep(order_of(*at) + (archived ? "9" : "4")) : "",
                              .at = at});
  }

  void add_property(const Entity& type, std::string_view name, Value value) {
    const std::string field = hubspot_field(name);
    out_.add(field, type.typed(field, value, out_));
  }

  void read_webhook(const JsonObject& webhook) {
    const std::string_view subscription = webhook.text("subscriptionType");
    const std::string_view action = subscription.substr(subscription.find('.') + 1);
    std::string_view type = subscription.substr(0, subscription.find('.'));
    if (type == "object") {
      type = webhook.text("objectTypeId");
      const auto* const known = std::ranges::find(object_types, type, &ObjectType::id);
      if (known != object_types.end()) type = known->name;
    }
    const std::optional<Instant> at = instant_of(webhook["occurredAt"]);
    if (!at) throw bad_message("a webhook event has no occurredAt");
    const bool deletes = action == "deletion" || action == "privacyDeletion" ||
                         webhook["associationRemoved"].text == "true";
    // Ids are not unique, so the digest tells two events of one instant apart, and not a repeat.
    const int rank = deletes ? 8 : action == "merge" ? 6 : action == "creation" ? 1 : 2;
    const std::string order =
        fmt::format("{}{}{:019}{}", order_of(*at), rank,
                    std::max<int64_t>(0, webhook.integer("eventId").value_or(0)),
                    digest(webhook.text("propertyName")).substr(0, 6));
    const Event event{deletes ? Operation::remove : Operation::put, action, out_.keep(order), at};
    const Value details = details_of(webhook);

    if (action == "associationChange") return add_association(webhook, details, event);
    if (action == "merge") return add_merge(webhook, entity(type), details, event);
    if (action == "propertyChange") {
      if (webhook.text("propertyName").empty()) throw bad_message("a change names no property");
      // The event of a sensitive property has no value, and says REDACTED in its place.
      if (webhook["isSensitive"].text == "true") {
        throw Error("feed.value-not-sent",
                    "HubSpot withheld a sensitive value: read the object again");
      }
      add_property(entity(type), webhook.text("propertyName"), webhook["propertyValue"]);
    }
    finish(entity(type), webhook["objectId"], details, event);
  }

  // The value goes only to its own field, where a feed may exclude it.
  Value details_of(const JsonObject& webhook) {
    std::string text;
    for (const auto& [name, value] : webhook) {
      if (name == "propertyValue") continue;
      text += fmt::format("{}{}:", text.empty() ? '{' : ',', contract::json_string(name));
      append_json(text, value);
    }
    const size_t size = text.size() + 1;
    return {ValueKind::nested,
            out_.keep(text + '}' + std::string(text_padding, ' ')).substr(0, size)};
  }

  void finish(const Entity& type, Value id, Value details, const Event& event) {
    if (id.kind == ValueKind::null) throw bad_message("a webhook event names no object");
    out_.add("id", as_id(id));
    out_.add("webhook", details);
    out_.finish(type.schema, event);
  }

  // The objects that were merged are gone. What they give the one that is left comes as changes.
  void add_merge(const JsonObject& webhook, const Entity& type, Value details, Event event) {
    Value left = webhook["newObjectId"];
    if (left.kind == ValueKind::null) left = webhook["primaryObjectId"];
    finish(type, left, details, event);
    event.operation = Operation::remove;
    std::vector<Value> merged = json_.elements(webhook["mergedObjectIds"]);
    const Value primary = webhook["primaryObjectId"];
    if (!std::ranges::contains(merged, primary.text, &Value::text)) merged.push_back(primary);
    for (const Value& id : merged) {
      if (id.kind != ValueKind::null && id.text != left.text) finish(type, id, details, event);
    }
  }

  void add_association(const JsonObject& webhook, Value details, const Event& event) {
    static const DeclaredPtr schema = std::make_shared<const Declared>(Declared{
        .stream = "association", .key = {"associationType", "fromObjectId", "toObjectId"}});
    // Labels are associations of their own, between the same two objects.
    std::string type(webhook.text("associationType"));
    if (webhook.has("associationTypeId")) {
      type += fmt::format(" {} {}", webhook.text("associationCategory"),
                          webhook["associationTypeId"].text);
    }
    if (webhook["isPrimaryAssociation"].text == "true") type += " primary";
    out_.add("associationType", {ValueKind::text, out_.keep(std::string(trim(type)))});
    out_.add("fromObjectId", as_id(webhook["fromObjectId"]));
    out_.add("toObjectId", as_id(webhook["toObjectId"]));
    out_.add("webhook", details);
    out_.finish(schema, event);
  }

  Entities& entities_;
  RecordBuilder& out_;
  JsonSplitter json_;
};

class HubSpot final : public Format {
 public:
  explicit HubSpot(const FeedSettings& settings) : entities_(read_metadata(settings.metadata)) {}

  void decode(const Chunk& chunk, Records& records) override {
    RecordBuilder out(records);
    HubSpotDecoder decoder(entities_, out);
    out.read_each(chunk, [&](const Text& text) { decoder.read(text); });
  }

 private:
  Entities entities_;
};

}  // namespace

std::unique_ptr<Format> make_hubspot(const FeedSettings& settings) {
  return std::make_unique<HubSpot>(settings);
}

std::string hubspot_field(std::string_view property) {
  constexpr std::array<std::string_view, 8> own{
      "id", "createdAt", "updatedAt", "url", "archived", "archivedAt", "associations", "webhook"};
  return (std::ranges::contains(own, property) ? "properties." : "") + std::string(property);
}

std::string_view hubspot_type_in(std::string_view file_name) {
  const std::string name = lower(file_name);
  const auto* const found = std::ranges::find_if(
      object_types, [&](const ObjectType& type) { return name.contains(type.stem); });
  return found == object_types.end() ? "" : found->name;
}

}  // namespace drumlin::feed

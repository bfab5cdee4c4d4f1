#include "feed/formats/connectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "base/text.h"
#include "feed/formats/entities.h"
#include "feed/formats/metadata.h"

namespace drumlin::feed {
namespace {

class Connector : public Format {
 public:
  explicit Connector(const FeedSettings& settings) : metadata_(read_metadata(settings.metadata)) {}

  bool remembers() const final { return true; }

  void decode(const Chunk& chunk, Records& records) final {
    RecordBuilder out(records);
    JsonSplitter json(out);
    out.read_each(chunk, [&](const Text& text) {
      if (text.is_tombstone()) throw bad_message("the message has no value");
      read(json.members(text.json), json, out);
    });
  }

 protected:
  virtual void read(const JsonObject& message, JsonSplitter& json, RecordBuilder& out) = 0;

  /// Taps repeat a schema, and a repeat is no new version.
  void declare(DeclaredPtr declared) {
    DeclaredPtr& known = streams_[declared->stream];
    if (!known || !known->definition || known->key != declared->key ||
        known->definition->text != declared->definition->text) {
      known = std::move(declared);
    }
  }

  /// Makes a record of the pending fields. It is a delete if `deleted_at` has a value.
  void finish(const std::string& stream, std::string_view deleted_at, const Value& read_at,
              RecordBuilder& out) {
    DeclaredPtr& schema = streams_[stream];
    if (!schema) {
      const DeclaredPtr given = find_stream(metadata_, stream);
      Declared declared = given ? *given : Declared();
      declared.stream = stream;
      schema = std::make_shared<const Declared>(std::move(declared));
    }
    const Entry* deleted = out.pending(deleted_at);
    const bool removes =
        deleted != nullptr && deleted->kind != ValueKind::null && deleted->size > 0;
    out.finish(schema, {.operation = removes ? Operation::remove : Operation::put,
                        .at = instant_of(read_at)});
  }

  static void pass_over(const JsonObject& message, std::string_view type, RecordBuilder& out) {
    if (message.has("record"))
      throw bad_message("the message has a record, and its type is not RECORD");
    out.warn("feed.not-loaded",
             fmt::format("messages of the type '{}' are not loaded", first_characters(type, 80)));
  }

 private:
  std::vector<DeclaredPtr> metadata_;
  std::map<std::string, DeclaredPtr> streams_;
};

class Singer final : public Connector {
 public:
  using Connector::Connector;

 private:
  void read(const JsonObject& message, JsonSplitter& json, RecordBuilder& out) override {
    const std::string type = upper(message.text("type"));
    if (type == "RECORD") {
      if (message.text("stream").empty() || !is_object(message["record"])) {
        throw bad_message("a RECORD message needs a stream and a record");
      }
      warn_of_others(message, {"type", "stream", "record", "time_extracted", "version"},
                     "a RECORD message", out);
      json.add_members(message["record"].text);
      finish(std::string(message.text("stream")), "_sdc_deleted_at", message["time_extracted"],
             out);
    } else if (type == "SCHEMA") {
      declare(declared_stream(message, json));
    } else if (type == "STATE") {
      append_json(out.records().checkpoints.emplace_back(), message["value"]);
    } else if (type == "ACTIVATE_VERSION") {
      out.warn("feed.not-loaded",
               fmt::format("ACTIVATE_VERSION is not acted on: rows of '{}' that the tap no longer "
                           "sends stay",
                           first_characters(message.text("stream"), 80)));
    } else if (type == "BATCH") {
      throw bad_message("a BATCH message names files of records: load those as JSON");
    } else if (type.empty()) {
      throw bad_message("the line is not a Singer message: it has no type");
    } else {
      pass_over(message, type, out);
    }
  }
};

class Airbyte final : public Connector {
 public:
  using Connector::Connector;

 private:
  void read(const JsonObject& message, JsonSplitter& json, RecordBuilder& out) override {
    const std::string_view type = message.text("type");
    if (type == "RECORD" || (type.empty() && message.has("data"))) {
      read_record(type.empty() ? message : json.members(message["record"]), json, out);
    } else if (type == "STATE") {
      out.records().checkpoints.emplace_back(trim(message.source));
    } else if (type == "CATALOG") {
      for (const Value& stream : json.elements(json.members(message["catalog"])["streams"])) {
        declare(declared_stream(json.members(stream), json));
      }
    } else if (type == "LOG") {
      const JsonObject log = json.members(message["log"]);
      const std::string_view level = log.text("level");
      if (level != "WARN" && level != "ERROR" && level != "FATAL") return;
      out.warn("feed.source-said", fmt::format("the source logged {}: {}", level,
                                               first_characters(log.text("message"), 300)));
    } else if (type == "TRACE") {
      if (json.members(message["trace"]).text("type") != "ERROR") return;
      throw Error("feed.source-failed", "the source reported an error, so records may be missing");
    } else if (type.empty()) {
      throw bad_message("the line is not an Airbyte message: it has no type");
    } else {
      pass_over(message, type, out);
    }
  }

  void read_record(const JsonObject& record, JsonSplitter& json, RecordBuilder& out) {
    if (record.text("stream").empty() || !is_object(record["data"])) {
      throw bad_message("a RECORD message needs a stream and data");
    }
    warn_of_others(record, {"stream", "namespace", "data", "emitted_at", "meta"},
                   "a RECORD message", out);
    json.add_members(record["data"].text);
    // It lists the values that the source had to null or cut.
    if (!json.elements(json.members(record["meta"])["changes"]).empty()) {
      out.add("_airbyte_meta", record["meta"]);
    }
    finish(stream_name(record, "stream"), "_ab_cdc_deleted_at", record["emitted_at"], out);
  }
};

}  // namespace

std::unique_ptr<Format> make_singer(const FeedSettings& settings) {
  return std::make_unique<Singer>(settings);
}

std::unique_ptr<Format> make_airbyte(const FeedSettings& settings) {
  return std::make_unique<Airbyte>(settings);
}

}  // namespace drumlin::feed

#include "feed/formats/metadata.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "feed/files/decoding.h"
#include "feed/formats/hubspot.h"

namespace drumlin::feed {
namespace {

// A name that is not listed is one of the many kinds of text.
Type salesforce_type(const JsonObject& field) {
  const std::string_view type = field.text("type");
  const auto number = [&](std::string_view name) {
    return static_cast<int>(std::clamp<int64_t>(field.integer(name).value_or(0), 0, INT32_MAX));
  };
  if (type == "boolean") return Type::boolean();
  if (type == "int" || type == "long") return Type::integer(type == "int" ? 32 : 64);
  if (type == "double" || type == "currency" || type == "percent") {
    // The API stores more decimal places than a field's scale, which only rounds what is shown.
    return Type::decimal(38, std::clamp(number("scale"), 9, 18));
  }
  if (type == "date") return Type::of(TypeKind::date);
  if (type == "datetime") return Type::timestamp(3, true);
  if (type == "time") return {.kind = TypeKind::time, .scale = 3};
  if (type == "anyType" || type == "json" || type == "complexvalue") return Type::json();
  const bool bounded = number("length") > 0 && type != "base64";
  return bounded ? Type::text(number("length")) : Type::text();
}

Type hubspot_type(std::string_view type) {
  if (type == "bool") return Type::boolean();
  if (type == "number") return Type::of(TypeKind::decimal);
  if (type == "date") return Type::of(TypeKind::date);
  if (type == "datetime") return Type::timestamp(3, true);
  return Type::text();
}

void declare_schema(Declared& declared, contract::Format format, std::string_view text) {
  declared.definition = {.format = format, .text = std::string(text)};
  declared.fields = contract::read_schema(*declared.definition)->fields();
  // A schema with no properties says nothing of the fields.
  if (format == contract::Format::json_schema && !text.contains("\"properties\"")) {
    declared.fields.clear();
  }
}

class Reader {
 public:
  Reader(JsonSplitter& json, std::string stem, std::vector<DeclaredPtr>& out)
      : json_(json), stem_(std::move(stem)), out_(out) {}

  void read(const std::vector<JsonObject>& objects) {
    if (!objects.empty() && objects.front().has("fieldType")) return add_properties(objects);
    for (const JsonObject& object : objects) read(object);
  }

 private:
  void read(const JsonObject& object) {
    if (object.text("type") == "record" || object.has("properties")) return add_schema(object);
    if (is_array(object["fields"]) && object.has("name")) return add_description(object);
    if (is_array(object["streams"])) {
      for (const JsonObject& stream : json_.objects(object["streams"].text)) {
        out_.push_back(declared_stream(stream, json_));
      }
    }
    for (const char* wrapper : {"results", "compositeResponse", "body", "result", "catalog"}) {
      if (object[wrapper].kind == ValueKind::nested) read(json_.objects(object[wrapper].text));
    }
  }

  void add_schema(const JsonObject& object) {
    constexpr std::string_view event = "ChangeEvent";
    Declared declared;
    const bool is_avro = object.text("type") == "record";
    declare_schema(declared, is_avro ? contract::Format::avro : contract::Format::json_schema,
                   object.source);
    if (is_avro && object.text("name").ends_with(event)) declared.stream = object.text("name");
    out_.push_back(std::make_shared<const Declared>(std::move(declared)));
  }

  void add_description(const JsonObject& object) {
    Declared declared{.stream = std::string(object.text("name")), .key = {"Id"}};
    for (const JsonObject& field : json_.objects(object["fields"].text)) {
      // A compound field is loaded as its parts, which are listed too.
      if (field.text("type") == "address" || field.text("type") == "location") continue;
      declared.fields.push_back({std::string(field.text("name")), salesforce_type(field)});
    }
    out_.push_back(std::make_shared<const Declared>(std::move(declared)));
  }

  // They do not say which type of object they are for, so the file's name does.
  void add_properties(const std::vector<JsonObject>& properties) {
    Declared declared{.stream = std::string(hubspot_type_in(stem_)),
                      .fields = {{"id", Type::text()}},
                      .key = {"id"}};
    for (const JsonObject& property : properties) {
      declared.fields.push_back(
          {hubspot_field(property.text("name")), hubspot_type(property.text("type"))});
    }
    out_.push_back(std::make_shared<const Declared>(std::move(declared)));
  }

  JsonSplitter& json_;
  std::string stem_;
  std::vector<DeclaredPtr>& out_;
};

void read_into(std::vector<DeclaredPtr>& all, const std::string& path, std::string bytes) {
  const auto input = in_utf8(std::make_unique<Lookahead>(open_bytes(std::move(bytes))), path, "");
  std::string text;
  while (input->append_to(text, size_t{1} << 20)) continue;
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  const size_t size = text.size();
  text.append(text_padding, ' ');
  Records scratch;
  RecordBuilder builder(scratch);
  JsonSplitter json(builder);
  Reader(json, std::filesystem::path(path).stem().string(), all)
      .read(json.objects({text.data(), size}));
}

// Airbyte gives each part of a key as a path.
std::vector<std::string> key_of(const Value& list, JsonSplitter& json) {
  if (list.kind == ValueKind::text) return {std::string(list.text)};
  std::vector<std::string> key;
  for (const Value& part : json.elements(list)) {
    const std::vector<Value> path = is_array(part) ? json.elements(part) : std::vector{part};
    if (path.size() != 1) return {};
    key.emplace_back(path.front().text);
  }
  return key;
}

}  // namespace

std::string stream_name(const JsonObject& holder, std::string_view member) {
  const std::string_view space = holder.text("namespace");
  return fmt::format("{}{}{}", space, space.empty() ? "" : "_", holder.text(member));
}

DeclaredPtr declared_stream(const JsonObject& stream, JsonSplitter& json) {
  // A configured catalogue wraps the discovered stream, and may choose another key.
  const JsonObject inner = is_object(stream["stream"]) ? json.members(stream["stream"]) : stream;
  const bool is_airbyte = inner.has("json_schema");
  Declared declared{.stream = stream_name(inner, is_airbyte            ? "name"
                                                 : inner.has("stream") ? "stream"
                                                                       : "tap_stream_id")};
  for (const Value& key :
       {stream["primary_key"], inner["source_defined_primary_key"], inner["key_properties"]}) {
    if (declared.key.empty()) declared.key = key_of(key, json);
  }
  if (stream.text("destination_sync_mode") == "append") declared.key.clear();
  const Value schema = inner[is_airbyte ? "json_schema" : "schema"];
  if (declared.stream.empty() || !is_object(schema)) {
    throw contract::bad_schema("a stream has no name, or no schema");
  }
  declare_schema(declared, contract::Format::json_schema, schema.text);
  return std::make_shared<const Declared>(std::move(declared));
}

std::vector<DeclaredPtr> read_metadata(std::span<const std::string> paths) {
  std::vector<DeclaredPtr> all;
  for (const std::string& path : paths) {
    const auto fault = [&](std::string_view problem) {
      return bad_input("feed.bad-metadata", path, problem,
                       "give a describe() result, property definitions, a catalogue, a JSON Schema "
                       "or an Avro schema");
    };
    const size_t before = all.size();
    std::string bytes = read_file(path);
    try {
      read_into(all, path, std::move(bytes));
    } catch (const Error& error) {
      throw fault(replace_all(error.what(), "the line", "it"));
    }
    if (all.size() == before) throw fault("it declares no fields");
  }
  return all;
}

DeclaredPtr find_stream(std::span<const DeclaredPtr> all, std::string_view stream) {
  for (const std::string_view wanted : {stream, std::string_view()}) {
    const auto found = std::ranges::find_last_if(
        all, [&](const DeclaredPtr& declared) { return declared->stream == wanted; });
    if (!found.empty()) return found.front();
  }
  return nullptr;
}

}  // namespace drumlin::feed

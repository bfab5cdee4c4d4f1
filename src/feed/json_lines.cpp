#include "feed/json_lines.h"

#include "feed/json_reader.h"

namespace drumlin::feed {
namespace {

// It does not throw: a file may have millions of bad lines.
void add_record(RecordBuilder& out, JsonReader& reader, std::string_view text,
                const DeclaredPtr& schema) {
  if (const simdjson::error_code code = reader.add_object(text)) {
    const Error error = unreadable_json(code);
    out.reject(error.code(), error.what());
  } else {
    out.finish(schema);
  }
}

// A message with no value removes the row that its key names, if that is an object of fields.
void add_tombstone(RecordBuilder& out, JsonReader& reader, const Message& message) {
  if (reader.add_object(message.key) != simdjson::SUCCESS) {
    out.reject("feed.bad-tombstone", "the message has no value, and its key is not a JSON object");
    return;
  }
  out.finish(nullptr, {.operation = Operation::remove, .at = message.time});
}

}  // namespace

void decode_json_lines(const Chunk& chunk, Records& records, const DeclaredPtr& schema) {
  RecordBuilder out(records);
  JsonReader reader(out);
  out.read_each(chunk, [&](const Text& text) {
    if (text.is_tombstone()) {
      add_tombstone(out, reader, *text.message);
    } else {
      add_record(out, reader, text.json, *text.schema ? *text.schema : schema);
    }
  });
}

Records decode_json_objects(std::span<std::string> objects) {
  Records records;
  RecordBuilder out(records);
  JsonReader reader(out, 2 * max_depth);
  uint32_t index = 0;
  for (std::string& object : objects) {
    const size_t size = object.size();
    object.append(text_padding, ' ');
    const std::string_view text(object.data(), size);
    out.begin(text, index++);
    add_record(out, reader, text, nullptr);
  }
  return records;
}

}  // namespace drumlin::feed

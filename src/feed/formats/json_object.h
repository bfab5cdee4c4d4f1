// An envelope taken apart one level at a time, without simdjson in sight.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "feed/record_builder.h"

namespace drumlin::feed {

class JsonReader;

struct Member {
  std::string_view name;
  Value value;
};

constexpr bool is_object(const Value& value) {
  return value.kind == ValueKind::nested && value.text.front() == '{';
}
constexpr bool is_array(const Value& value) {
  return value.kind == ValueKind::nested && value.text.front() == '[';
}

/// If it is a whole number, or text that spells one.
std::optional<int64_t> integer_of(const Value& value);

/// The members of an object, in their order. They last as long as the records.
struct JsonObject : std::vector<Member> {
  /// The object as it was written.
  std::string_view source;

  bool has(std::string_view name) const;
  /// The last member of that name, or null.
  Value operator[](std::string_view name) const;
  /// Its characters if it is text, and otherwise nothing.
  std::string_view text(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name) const { return integer_of((*this)[name]); }
};

/// Each method takes JSON that is followed by padding, as a chunk's texts and their nested values
/// are, and checks all of it. It throws the Error that makes a dead letter.
class JsonSplitter {
 public:
  explicit JsonSplitter(RecordBuilder& out);
  JsonSplitter(const JsonSplitter&) = delete;
  JsonSplitter& operator=(const JsonSplitter&) = delete;
  ~JsonSplitter();

  JsonObject members(std::string_view object);
  /// Nothing if the value is not an object, or not an array.
  JsonObject members(const Value& value);
  std::vector<Value> elements(const Value& value);
  /// The elements of an array, or else the one object that the text must be.
  std::vector<JsonObject> objects(std::string_view json);
  /// Adds the object's members to the pending record.
  void add_members(std::string_view object);

 private:
  RecordBuilder& out_;
  std::unique_ptr<JsonReader> reader_;
};

}  // namespace drumlin::feed

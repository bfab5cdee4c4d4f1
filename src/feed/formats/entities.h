// The kinds of record in one source: what is declared of each, and its values as those types.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "feed/formats/json_object.h"

namespace drumlin::feed {

struct Entity {
  DeclaredPtr schema;
  std::unordered_map<std::string_view, const Type*> types;

  /// A CRM's value as its field's type is written: digits as a number, milliseconds since 1970 as
  /// a date or a time, and empty text as null unless the type is text. Any other stays as it is.
  Value typed(std::string_view field, Value value, RecordBuilder& out) const;
};

/// Threads may share it.
class Entities {
 public:
  explicit Entities(std::vector<DeclaredPtr> metadata) : metadata_(std::move(metadata)) {}

  const std::vector<DeclaredPtr>& metadata() const { return metadata_; }
  /// The same one whenever it is asked for. With no name, it is the only kind of object that the
  /// metadata describes.
  const Entity& find(std::string_view stream, const std::vector<std::string>& key);

 private:
  std::vector<DeclaredPtr> metadata_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::vector<std::string>>, Entity> made_;
};

/// A time, from ISO 8601 or milliseconds since 1970. Text with no offset is in UTC.
std::optional<Instant> instant_of(Value value);
/// The same as text that a new column takes for a timestamp. Any other value stays as it is.
Value as_timestamp(Value value, RecordBuilder& out);
/// Digits that sort as the times do, to start an Event's order.
std::string order_of(Instant at);

Error bad_message(std::string reason);

/// Warns of each member that is not among `known`, since nothing reads it.
void warn_of_others(const JsonObject& object, std::initializer_list<std::string_view> known,
                    std::string_view holder, RecordBuilder& out);

}  // namespace drumlin::feed

// The members of a JSON object, by the steps that simdjson's own iterator takes. That one hands
// each member over through memory, which costs a fifth of the time to decode a record.
#pragma once

#include <simdjson.h>

#include <string_view>

namespace drumlin::feed {

/// For an object that nothing has read yet. For each member: take its name, read its value or not,
/// and advance. An error ends the use of the document.
class Members : private simdjson::ondemand::object {
 public:
  explicit Members(const simdjson::ondemand::object& source)
      : simdjson::ondemand::object(source), any_left_(iter.is_open()) {}

  bool any_left() const { return any_left_; }

  /// The name is followed by padding. `escapes` says whether the document has any backslash.
  [[gnu::always_inline]] simdjson::error_code take_name(std::string_view& name, bool escapes) {
    simdjson::ondemand::raw_json_string key;
    SIMDJSON_TRY(iter.field_key().get(key));
    const auto* end = reinterpret_cast<const char*>(iter.json_iter().peek());
    SIMDJSON_TRY(iter.field_value());
    while (*end != '"') --end;
    name = {key.raw(), end};
    if (!escapes || !name.contains('\\')) return simdjson::SUCCESS;
    return iter.json_iter().unescape(key, false).get(name);
  }

  [[gnu::always_inline]] simdjson::ondemand::value value() const { return Child(iter.child()); }

  [[gnu::always_inline]] simdjson::error_code advance() {
    SIMDJSON_TRY(iter.skip_child());
    return iter.has_next_field().get(any_left_);
  }

 private:
  struct Child : simdjson::ondemand::value {
    explicit Child(const simdjson::ondemand::value_iterator& at) : simdjson::ondemand::value(at) {}
  };

  bool any_left_;
};

}  // namespace drumlin::feed

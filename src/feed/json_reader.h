// JSON into values and entries, with every byte checked. It shows simdjson, so that a format can
// walk an envelope in one pass; formats/json_object.h is the way that does not.
#pragma once

#include <simdjson.h>

#include <cstring>
#include <string_view>

#include "batch/number.h"
#include "feed/json_lines.h"
#include "feed/json_members.h"
#include "feed/record_builder.h"

namespace drumlin::feed {

static_assert(text_padding >= simdjson::SIMDJSON_PADDING);

/// Why a text is a dead letter, from simdjson's error.
Error unreadable_json(simdjson::error_code error);

/// Throws that, if there is an error.
inline void check(simdjson::error_code error) {
  if (error != simdjson::SUCCESS) throw unreadable_json(error);
}

class JsonReader {
 public:
  using error_code = simdjson::error_code;
  using Document = simdjson::ondemand::document;
  using Object = simdjson::ondemand::object;
  using Field = simdjson::simdjson_result<simdjson::ondemand::field>;

  explicit JsonReader(RecordBuilder& out, int depth_limit = max_depth)
      : out_(out), depth_limit_(depth_limit) {}

  /// Starts on a text that is followed by padding, and ends the use of the one before.
  error_code open(std::string_view text, Document& document) {
    escapes_ = text.contains('\\');
    return parser_.iterate(text.data(), text.size(), text.size() + text_padding).get(document);
  }

  /// Adds the members of the object that the text is to the pending record.
  error_code add_object(std::string_view text);

  /// Adds an object's members to the pending record.
  [[gnu::always_inline]] error_code add_members(Object& object) {
    for (Members members(object); members.any_left();) {
      std::string_view name;
      SIMDJSON_TRY(members.take_name(name, escapes_));
      simdjson::ondemand::value member = members.value();
      Value value;
      SIMDJSON_TRY(read_value(member, value));
      out_.add_padded(name, value);
      SIMDJSON_TRY(members.advance());
    }
    return simdjson::SUCCESS;
  }

  /// The name is followed by padding, and lasts until the next text is opened.
  [[gnu::always_inline]] error_code read_key(Field& member, std::string_view& name) const {
    SIMDJSON_TRY(member.escaped_key().get(name));
    return escapes_ && name.contains('\\') ? member.unescaped_key().get(name) : simdjson::SUCCESS;
  }

  /// The value lasts as long as the records.
  // Inlined, so that the iterators stay in registers: passing them through memory doubles the time.
  [[gnu::always_inline]] error_code read_value(simdjson::ondemand::value& source, Value& value,
                                               int depth = 1) {
    const std::string_view token = without_trailing_blanks(source.raw_json_token());
    if (token.empty()) return simdjson::TAPE_ERROR;
    if (token.front() == '{' || token.front() == '[') return read_nested(source, value, depth + 1);
    if (token.front() == '"') {
      value.kind = ValueKind::text;
      value.text = token.substr(1, token.size() - 2);
      if (!escapes_ || !token.contains('\\')) return source.get_raw_json_string().error();
      if (source.get_string().get(value.text) != simdjson::SUCCESS) return simdjson::STRING_ERROR;
      // The parser overwrites unescaped text with the next line's.
      if (depth == 1) value.text = out_.keep(std::string(value.text));
      return simdjson::SUCCESS;
    }
    value.text = token;
    if (is_word(token, "null")) {
      value.kind = ValueKind::null;
    } else if (is_word(token, "true") || is_word(token, "false")) {
      value.kind = ValueKind::boolean;
    } else {
      // simdjson checks a number only by converting it, and refuses those too large for a double.
      value.kind = ValueKind::number;
      if (!is_number(token)) return simdjson::NUMBER_ERROR;
    }
    return simdjson::SUCCESS;
  }

 private:
  static std::string_view without_trailing_blanks(std::string_view text) {
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
  }

  // With its length known, the comparison needs no call.
  template <size_t size>
  static bool is_word(std::string_view token, const char (&word)[size]) {
    return token.size() == size - 1 && std::memcmp(token.data(), word, size - 1) == 0;
  }

  error_code read_nested(simdjson::ondemand::value source, Value& value, int depth);

  RecordBuilder& out_;
  int depth_limit_;
  simdjson::ondemand::parser parser_;
  bool escapes_ = false;
};

}  // namespace drumlin::feed

// Kafka Connect's schemas, as Debezium writes them: the types of a row, and what its values mean.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "contract/fields.h"
#include "contract/json.h"
#include "feed/formats/json_object.h"

namespace drumlin::feed {

/// How a value is written, where that is not how it should be read.
struct ConnectEncoding {
  enum class Kind {
    plain,
    decimal,
    variable_decimal,
    date,
    time,
    timestamp,
    zone_letter,  ///< A date or a time of day that ends in Z.
    json_text,
    record,  ///< This and the next have something within that is not plain.
    collection,
  };

  std::string name;
  Kind kind = Kind::plain;
  int scale = 0;
  /// A record's members that are not plain, or a collection's element.
  std::vector<ConnectEncoding> inner;

  /// Null if that member is plain.
  const ConnectEncoding* member(std::string_view member_name) const;
};

/// The row of a change event, or a message's key.
struct ConnectRow {
  contract::DeclaredFields fields;
  ConnectEncoding encoding;
  /// The schema is that of an envelope around the row.
  bool enveloped = false;

  static ConnectRow from(const contract::Json& schema);
  /// For a record that another decoder has made JSON of.
  static ConnectRow from(const contract::DeclaredFields& declared);
};

/// Turns values into the exact digits, ISO 8601 text or JSON that they stand for. One that is not
/// written as its schema says is left as it is.
class ConnectValues {
 public:
  ConnectValues(RecordBuilder& out, JsonSplitter& splitter) : out_(out), splitter_(splitter) {}

  /// The result lasts as long as the records.
  Value read(const ConnectEncoding& encoding, const Value& value);
  /// Holds a short text for as long.
  std::string_view keep(std::string_view text);

 private:
  Value decimal(const Value& unscaled, int64_t scale, const Value& otherwise);
  Value moment(const ConnectEncoding& encoding, const Value& value);
  Value json(const Value& value);
  Value nested(const ConnectEncoding& encoding, const Value& value);

  RecordBuilder& out_;
  JsonSplitter& splitter_;
  std::string scratch_;
  std::string* block_ = nullptr;
};

/// The forms that Debezium's marker for an unchanged large value takes in each type of column.
class UnavailableMarker {
 public:
  explicit UnavailableMarker(const std::string& text);

  bool is(const Value& value) const {
    return value.text.size() >= texts_.front().size() && matches(value);
  }

 private:
  bool matches(const Value& value) const;

  std::vector<std::string> texts_;
  /// Without blanks.
  std::vector<std::string> nested_;
};

}  // namespace drumlin::feed

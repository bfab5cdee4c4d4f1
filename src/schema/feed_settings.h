// How one feed reads its records and keeps its table, from drumlin.toml or the command line.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/feed_shape.h"

namespace drumlin {

enum class FeedMode {
  append,   ///< A row for each record or change.
  current,  ///< A row for each key.
  history,  ///< A row for each version of each key: SCD 2.
};

/// Values are as written, with their ${VARIABLES}.
struct KafkaSettings {
  /// Names, or patterns that start with ^. With any, the feed reads Kafka.
  std::vector<std::string> topics;
  /// URLs. Empty: the environment's.
  std::string brokers;
  std::string registry;
  /// Empty: one made from the names of the environment and the feed.
  std::string group;
  /// A topic that was never loaded starts at the group's offsets or, with none, at its end.
  bool from_latest = false;
  /// The least time between batches that are not full.
  std::chrono::milliseconds batch_wait{250};
  /// librdkafka's own.
  std::map<std::string, std::string> properties;
};

struct FeedSettings {
  /// Empty unless drumlin.toml declares the feed.
  std::string name;
  /// A declared feed has one source: paths and globs from the project's folder, Kafka, or HTTP.
  std::vector<std::string> files;
  KafkaSettings kafka;
  bool http = false;
  /// Whose drift it is: the value of this field in the record that shows it, else `account`.
  std::string account_field;
  std::string account;
  /// With its ${VARIABLES}: the secret with which HubSpot signs its webhooks to the feed.
  std::string hubspot_secret;
  /// How long a run that is to end keeps trying through an outage.
  std::chrono::seconds give_up_after{60};

  /// As it would be typed in SQL. Its last part may hold {stream} or {topic}.
  std::string table;
  /// The tables of single streams, which outrank `table`.
  std::map<std::string, std::string> tables;
  /// The fields that identify a record.
  std::vector<std::string> key;
  FeedShape shape;
  /// Empty: JSON, unless a file's name or first bytes tell of another.
  std::string format;
  /// Files that declare the records: describe() results, property definitions, catalogues, schemas.
  std::vector<std::string> metadata;
  /// The member of each JSON document that holds its records, with dots if it is nested.
  std::string records;
  /// Of text files that have no byte order mark, as iconv names it. Empty: UTF-8.
  std::string encoding;
  /// How CSV is written. What is left empty, or 0, is found from the file.
  std::string delimiter;
  int header_line = 0;
  /// "dmy" or "mdy".
  std::string date_order;
  /// "." or ",".
  std::string decimal_mark;

  /// None: current if there is a key, else append.
  std::optional<FeedMode> mode;
  /// For history: the fields whose change opens a version (empty: all), and those whose does not.
  std::vector<std::string> track;
  std::vector<std::string> ignore;
  /// What Debezium sends in place of a large value that did not change.
  std::string unavailable_value = "__debezium_unavailable_value";
};

}  // namespace drumlin

// The schemas of a Debezium source. Every message repeats its own, so each is read only once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "feed/declared.h"
#include "feed/formats/debezium_types.h"

namespace drumlin::feed {

/// In a flattened row: the member of the envelope, or of its source, that this field holds. Empty
/// for one of the row's own.
std::string_view flattened_member(std::string_view field);

/// Threads may share it. Equal arguments give the same object, unless thousands came between.
class DebeziumSchemas {
 public:
  using Row = std::shared_ptr<const ConnectRow>;

  /// Throws contract.bad-schema or contract.too-large.
  Row of_block(std::string_view json);
  Row of_source(const DeclaredPtr& declared);
  /// `row` may be null.
  DeclaredPtr declare(const Row& row, std::string stream, std::vector<std::string> key);

 private:
  template <class Map, class Key, class Make>
  Map::mapped_type cached(Map& map, const Key& key, const Make& make);

  std::mutex mutex_;
  std::map<std::string, Row, std::less<>> blocks_;
  std::map<DeclaredPtr, Row> sources_;
  std::map<std::tuple<Row, std::string, std::vector<std::string>>, DeclaredPtr> declared_;
};

}  // namespace drumlin::feed

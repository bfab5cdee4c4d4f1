// How far each part of one key's row has come, in the source's positions. With it, a set of changes
// gives the same row in whatever order, and however often, they arrive.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace drumlin::feed {

/// Positions are Event::order. An empty one is before all others.
struct KeyOrder {
  /// Of any change.
  std::string latest;
  /// Of the change that arrived last, which a tombstone follows.
  std::string last;
  /// Of the latest change that gave every field.
  std::string whole;
  /// Of the latest delete, unless `whole` is later.
  std::string removed;
  /// Of the fields that were set since those two.
  std::map<std::string, std::string, std::less<>> fields;
  bool present = false;

  /// All but `latest` and `present`, as JSON. Empty if the latest change decides all of it.
  std::string detail() const;
  static KeyOrder from(std::string latest, bool present, std::string_view detail);
};

}  // namespace drumlin::feed

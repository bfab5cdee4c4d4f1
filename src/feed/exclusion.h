// Taking excluded fields out of records and out of raw text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/feed_shape.h"

namespace drumlin::feed {

/// Patterns ignore case, and pass through arrays. Threads may share it.
class Exclusion {
 public:
  explicit Exclusion(const FeedShape& shape);

  bool empty() const { return paths_.empty(); }
  /// Whether the whole field is excluded.
  bool covers(const std::string& field) const;
  /// Whether something inside the field may be.
  bool reaches_into(const std::string& field) const;
  /// The field's nested value without what is excluded. None if it has nothing that is.
  std::optional<std::string> strip(const std::string& field, std::string_view json) const;

  /// A whole message without the excluded members, however deep an envelope puts them. Text that
  /// is not JSON ends before the first excluded name, or is dropped if it has no names to go by.
  std::string redact(std::string_view text) const;

 private:
  using Path = std::span<const std::string>;
  using Paths = std::vector<Path>;

  Paths roots() const { return {paths_.begin(), paths_.end()}; }
  std::optional<std::string> without(std::string_view json, const Paths& paths, int depth,
                                     bool anywhere) const;
  std::string cut(std::string_view text) const;

  std::vector<std::vector<std::string>> paths_;
};

}  // namespace drumlin::feed

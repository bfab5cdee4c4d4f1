// How one feed reads its records and keeps its table, from drumlin.toml or the command line.
#pragma once

#include <string>
#include <vector>

namespace drumlin {

enum class FeedMode {
  append,   ///< A row for each record or change.
  current,  ///< A row for each key.
  history,  ///< A row for each version of each key: SCD 2.
};

struct FeedSettings {
  /// As it would be typed in SQL.
  std::string table;
  /// The fields that identify a record.
  std::vector<std::string> key;
  std::string format = "json";
};

}  // namespace drumlin

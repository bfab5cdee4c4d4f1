// The files that a declared feed's globs match, loaded as they appear and grow.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "app/feed/feed_tables.h"

namespace drumlin::app {

/// Keep one across outages: it remembers which files it need not look into again.
class FeedFiles {
 public:
  /// Loads in the order of the globs and then of the names, once or until `stop`.
  void load(FeedTables& tables, const IngestRequest& request, const std::stop_token& stop);

 private:
  using Stamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;

  std::map<std::string, Stamp> loaded_;
};

/// In the order of their names. A relative pattern starts from `root`.
std::vector<std::string> matching_files(const std::filesystem::path& root,
                                        const std::string& pattern);

/// Returns at once if told to stop, and throws command.interrupted on an interrupt.
void pause_for(std::chrono::milliseconds time, const std::stop_token& stop);

}  // namespace drumlin::app

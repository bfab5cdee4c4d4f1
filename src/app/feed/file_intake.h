// A file or standard input, as a source. The warehouse's log says which of its bytes are stored.
#pragma once

#include <stop_token>
#include <string>

#include "app/feed/feed_tables.h"

namespace drumlin::app {

/// "-" is standard input, and `name` is for people. With `again`, the log's word is forgotten.
void load_file(FeedTables& tables, const std::string& path, const std::string& name, bool again,
               const std::stop_token& stop);

/// The path as the log has it: relative to the project if it lies inside, so that one can be moved.
std::string source_name(const Session& session, const std::string& path);

}  // namespace drumlin::app

// JSON that is not one object to a line: arrays, indented objects, and objects end to end.
#pragma once

#include <memory>
#include <string>

#include "feed/files/input.h"

namespace drumlin::feed {

/// JSON Lines is passed on as it is. Of other JSON, each record is put on a line, which is the one
/// that it starts on if no earlier record took that. `member` is FeedSettings::records. Throws
/// feed.not-json-lines, and reading the result feed.bad-document.
InputPtr open_json(std::unique_ptr<Lookahead> text, const std::string& name,
                   const std::string& member);

}  // namespace drumlin::feed

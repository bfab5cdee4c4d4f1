// Text as a JSON string, for writers that have too much of it to build a tree.
#pragma once

#include <string>
#include <string_view>

namespace drumlin {

/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& json, std::string_view text);

}  // namespace drumlin

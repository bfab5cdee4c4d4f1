// Text as a JSON string, for writers that have too much of it to build a tree.
#pragma once

#include <string>
#include <string_view>

namespace drumlin {

/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& json, std::string_view text);
/// The same without that check, for text that is known to be UTF-8.
void append_json_utf8(std::string& json, std::string_view text);

}  // namespace drumlin

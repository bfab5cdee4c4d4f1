// The one spelling of a UUID that every engine takes: with hyphens, in either case.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace drumlin {

inline bool is_uuid(std::string_view text) {
  constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, shape, [](char c, char expected) {
    return expected == '-' ? c == '-' : std::isxdigit(static_cast<unsigned char>(c)) != 0;
  });
}

}  // namespace drumlin

// Bytes from the text that JSON carries them in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace drumlin {

/// The standard alphabet, with or without padding. None for any other text.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace drumlin

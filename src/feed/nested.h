// Looking inside objects and arrays, which records keep as the text that was sent.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "batch/value.h"

namespace drumlin::feed {

/// A member of an object, or an element of an array.
struct Inner {
  /// Empty for an element.
  std::string name;
  ValueKind kind = ValueKind::null;
  /// As it was written. It points into the text that holds it.
  std::string_view json;
};

/// What an object or an array holds directly. None if the text is neither.
std::optional<std::vector<Inner>> inside(std::string_view json);

/// The characters of a JSON string.
std::string unquoted(std::string_view json);

/// "emails[0].value" as emails, 0, value.
std::vector<std::string> steps_of(std::string_view path);

/// What lies at the end of the steps, each a member's name or an element's index from 0.
std::optional<Inner> follow(std::string_view json, std::span<const std::string> steps);

}  // namespace drumlin::feed

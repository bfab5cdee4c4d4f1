// SQL that looks into a column of JSON, or of text that holds JSON.
#pragma once

#include <span>
#include <string>

#include "dialect/dialect.h"

namespace drumlin {

/// The value that the members' names lead to: a string's characters, or else JSON. NULL if there
/// is none, or it is null.
std::string json_text_at(const Dialect& dialect, const std::string& column,
                         std::span<const std::string> members);

/// A predicate that is never NULL: the column's object has this member, if only as null.
std::string json_has(const Dialect& dialect, const std::string& column, const std::string& member);

}  // namespace drumlin

// Finds the tags among a script's comments, however they were typed.
#pragma once

#include <string_view>
#include <vector>

#include "dialect/dialect.h"
#include "sql/syntax/parser.h"

namespace drumlin::sql {

struct TagLine {
  /// Its usual spelling, without the @.
  std::string_view name;
  /// The @ and the name.
  Span span;
  /// Without blanks, a final semicolon or a remark.
  Span value;
};

/// A tag starts a line of a comment, or follows another tag on its line. Throws tag.unknown for a
/// word in that place that is close to a tag's name; any other is an ordinary comment.
std::vector<TagLine> find_tag_lines(const Script& script);

/// The names in "a, b", "a b" or "(a, "B c")". A malformed one has no text.
std::vector<Identifier> split_names(const Dialect& dialect, std::string_view text);

}  // namespace drumlin::sql

// Where a CSV file's rows and cells lie, and which row is its header.
//
// DuckDB's reader will not do: its detection passes over rows in silence, and it reports a bad row
// only in part and only at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/feed_settings.h"

namespace drumlin::feed {

/// Reuse one, to reuse its memory.
struct CsvRow {
  /// Without its line break.
  std::string_view text;
  /// With their quotes, and without any spaces around those.
  std::vector<std::string_view> cells;
  /// Those within it, and the one that ends it, if any does.
  int64_t line_breaks = 0;
  bool ended = false;
  /// Text follows a closing quote, so that its cells are not known.
  bool misquoted = false;

  /// Takes a row off the text. False if it is not all there; `last` says that no more will come.
  bool take(std::string_view& rest, char delimiter, bool last);
  /// How many cells hold something.
  size_t filled() const;
  bool is_blank() const;
};

struct CsvLayout {
  char delimiter = ',';
  /// A space belongs to each delimiter.
  bool spaced = false;
  /// Where the header starts. Lines count from 1.
  size_t header_offset = 0;
  int64_t header_line = 1;
  /// Something is written above the header, and no setting said where that is.
  bool titled = false;
};

/// From the start of a file. None if it has no row. Throws feed.no-header.
std::optional<CsvLayout> find_layout(std::string_view text, bool last, const FeedSettings& settings,
                                     const std::string& name);

}  // namespace drumlin::feed

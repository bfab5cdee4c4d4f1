// Standard output and error, with colour where a person is watching.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drumlin::cli {

/// `text` is JSON, or has had users' words escaped.
void print(std::string_view text);
/// For text that another program reads, such as DDL: exact, unless standard output is a terminal.
void print_data(std::string_view text);
void print_error(std::string_view text);

enum class Tone { plain, strong, faint, good, caution, bad };

/// Escapes `text`, then colours it if standard output is a terminal and NO_COLOR is not set.
std::string toned(Tone tone, std::string_view text);

struct GridCell {
  std::string text;
  Tone tone = Tone::plain;
};

/// A line for each row, with the columns lined up. A column that is empty throughout takes no room.
std::string grid(const std::vector<std::vector<GridCell>>& rows, std::string_view indent = "  ");

}  // namespace drumlin::cli

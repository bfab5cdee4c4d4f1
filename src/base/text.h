// Operations on UTF-8 text. Case is ASCII case, which is what the engines fold in names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace drumlin {

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
constexpr bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

std::string lower(std::string_view text);
std::string upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

size_t count_characters(std::string_view text);
std::string_view first_characters(std::string_view text, size_t count);

/// Escapes control characters and broken UTF-8, so that users' text cannot steer a terminal.
std::string printable(std::string_view text);
/// The same, but keeps line breaks and starts each line after the first with `indent`.
std::string printable_lines(std::string_view text, std::string_view indent = {});

/// "1 row", "1,200 rows".
std::string counted(long long count, std::string_view noun);

/// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view name, std::span<const std::string> candidates);
/// "did you mean x?" for the nearest candidate, or nothing.
std::string suggestion(std::string_view name, std::span<const std::string> candidates);

}  // namespace drumlin

#include "dialect/type_text.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "schema/fit.h"

namespace drumlin {
namespace {

constexpr size_t deepest = 64;
constexpr int largest_number = 1 << 30;
constexpr size_t none = std::string_view::npos;

bool is_quote(char c) { return c == '\'' || c == '"' || c == '`'; }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

// Where the quoted text that starts at `at` ends, just past its closing quote.
size_t skip_quoted(std::string_view text, size_t at, bool backslash_escapes) {
  const char quote = text[at];
  for (++at; at < text.size(); ++at) {
    const bool doubled = text[at] == quote && at + 1 < text.size() && text[at + 1] == quote;
    if (doubled || (backslash_escapes && text[at] == '\\')) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return none;
}

// Splits the list whose bracket opens at `at`, and returns where it ends.
size_t read_arguments(std::string_view text, size_t at, bool backslash_escapes, TypeText& type) {
  size_t start = at + 1;
  size_t depth = 0;
  while (at < text.size() && depth <= deepest) {
    const char c = text[at];
    if (is_quote(c)) {
      at = skip_quoted(text, at, backslash_escapes);
      continue;
    }
    if (c == '(') ++depth;
    if (depth == 1 && (c == ',' || c == ')')) {
      const std::string_view argument = trim(text.substr(start, at - start));
      if (!argument.empty()) type.arguments.push_back(argument);
      start = at + 1;
    }
    ++at;
    if (c == ')' && --depth == 0) return at;
  }
  return none;
}

std::optional<int> whole_number(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool sane = value > -largest_number && value < largest_number;
  return error == std::errc() && end == text.end() && sane ? std::optional(value) : std::nullopt;
}

size_t read_word(std::string_view text, size_t at, bool backslash_escapes, std::string& word) {
  while (at < text.size() && !is_space(text[at]) && text[at] != '(' && text[at] != '[') {
    if (is_quote(text[at])) {
      const size_t end = skip_quoted(text, at, backslash_escapes);
      word += text.substr(at, end - at);
      at = end;
    } else {
      word += lower(text[at++]);
    }
  }
  return at;
}

char unescaped(char c) {
  constexpr std::string_view letters = "0bfnrt";
  constexpr std::string_view meanings("\0\b\f\n\r\t", letters.size());
  return letters.contains(c) ? meanings[letters.find(c)] : c;
}

}  // namespace

std::optional<TypeText> TypeText::read(std::string_view text, bool backslash_escapes) {
  TypeText type;
  bool after_array_word = false;
  size_t at = 0;
  while (at < text.size()) {
    if (is_space(text[at])) {
      ++at;
    } else if (text[at] == '(') {
      at = read_arguments(text, at, backslash_escapes, type);
    } else if (text[at] == '[') {
      const size_t end = text.find(']', at);
      if (end == none) return std::nullopt;
      if (std::exchange(after_array_word, false)) type.dimensions.pop_back();
      type.dimensions.emplace_back(whole_number(trim(text.substr(at + 1, end - at - 1))));
      at = end + 1;
    } else {
      std::string word;
      at = read_word(text, at, backslash_escapes, word);
      after_array_word = word == "array" && !type.words.empty();
      if (after_array_word) {
        type.dimensions.emplace_back();
      } else {
        type.words += type.words.empty() ? word : " " + word;
      }
    }
  }
  if (at == none || type.words.empty() || type.dimensions.size() > deepest) return std::nullopt;
  return type;
}

std::optional<int> TypeText::number(size_t index) const {
  return index < arguments.size() ? whole_number(arguments[index]) : std::nullopt;
}

LeadingName leading_name(std::string_view text, bool backslash_escapes) {
  if (text.empty() || !is_quote(text.front())) {
    const size_t end = std::min(text.find_first_of(" \t\r\n("), text.size());
    return {std::string(text.substr(0, end)), trim(text.substr(end))};
  }
  const size_t end = std::min(skip_quoted(text, 0, backslash_escapes), text.size());
  std::string name;
  for (size_t at = 1; at + 1 < end; ++at) {
    if (backslash_escapes && text[at] == '\\') {
      name += unescaped(text[++at]);
    } else {
      name += text[text[at] == text.front() ? ++at : at];
    }
  }
  return {std::move(name), trim(text.substr(end))};
}

bool is_plain_word(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word_character);
}

bool is_one_of(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (size_t at = list.find(word); at != none; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == '|') && (end == list.size() || list[end] == '|')) return true;
  }
  return false;
}

const Type* find_type(std::span<const NamedType> table, std::string_view words) {
  for (const NamedType& row : table) {
    if (is_one_of(words, row.synonyms)) return &row.type;
  }
  return nullptr;
}

std::string_view find_name(std::span<const NamedType> table, const Type& type) {
  for (const NamedType& row : table) {
    if (row.type.kind == type.kind && row.type.bits == type.bits &&
        row.type.is_unsigned == type.is_unsigned && row.type.zoned == type.zoned) {
      return row.name;
    }
  }
  return {};
}

Type spelled(Type type, std::string spelling) {
  type.spelling = std::move(spelling);
  return type;
}

std::optional<Type> signed_integer_for(const Type& type, int least, int most) {
  const int bits = std::max(least, type.is_unsigned ? type.bits * 2 : type.bits);
  return bits <= most ? std::optional(Type::integer(bits)) : std::nullopt;
}

std::optional<Type> decimal_for(const Type& type, int most) {
  if (type.kind == TypeKind::decimal && !type.precision) return std::nullopt;
  const int scale = std::max(type.scale, 0);
  const int precision = std::max(whole_digits(type), 0) + scale;
  return precision <= most ? std::optional(Type::decimal(precision, scale)) : std::nullopt;
}

}  // namespace drumlin

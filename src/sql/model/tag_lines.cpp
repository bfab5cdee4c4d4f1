#include "sql/model/tag_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"

namespace drumlin::sql {
namespace {

const std::vector<std::string> tag_names{
    "target",           "scd",          "append",   "key",           "track",
    "ignore",           "updated_at",   "deletes",  "scope",         "rename",
    "current_view",     "audit_prefix", "scd_hash", "scd_is_active", "scd_effective_start",
    "scd_effective_end"};

bool is_name_byte(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Drops any of `bytes`, and no-break spaces, from the front of `text`.
std::string_view after(std::string_view text, std::string_view bytes) {
  while (!text.empty() && (bytes.contains(text.front()) || text.starts_with("\u00A0"))) {
    text.remove_prefix(bytes.contains(text.front()) ? 1 : 2);
  }
  return text;
}

// The word after the @ that `text` starts with. The 2 of @scd2 is a value.
std::string_view word_of(std::string_view text) {
  const std::string_view word(text.begin() + 1,
                              std::find_if_not(text.begin() + 1, text.end(), is_name_byte));
  const bool numbered = word.size() == 4 && lower(word).starts_with("scd") && is_digit(word[3]);
  return numbered ? word.substr(0, 3) : word.substr(0, word.find("--"));
}

// @updated-at and @updatedAt are @updated_at.
std::optional<std::string_view> known_name(std::string_view word) {
  const auto plain = [](std::string_view name) {
    return replace_all(replace_all(lower(name), "_", ""), "-", "");
  };
  const auto found = std::ranges::find(tag_names, plain(word), plain);
  if (found == tag_names.end()) return std::nullopt;
  return *found;
}

// Where a value ends: outside quotes, at a remark or at the next tag.
size_t value_size(std::string_view text) {
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (quote != 0) {
      if (rest.front() == quote) quote = 0;
    } else if (std::string_view("'\"`").contains(rest.front())) {
      quote = rest.front();
    } else if (rest.starts_with("--") ||
               (rest.front() == '@' && rest.size() > 1 && is_letter(rest[1]) &&
                (at == 0 || is_blank(text[at - 1])))) {
      return at;
    }
  }
  return text.size();
}

class Finder {
 public:
  explicit Finder(const Script& script) : script_(script) {}

  std::vector<TagLine> find() {
    for (const Span comment : script_.comments()) {
      std::string_view text = script_.text(comment);
      if (text.starts_with("/*")) text.remove_suffix(2);
      if (!text.contains('@')) continue;
      while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        read_line(after(line, "-/*#! \t"));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
      }
    }
    return tags_;
  }

 private:
  Span span_of(std::string_view part) const {
    const auto begin = static_cast<uint32_t>(part.data() - script_.source().text().data());
    return {begin, begin + static_cast<uint32_t>(part.size())};
  }

  void read_line(std::string_view line) {
    while (line.starts_with('@')) {
      const std::string_view word = word_of(line);
      const Span span = span_of(line.substr(0, word.size() + 1));
      const std::string_view rest = after(line.substr(word.size() + 1), " \t:=");
      std::string_view value = rest.substr(0, value_size(rest));
      line = rest.substr(value.size());
      value = value.substr(0, value.find_last_not_of(" \t;,*") + 1);
      const auto name = known_name(word);
      if (!name) return check_unknown(word, span);
      tags_.push_back({*name, span, span_of(value)});
    }
  }

  // Other tools' tags, such as @author, and people's handles are only comments.
  void check_unknown(std::string_view word, Span span) const {
    static const std::map<std::string, std::string> synonyms{
        {"table", "target"},       {"into", "target"},    {"pk", "key"},
        {"primary_key", "key"},    {"unique_key", "key"}, {"keys", "key"},
        {"scd_type", "scd"},       {"sdc", "scd"},        {"exclude", "ignore"},
        {"prefix", "audit_prefix"}};
    const auto synonym = synonyms.find(lower(word));
    std::optional<std::string> meant = word.size() > 3 ? nearest(word, tag_names) : std::nullopt;
    // A name such as @jack is near @track, but a slip seldom changes the first letter.
    if (meant && meant->front() != lower(word.front())) meant.reset();
    if (synonym != synonyms.end()) meant = synonym->second;
    if (!meant) return;
    throw Error(script_.source().diagnostic(span, "tag.unknown",
                                            fmt::format("there is no tag @{}", word),
                                            fmt::format("did you mean @{}?", *meant)));
  }

  const Script& script_;
  std::vector<TagLine> tags_;
};

}  // namespace

std::vector<TagLine> find_tag_lines(const Script& script) { return Finder(script).find(); }

std::vector<Identifier> split_names(const Dialect& dialect, std::string_view text) {
  constexpr std::string_view separators = " \t,()[]";
  std::vector<Identifier> names;
  for (text = after(text, separators); !text.empty(); text = after(text, separators)) {
    const char quote = text.front();
    if (quote != '"' && quote != '`') {
      const std::string_view word =
          text.substr(0, std::min(text.find_first_of(separators), text.find("\u00A0")));
      const bool malformed = word.find_first_of("\"'`.;=+*/") != std::string_view::npos;
      names.push_back({std::string(malformed ? "" : word)});
      text.remove_prefix(word.size());
      continue;
    }
    size_t close = text.find(quote, 1);
    while (close != std::string_view::npos && text.substr(close + 1).starts_with(quote)) {
      close = text.find(quote, close + 2);
    }
    if (close == std::string_view::npos || close == 1) return {Identifier{}};
    names.push_back(dialect.parse_name(text.substr(0, close + 1)).front());
    text.remove_prefix(close + 1);
  }
  return names;
}

}  // namespace drumlin::sql

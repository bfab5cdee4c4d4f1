#include "dialect/clauses.h"

#include <fmt/format.h>

#include <algorithm>

namespace drumlin::clauses {
namespace {

constexpr size_t longest_line = 72;

bool is_short(std::string_view text) { return text.size() <= longest_line && !text.contains('\n'); }

size_t joined_size(const Items& items, std::string_view separator) {
  size_t size = 0;
  for (const std::string& item : items) size += item.size() + separator.size();
  return items.empty() ? 0 : size - separator.size();
}

std::string join(const Items& items, std::string_view separator) {
  std::string text;
  text.reserve(joined_size(items, separator));
  for (const std::string& item : items) {
    text.append(&item == items.data() ? "" : separator).append(item);
  }
  return text;
}

// On one line if that is short, else with `broken` between the items.
std::string flow(const Items& items, std::string_view inline_separator, std::string_view broken) {
  const bool fits =
      joined_size(items, inline_separator) <= longest_line && std::ranges::all_of(items, is_short);
  return join(items, fits ? inline_separator : broken);
}

// The text, with its later lines indented, between two others.
std::string hanging_between(std::string_view before, std::string_view text,
                            std::string_view after) {
  std::string result;
  result.reserve(before.size() + text.size() + text.size() / 8 + after.size());
  result += before;
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\'' || c == '"') {
      at = std::min(text.find(c, at + 1), text.size());
    } else if (c == '\n') {
      result.append(text.substr(copied, at + 1 - copied)).append("  ");
      copied = at + 1;
    }
  }
  result.append(text.substr(copied)).append(after);
  return result;
}

}  // namespace

Items joined(std::initializer_list<Items> lists) {
  Items all;
  for (const Items& items : lists) all.append_range(items);
  return all;
}

std::string hanging(std::string_view text) { return hanging_between("", text, ""); }

std::string enclosed(std::string_view text) {
  return is_short(text) ? hanging_between("(", text, ")") : hanging_between("(\n  ", text, "\n)");
}

std::string list(std::string_view keyword, const Items& items) {
  const std::string text = flow(items, ", ", ",\n");
  return hanging_between(std::string(keyword) + (is_short(text) ? " " : "\n  "), text, "");
}

std::string tuple(const Items& items) { return enclosed(flow(items, ", ", ",\n")); }

std::string conditions(std::string_view keyword, const Items& all) {
  if (all.empty()) return {};
  if (all.size() == 1) return fmt::format("{} {}", keyword, all.front());
  return fmt::format("{} {}", keyword, hanging(flow(all, " AND ", "\nAND ")));
}

std::string any_of(const Items& terms) {
  if (terms.empty()) return "FALSE";
  return terms.size() == 1 ? terms.front() : enclosed(flow(terms, " OR ", "\nOR "));
}

std::string all_of(const Items& terms) {
  if (terms.empty()) return "TRUE";
  return terms.size() == 1 ? terms.front() : enclosed(flow(terms, " AND ", "\nAND "));
}

std::string as(std::string_view expression, std::string_view name) {
  return expression == name ? std::string(name) : fmt::format("{} AS {}", expression, name);
}

std::string choice(const std::vector<When>& cases, std::string_view otherwise) {
  Items branches;
  for (const auto& [condition, result] : cases) {
    const bool fits =
        condition.contains('\n') || is_short(condition + result.substr(0, result.find('\n')));
    branches.push_back(fits ? fmt::format("WHEN {} THEN {}", condition, result)
                            : fmt::format("WHEN {}\n  THEN {}", condition, hanging(result)));
  }
  if (!otherwise.empty()) branches.push_back(fmt::format("ELSE {}", otherwise));
  const std::string text = flow(branches, " ", "\n");
  return is_short(text) ? fmt::format("CASE {} END", text)
                        : hanging_between("CASE\n  ", text, "\nEND");
}

std::string Select::text() const {
  Items lines{list("SELECT", items), "FROM " + from};
  if (!where.empty()) lines.push_back(conditions("WHERE", where));
  if (!group_by.empty()) lines.push_back(list("GROUP BY", group_by));
  if (!tail.empty()) lines.push_back(tail);
  return flow(lines, " ", "\n");
}

std::string with(const std::vector<NamedQuery>& parts, std::string_view query) {
  if (parts.empty()) return std::string(query);
  Items named;
  for (const auto& [name, text, comment] : parts) {
    named.push_back(name + " AS " +
                    enclosed(comment.empty() ? text : fmt::format("-- {}\n{}", comment, text)));
  }
  return fmt::format("WITH {}\n{}", join(named, ",\n"), query);
}

}  // namespace drumlin::clauses

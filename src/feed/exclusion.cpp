#include "feed/exclusion.h"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "feed/json_lines.h"
#include "feed/nested.h"

namespace drumlin::feed {
namespace {

using Path = std::span<const std::string>;

bool matches(const std::string& pattern, const std::string& name) {
  return equal_ignoring_case(pattern, name) ||
         fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

// What is left of the paths that lead through the name.
std::vector<Path> past(std::span<const Path> paths, const std::string& name) {
  std::vector<Path> rest;
  for (const Path path : paths) {
    if (matches(path.front(), name)) rest.push_back(path.subspan(1));
  }
  return rest;
}

bool any_ends(std::span<const Path> paths) { return std::ranges::any_of(paths, &Path::empty); }

}  // namespace

Exclusion::Exclusion(const FeedShape& shape) {
  const auto add = [&](const std::string& pattern) {
    paths_.push_back(steps_of(replace_all(pattern, "[]", "")));
    // Every element is treated alike, so an index says nothing.
    std::erase_if(paths_.back(), [&](const std::string& step) {
      return pattern.contains("[" + step + "]") && !pattern.starts_with('[');
    });
    if (paths_.back().empty()) paths_.pop_back();
    // A field's own name may have a dot.
    if (pattern.find_first_of(".[") != std::string::npos) paths_.push_back({pattern});
  };
  std::ranges::for_each(shape.exclude, add);
  // A field is excluded under each of its names.
  for (const auto& [old_name, last] : shape.renames) {
    std::vector<std::vector<std::string>> more;
    for (const auto& [from, to] : {std::pair(old_name, last), std::pair(last, old_name)}) {
      for (const Path rest : past(roots(), from)) more.emplace_back(1, to).append_range(rest);
    }
    paths_.append_range(more);
  }
}

bool Exclusion::covers(const std::string& field) const { return any_ends(past(roots(), field)); }

bool Exclusion::reaches_into(const std::string& field) const {
  return !past(roots(), field).empty();
}

std::optional<std::string> Exclusion::strip(const std::string& field, std::string_view json) const {
  return without(json, past(roots(), field), 1, false);
}

std::optional<std::string> Exclusion::without(std::string_view json, const Paths& paths, int depth,
                                              bool anywhere) const {
  const auto members = depth <= 2 * max_depth ? inside(json) : std::nullopt;
  if (!members) return cut(json);
  const bool is_array = json.starts_with('[');
  // A HubSpot webhook gives a property's name as a value.
  const bool names_one = anywhere && std::ranges::any_of(*members, [&](const Inner& member) {
                           return member.name == "propertyName" && member.kind == ValueKind::text &&
                                  covers(unquoted(member.json));
                         });
  std::string kept;
  bool changed = false;
  for (const Inner& member : *members) {
    Paths rest = is_array ? paths : past(paths, member.name);
    if (any_ends(rest) || (names_one && member.name == "propertyValue")) {
      changed = true;
      continue;
    }
    if (anywhere && !is_array) rest.append_range(roots());
    const auto inner = member.kind == ValueKind::nested && !rest.empty()
                           ? without(member.json, rest, depth + 1, anywhere)
                           : std::nullopt;
    changed |= inner.has_value();
    if (!kept.empty()) kept += ',';
    if (!is_array) {
      append_json(kept, {ValueKind::text, member.name});
      kept += ':';
    }
    kept += inner ? *inner : member.json;
  }
  if (!changed) return std::nullopt;
  return json.front() + kept + json.back();
}

std::string Exclusion::cut(std::string_view text) const {
  if (!text.starts_with('{') && !text.starts_with('[')) return "";
  const std::string lowered = lower(text);
  // An escape could spell a name another way.
  size_t end = lowered.find("\\u00");
  for (const std::vector<std::string>& path : paths_) {
    const std::string name = lower(path.back());
    const size_t start = std::min(name.find_first_not_of("*?"), name.size());
    end = std::min(end, lowered.find(name.substr(start, name.find_first_of("*?", start) - start)));
  }
  return std::string(text.substr(0, end));
}

std::string Exclusion::redact(std::string_view text) const {
  if (empty()) return std::string(text);
  return without(trim(text), roots(), 0, true).value_or(std::string(text));
}

}  // namespace drumlin::feed

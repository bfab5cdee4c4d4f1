#include "project/section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <toml++/toml.h>
#include <algorithm>
#include <sstream>

#include "base/text.h"

namespace drumlin::project {
namespace {

// No evidence goes with a place: the line may hold a password.
Place place_of(const toml::source_region& region) {
  return {region.path ? *region.path : "", static_cast<int>(region.begin.line),
          static_cast<int>(region.begin.column)};
}

}  // namespace

struct Section::Node {
  const toml::table& table;
  /// The keys that lead here, each followed by a dot.
  std::string path;

  template <class T>
  std::optional<T> get(Section& section, std::string_view key, std::string_view expected) const {
    section.asked_.emplace_back(key);
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    const std::optional<T> value =
        std::is_same_v<T, double> ? node->value<T>() : node->value_exact<T>();
    if (!value) throw section.bad_value(key, fmt::format("must be {}", expected));
    return value;
  }
};

void Section::parse(std::string_view text, const std::string& file, const Reader& read) {
  toml::table document;
  try {
    document = toml::parse(text, std::string_view(file));
  } catch (const toml::parse_error& error) {
    throw Error({.code = "config.syntax",
                 .message = std::string(error.description()),
                 .next_step = "the file must be TOML, in UTF-8",
                 .place = place_of(error.source())});
  }
  read_all({document, ""}, read);
}

void Section::read_all(const Node& node, const Reader& read) {
  Section section(node);
  read(section);
  for (const auto& [key, value] : node.table) {
    if (std::ranges::contains(section.asked_, key.str())) continue;
    const std::string near = suggestion(key.str(), section.asked_);
    throw Error({.code = "config.unknown-key",
                 .message = fmt::format("{}{} is not a setting", node.path, key.str()),
                 .next_step = near.empty() ? fmt::format("the settings here are {}",
                                                         fmt::join(section.asked_, ", "))
                                           : near,
                 .place = place_of(key.source())});
  }
}

std::optional<std::string> Section::text(std::string_view key) {
  return node_.get<std::string>(*this, key, "text in quotes");
}

std::string Section::required_text(std::string_view key) {
  if (auto value = text(key)) return *value;
  const auto near = nearest(key, keys());
  throw bad_value(key, "is missing", near ? fmt::format("is {} a misspelling of it?", *near) : "");
}

std::optional<std::vector<std::string>> Section::texts(std::string_view key) {
  const toml::array* list = node_.table.get_as<toml::array>(key);
  if (list == nullptr) return text(key).transform([](const auto& one) { return std::vector{one}; });
  asked_.emplace_back(key);
  std::vector<std::string> values;
  for (const toml::node& item : *list) {
    if (!item.is_string()) throw bad_value(key, "must be a list of text in quotes");
    values.push_back(item.as_string()->get());
  }
  return values;
}

std::optional<bool> Section::flag(std::string_view key) {
  return node_.get<bool>(*this, key, "true or false");
}

std::optional<std::pair<std::string, bool>> Section::scalar(std::string_view key) {
  const toml::node* node = node_.table.get(key);
  if (node == nullptr || !node->is_value() || node->is_string()) {
    return text(key).transform([](const std::string& text) { return std::pair(text, true); });
  }
  asked_.emplace_back(key);
  if (node->is_integer()) return {{std::to_string(node->as_integer()->get()), false}};
  if (node->is_floating_point())
    return {{fmt::format("{}", node->as_floating_point()->get()), false}};
  std::ostringstream written;
  node->visit([&](const auto& value) { written << value; });
  return {{written.str(), !node->is_boolean()}};
}

std::optional<int64_t> Section::count(std::string_view key) {
  const auto value = node_.get<int64_t>(*this, key, "a whole number");
  if (value && *value < 0) throw bad_value(key, "must be 0 or more");
  return value;
}

std::optional<double> Section::number(std::string_view key) {
  const auto value = node_.get<double>(*this, key, "a number");
  if (value && !(*value >= 0)) throw bad_value(key, "must be 0 or more");
  return value;
}

size_t Section::choice(std::string_view key, std::string_view word,
                       const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, lower(word));
  if (found != choices.end()) return found - choices.begin();
  throw bad_value(key,
                  fmt::format("is '{}', which is not one of {}", word, fmt::join(choices, ", ")),
                  suggestion(word, choices));
}

void Section::section(std::string_view key, const Reader& read) {
  asked_.emplace_back(key);
  const toml::node* node = node_.table.get(key);
  if (node == nullptr) return;
  if (!node->is_table())
    throw bad_value(key, fmt::format("must be a [{}{}] table", node_.path, key));
  read_all({*node->as_table(), fmt::format("{}{}.", node_.path, key)}, read);
}

void Section::sections(std::string_view key, const Reader& read) {
  const toml::array* list = node_.table.get_as<toml::array>(key);
  if (list == nullptr || !list->is_array_of_tables()) return section(key, read);
  asked_.emplace_back(key);
  for (const toml::node& item : *list) {
    read_all({*item.as_table(), fmt::format("{}{}.", node_.path, key)}, read);
  }
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> keys;
  for (const auto& [key, value] : node_.table) keys.emplace_back(key.str());
  return keys;
}

Error Section::bad_value(std::string_view key, std::string_view problem,
                         std::string next_step) const {
  const toml::node* node = node_.table.get(key);
  return Error({.code = "config.bad-value",
                .message = fmt::format("{}{} {}", node_.path, key, problem),
                .next_step = std::move(next_step),
                .place = place_of(node != nullptr ? node->source() : node_.table.source())});
}

}  // namespace drumlin::project

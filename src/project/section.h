// One table of drumlin.toml, read strictly: a wrong type or a key that nobody asks for is an error.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diagnostic.h"

namespace drumlin::project {

/// Every method throws a config.* Error with the place of the value at fault.
class Section {
 public:
  using Reader = std::function<void(Section&)>;

  /// Parses `text` and hands its top level to `read`.
  static void parse(std::string_view text, const std::string& file, const Reader& read);

  std::optional<std::string> text(std::string_view key);
  std::string required_text(std::string_view key);
  /// One string stands for a list of one.
  std::optional<std::vector<std::string>> texts(std::string_view key);
  std::optional<bool> flag(std::string_view key);
  /// Any single value: its characters, and whether JSON would put them in quotes.
  std::optional<std::pair<std::string, bool>> scalar(std::string_view key);
  /// Neither may be negative.
  std::optional<int64_t> count(std::string_view key);
  std::optional<double> number(std::string_view key);
  /// The position among `choices` of a word that was read from `key`.
  size_t choice(std::string_view key, std::string_view word,
                const std::vector<std::string>& choices) const;

  /// Reads [key], if it is there.
  void section(std::string_view key, const Reader& read);
  /// Reads each [[key]].
  void sections(std::string_view key, const Reader& read);
  /// For a table whose keys are the user's own.
  std::vector<std::string> keys() const;

  Error bad_value(std::string_view key, std::string_view problem, std::string next_step = {}) const;

 private:
  struct Node;

  explicit Section(const Node& node) : node_(node) {}
  static void read_all(const Node& node, const Reader& read);

  const Node& node_;
  std::vector<std::string> asked_;
};

}  // namespace drumlin::project

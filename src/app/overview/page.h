// One part of a long list.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin::app {

struct PageRequest {
  /// Words that must all occur, in any case.
  std::string search;
  int64_t offset = 0;
  int64_t limit = 50;

  bool matches(std::string_view text) const;

  /// Removes the items before and after the page.
  template <class Item>
  void cut(std::vector<Item>& items) const {
    items.erase(items.begin(), items.begin() + std::min(offset, std::ssize(items)));
    items.erase(items.begin() + std::min(limit, std::ssize(items)), items.end());
  }
};

}  // namespace drumlin::app

#include "app/overview/page.h"

#include <ranges>

#include "base/text.h"

namespace drumlin::app {

bool PageRequest::matches(std::string_view text) const {
  if (search.empty()) return true;
  const std::string whole = lower(text);
  const std::string words = lower(search);
  return std::ranges::all_of(std::views::split(words, ' '), [&](const auto& word) {
    return whole.contains(std::string_view(word));
  });
}

}  // namespace drumlin::app

#include "base/parallel.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

namespace drumlin {
namespace {

void append_number(size_t at, std::string& text) { text += std::to_string(at) + ' '; }

TEST(Parallel, EachIndexIsTakenOnce) {
  for (const size_t count : {0, 1, 2, 5000}) {
    std::vector<int> calls(count);
    for_each_index(count, [&](size_t at) { ++calls.at(at); });
    EXPECT_EQ(calls, std::vector(count, 1));
  }
}

TEST(Parallel, TextsArriveInOrder) {
  for (const size_t count : {0, 1, 64, 65, 5000}) {
    std::string expected;
    for (size_t at = 0; at < count; ++at) append_number(at, expected);
    std::string text;
    write_in_order(count, append_number, [&](std::string_view piece) { text += piece; });
    EXPECT_EQ(text, expected);
  }
}

TEST(Parallel, NothingIsWrittenAfterAnItemThatFails) {
  const auto append = [](size_t at, std::string& text) {
    if (at == 1000) throw std::range_error("this one");
    text += '.';
  };
  size_t written = 0;
  EXPECT_THROW(write_in_order(5000, append, [&](std::string_view it) { written += it.size(); }),
               std::range_error);
  EXPECT_LE(written, 1000U);
}

}  // namespace
}  // namespace drumlin

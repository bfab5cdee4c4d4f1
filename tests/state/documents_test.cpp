#include "state/documents.h"

#include <gtest/gtest.h>

namespace drumlin::state {
namespace {

// A table's name is also the key of its rows, so these bytes must never change.
TEST(Documents, ATableNameKeepsItsExactText) {
  EXPECT_EQ(encode(TableName{"d", "s", "t"}), R"({"database":"d","name":"t","schema":"s"})");
  EXPECT_EQ(encode(TableName{}), "{}");
  EXPECT_EQ(encode(TableName{.name = std::string("\"\\/\b\f\n\r\t\0\x1f\x7fé", 13)}),
            "{\"name\":\"\\\"\\\\/\\b\\f\\n\\r\\t\\u0000\\u001f\x7fé\"}");
  EXPECT_EQ(encode(TableName{.name = "a\xffz"}), "{\"name\":\"a\uFFFDz\"}");
}

TEST(Documents, EveryCharacterReadsBackAtEveryPlace) {
  std::vector<std::string> texts;
  for (int byte = 0; byte < 128; ++byte) {
    for (size_t before = 0; before < 40; ++before) {
      texts.push_back(std::string(before, 'a') + static_cast<char>(byte) + "ü,");
    }
  }
  EXPECT_EQ(decode<std::vector<std::string>>(encode(texts)), texts);
}

TEST(Documents, ADeepTypeAndAnyCostReadBack) {
  Type type = Type::text();
  for (int depth = 0; depth < 1000; ++depth) {
    Type outer = Type::of(TypeKind::structure);
    outer.fields.push_back({"a", std::move(type)});
    type = std::move(outer);
  }
  plan::Plan plan{.bytes = INT64_MAX, .request = {.need = {.columns = {{"deep", type}}}}};
  for (const double cost : {2.0, 0.1, 1e-9, 1e18, 1e30}) {
    plan.cost = cost;
    EXPECT_TRUE(decode<plan::Plan>(encode(plan)) == plan) << cost;
  }
}

}  // namespace
}  // namespace drumlin::state

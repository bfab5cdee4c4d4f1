#include "batch/filler.h"

#include <gmock/gmock.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "dialect/types.h"

namespace drumlin {
namespace {

using namespace std::string_view_literals;

std::string random_number(std::mt19937& random) {
  const auto digits = [&](size_t count) {
    std::string text;
    while (text.size() < count) text += "0999123"[random() % 7];
    return text;
  };
  std::string number = random() % 2 == 0 ? "-" : "";
  number += random() % 5 == 0 ? "0" : std::to_string(1 + (random() % 9)) + digits(random() % 20);
  if (random() % 2 == 0) number += "." + digits(1 + (random() % 11));
  if (random() % 9 == 0) number += random() % 2 == 0 ? "e2" : "E-1";
  return number;
}

void expect_same(const Type& type, const ValueRules& rules, const Value& value) {
  BatchColumn quick("c", type, true, 1);
  BatchColumn general("c", type, true, 1);
  EXPECT_EQ(Filler(quick, rules).store(0, value.kind, value.text, value.untyped),
            store(general, 0, value, rules));
  EXPECT_EQ(quick.is_sent(0), general.is_sent(0));
  EXPECT_EQ(quick.is_null(0), general.is_null(0));
  EXPECT_EQ(quick.bytes(), general.bytes());
}

TEST(Filler, StoresNumbersAsStoreDoes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same numbers each time
  for (const char* name : {"Int8", "Int16", "Int32", "Int64", "Int128", "UInt8", "UInt64",
                           "Float64", "Decimal(2,2)", "Decimal(12,2)", "Decimal(38,9)",
                           "Decimal(38,30)", "Decimal(38,0)", "Decimal(60,4)", "String", "Bool"}) {
    const Type type = Dialect::named("clickhouse").types().parse(name).type;
    for (int round = 0; round < 2000; ++round) {
      const std::string number = random_number(random);
      SCOPED_TRACE(number + " in " + name);
      expect_same(type, {}, {ValueKind::number, number, round % 2 == 0});
    }
  }
}

TEST(Filler, StoresTextAndJsonAsStoreDoes) {
  const std::array values{Value{},
                          Value{ValueKind::text, ""},
                          Value{ValueKind::text, "four"},
                          Value{ValueKind::text, "a\0b"sv},
                          Value{ValueKind::boolean, "true"},
                          Value{ValueKind::nested, "[1]"},
                          Value{ValueKind::nested, R"({"a":1,"a":2})"}};
  std::vector<Type> types{{.kind = TypeKind::json, .shape = JsonShape::array}};
  for (const char* name : {"text", "varchar(3)", "char(4)", "json", "uuid", "bigint", "date"})
    types.push_back(Dialect::named("postgres").types().parse(name).type);
  for (const Type& type : types) {
    for (Value value : values) {
      for (int flags = 0; flags < 24; ++flags) {
        SCOPED_TRACE(testing::Message() << value.text << ", type " << &type - types.data());
        value.untyped = flags % 2 == 0;
        expect_same(type,
                    {.text_use = static_cast<TextUse>(flags / 8),
                     .parses_json = flags / 2 % 2 == 0,
                     .text_holds_nul = flags / 4 % 2 == 0},
                    value);
      }
    }
  }
}

}  // namespace
}  // namespace drumlin

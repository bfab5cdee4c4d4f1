#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "base/digest.h"
#include "base/file.h"
#include "feed/column_names.h"
#include "feed/files/line_source.h"
#include "feed/inference.h"
#include "feed/json_lines.h"

namespace drumlin::feed {
namespace {

using testing::ElementsAre;

// Each record as "field=value ...", then each reject as "line code".
std::vector<std::string> decoded(const std::string& text) {
  const std::string padded = text + std::string(text_padding, ' ');
  Records records;
  decode_json_lines({.text = {padded.data(), text.size()}}, records);
  std::vector<std::string> lines;
  for (const Record& record : records.records) {
    std::string& line = lines.emplace_back();
    for (const Entry& entry : records.entries_of(record)) {
      line += fmt::format("{}{}{}=", line.empty() ? "" : " ", entry.repeated ? "~" : "",
                          records.fields[entry.field]);
      append_json(line, entry.value());
    }
  }
  for (const Reject& reject : records.rejects)
    lines.push_back(fmt::format("{} {}", reject.line, reject.code));
  return lines;
}

TEST(Decoding, KeepsNumbersAndNestedValuesAsWritten) {
  EXPECT_THAT(
      decoded(R"({ "a" : 1.50E+400 , "b": [ 1.0, {"c":"\u00e5"} ] , "\u0064":"\u00e5", "e":{} })"),
      ElementsAre(R"(a=1.50E+400 b=[ 1.0, {"c":"\u00e5"} ] d="å" e={})"));
}

TEST(Decoding, MarksTheEarlierValuesOfARepeatedKey) {
  EXPECT_THAT(decoded("{\"a\":1,\"a\":null}\n{\"a\":2}"), ElementsAre("~a=1 a=null", "a=2"));
}

TEST(Decoding, PassesOverMarksReturnsAndBlankLines) {
  EXPECT_THAT(decoded("\xEF\xBB\xBF{\"a\":1}\r\n\r\n \t\n\xEF\xBB\xBF{}\nx"),
              ElementsAre("a=1", "", "4 feed.not-an-object"));
}

TEST(Decoding, TakesATombstoneForADeleteOfItsKey) {
  const std::string padded = R"({"id":1} x)" + std::string(text_padding, ' ');
  const std::string_view text = padded;
  Records records;
  decode_json_lines({.messages = {{.key = text.substr(0, 8)}, {.key = text.substr(9, 1)}}},
                    records);
  ASSERT_EQ(records.records.size(), 1);
  EXPECT_EQ(records.events.at(records.records[0].event).operation, Operation::remove);
  EXPECT_EQ(records.entries.at(0).value().text, "1");
  EXPECT_THAT(records.rejects, ElementsAre(testing::Field(&Reject::code, "feed.bad-tombstone")));
}

TEST(Decoding, FindsAFaultAnywhereInALine) {
  for (const char* line : {R"({"a":01})",
                           R"({"a":1.})",
                           R"({"a":-})",
                           R"({"a":1e})",
                           R"({"a":NaN})",
                           R"({"a":nul})",
                           R"({"a":truex})",
                           R"({"a":[1,]})",
                           R"({"a":[1 2]})",
                           R"({"a":{"b"}})",
                           R"({"a":[{"b":+1}]})",
                           R"({"a":"b":1})",
                           R"({"a":["\x"]})",
                           R"({"a":"\ud800"})",
                           R"({"\q":1})",
                           R"({"a":1,})",
                           R"({"a":1}{"a":2})",
                           R"({"a":1}})",
                           R"({"a":})",
                           R"({"a":[})",
                           R"({"a":{})",
                           R"({"a":[1}})",
                           R"({"a":"b)",
                           "{\"a\":\"\t\"}",
                           R"({a:1})",
                           "{"}) {
    EXPECT_THAT(decoded(fmt::format("{}\n{{\"ok\":1}}\n", line)),
                ElementsAre("ok=1", "0 feed.bad-json"))
        << line;
  }
}

TEST(Decoding, NamesWhyALineIsNoRecord) {
  const auto nested = [](int depth) {
    return fmt::format(R"({{"a":{}{}}})", std::string(depth - 1, '['), std::string(depth - 1, ']'));
  };
  EXPECT_THAT(decoded(nested(max_depth)), ElementsAre(testing::StartsWith("a=[[")));
  EXPECT_THAT(decoded(nested(100'000)), ElementsAre("0 feed.too-deep"));
  EXPECT_THAT(decoded("{\"a\":\"\xE5\"}\n[1]\nnull\n\"a\""),
              ElementsAre("0 feed.bad-utf8", "1 feed.not-an-object", "2 feed.not-an-object",
                          "3 feed.not-an-object"));
}

TEST(Source, GivesEveryByteOnceAndPassesOverWhatIsStored) {
  const auto path = std::filesystem::temp_directory_path() / random_id();
  std::string text = "{\n{}\n";
  for (size_t line = 0; line <= max_chunk_lines; ++line) text += "x\n";
  text += "last";
  write_file(path, text);
  LineSource source(path);
  std::filesystem::remove(path);
  EXPECT_EQ(source.digest_of({2, 5}), digest("{}\n"));
  EXPECT_EQ(source.digest_of({2, std::ssize(text) + 1}), "");

  source.skip({{.begin = 2, .end = 5, .lines = 1}});
  std::vector<std::tuple<int64_t, int64_t, size_t>> chunks;
  for (Chunk chunk; source.read(chunk);)
    chunks.emplace_back(chunk.offset, chunk.first_line, chunk.text.size());
  EXPECT_THAT(chunks, ElementsAre(std::tuple(0, 1, 2), std::tuple(5, 3, 2 * max_chunk_lines),
                                  std::tuple(5 + (2 * max_chunk_lines), 3 + max_chunk_lines, 6)));
}

TEST(Inference, GivesOneTypeInEveryOrder) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"3", "-4"}, "BIGINT"},
      {{"3", "3.75"}, "DECIMAL(38,9)"},
      {{"1", "18446744073709551616"}, "DECIMAL(38,0)"},
      {{"1", "19.99", "0.30000000000000004"}, "DOUBLE"},
      {{"9007199254740993", "0.30000000000000004"}, "DECIMAL(38,17)"},
      {{"1", "1234567890123456789012345678901234567890"}, "VARCHAR"}};
  for (auto [numbers, expected] : cases) {
    std::ranges::sort(numbers);
    do {
      Evidence evidence;
      for (const std::string& number : numbers)
        evidence.add({ValueKind::number, number}, Misfit::none);
      EXPECT_EQ(Dialect::of(Engine::duckdb).types().name(infer(evidence)->type), expected);
    } while (std::ranges::next_permutation(numbers).found);
  }
}

TEST(ColumnNames, AreDistinctShortEnoughAndTheSameInEveryOrder) {
  const std::string tail(70, 'x');
  std::vector<std::string> fields{
      "Lead",   "lead", "lead id",      "lead_id",        "",
      "_extra", "xmin", "_drumlin_row", "å" + tail + "1", "å" + tail + "2"};
  const auto named = [&] {
    ColumnNames names(Dialect::of(Engine::postgres), {}, {});
    std::map<std::string, std::string> field_of;
    for (const std::string& field : names.in_choosing_order(fields))
      field_of[names.take_new(field)] = field;
    return field_of;
  };
  const auto field_of = named();
  EXPECT_EQ(field_of.size(), fields.size());
  EXPECT_EQ(field_of.at("lead"), "lead");
  EXPECT_EQ(field_of.at("lead_id"), "lead_id");
  EXPECT_EQ(field_of.at("field_extra"), "_extra");
  EXPECT_FALSE(field_of.contains("xmin"));
  for (const auto& [column, field] : field_of) EXPECT_LE(column.size(), 63U);
  std::ranges::reverse(fields);
  EXPECT_EQ(named(), field_of);
}

}  // namespace
}  // namespace drumlin::feed

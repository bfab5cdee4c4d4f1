// How a backfill is cut into slices.
#include "fixture.h"

namespace drumlin::migrate {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;

class Slices : public testing::WithParamInterface<Engine>, public testing::Test, public Stage {
 public:
  Slices() : Stage(GetParam()) { policy.backfill = {.batch_rows = 1000, .pause = 0ms}; }

  void fill() const {
    run("INSERT INTO {t} (id, score) SELECT n, n FROM generate_series(1, 4000) AS numbers(n)");
    run("ANALYZE {t}");
    approved(need("score BIGINT"));
  }

  // Converts the column, with a call before each statement of its backfill.
  void convert(const std::function<void(std::string_view)>& before) const {
    Process process = as();
    process->observe([&](std::string_view sql) {
      if (sql.starts_with(filled("UPDATE {t}")) && !sql.contains("% 100) < 5")) before(sql);
    });
    if (process->recover().empty()) process->reconcile(need("score BIGINT"));
  }

  int64_t unfilled() const {
    return std::stoll(read("SELECT count(*) FROM {t} WHERE score__new IS NULL"));
  }

  // No statement fills much more than a quarter of the rows, and the last finds none left.
  void expect_even_slices() const {
    std::vector<int64_t> left;
    convert([&](std::string_view) { left.push_back(unfilled()); });
    ASSERT_EQ(left.size(), 5U);
    for (size_t at = 1; at < left.size(); ++at) EXPECT_LT(left[at - 1] - left[at], 1300);
    EXPECT_EQ(left.back(), 0);
    expect_converted();
  }

  void expect_converted() const { EXPECT_EQ(read("SELECT sum(score) FROM {t}"), "8002000"); }
};

INSTANTIATE_TEST_SUITE_P(Migrate, Slices, testing::Values(Engine::postgres, Engine::duckdb),
                         engine_name);

TEST_P(Slices, AreStretchesOfTheTable) {
  run("CREATE TABLE {t} (id BIGINT, score TEXT)");
  fill();
  expect_even_slices();
}

TEST_P(Slices, KeepTheirWorkAfterAnInterruption) {
  run("CREATE TABLE {t} (id BIGINT, score TEXT)");
  fill();
  int slices = 0;
  const Error stopped = error_of([&] {
    convert([&](std::string_view) {
      if (++slices == 3) throw Error("command.interrupted", "interrupted");
    });
  });
  EXPECT_EQ(stopped.code(), "command.interrupted");
  EXPECT_LT(unfilled(), 2000);
  EXPECT_THAT(as()->recover(),
              ElementsAre(Field(&state::StoredPlan::status, state::Status::applied)));
  expect_converted();
}

class SlicesOnPostgres : public Slices {};
INSTANTIATE_TEST_SUITE_P(Migrate, SlicesOnPostgres, testing::Values(Engine::postgres), engine_name);

TEST_P(SlicesOnPostgres, ReachEveryPartition) {
  run("CREATE TABLE {t} (id BIGINT, score TEXT) PARTITION BY HASH (id)");
  run("CREATE TABLE {t}_0 PARTITION OF {t} FOR VALUES WITH (MODULUS 2, REMAINDER 0)");
  run("CREATE TABLE {t}_1 PARTITION OF {t} FOR VALUES WITH (MODULUS 2, REMAINDER 1)");
  fill();
  expect_even_slices();
}

TEST_P(SlicesOnPostgres, FindRowsThatMovedBehindThem) {
  run("CREATE TABLE {t} (id BIGINT, score TEXT)");
  run("CREATE INDEX backwards ON {t} (id DESC)");
  fill();
  int slices = 0;
  convert([&](std::string_view) {
    if (++slices == 3) run("CLUSTER {t} USING backwards");
  });
  expect_converted();
}

class SlicesOnDuckDb : public Slices {};
INSTANTIATE_TEST_SUITE_P(Migrate, SlicesOnDuckDb, testing::Values(Engine::duckdb), engine_name);

TEST_P(SlicesOnDuckDb, WithoutPositionsGoOnFromTheLastBucket) {
  run("CREATE TABLE {t} (id BIGINT, score TEXT, rowid TEXT)");
  fill();
  std::vector<std::string> slices;
  const auto note_slices = [&](std::string_view sql) {
    slices.emplace_back(sql.substr(sql.find("BETWEEN")));
    if (slices.size() == 3) throw Error("command.interrupted", "interrupted");
  };
  EXPECT_EQ(error_of([&] { convert(note_slices); }).code(), "command.interrupted");
  convert(note_slices);
  EXPECT_THAT(slices, ElementsAre("BETWEEN 0 AND 24", "BETWEEN 25 AND 49", "BETWEEN 50 AND 74",
                                  "BETWEEN 50 AND 74", "BETWEEN 75 AND 99"));
  expect_converted();
}

}  // namespace
}  // namespace drumlin::migrate

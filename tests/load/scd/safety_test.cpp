// Loads that fail half-way, run at once, or would delete too much.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <regex>
#include <utility>

#include "load/scd/audit.h"
#include "load/scd/fixture.h"

namespace drumlin::load {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Calls `after` each time that a statement has run.
class Watched final : public Warehouse {
 public:
  Watched(std::unique_ptr<Warehouse> inner, std::function<void(std::string_view)> after)
      : inner_(std::move(inner)), after_(std::move(after)) {}

  std::optional<int64_t> execute(std::string_view statement) override {
    if (before) before(statement);
    const auto changed = inner_->execute(statement);
    after_(statement);
    return changed;
  }
  void clean_up(std::string_view statement) noexcept override { inner_->clean_up(statement); }

  const Dialect& dialect() const override { return inner_->dialect(); }
  TableName qualify(const TableName& table) override { return inner_->qualify(table); }
  std::vector<std::optional<Table>> describe(std::span<const TableName> tables) override {
    return inner_->describe(tables);
  }
  std::vector<Table> describe_schemas(std::span<const std::string> schemas) override {
    return inner_->describe_schemas(schemas);
  }
  std::vector<Column> describe_query(std::string_view select) override {
    return inner_->describe_query(select);
  }
  std::vector<Row> query(std::string_view select) override { return inner_->query(select); }
  void insert(const TableName& table, const Batch& batch) override { inner_->insert(table, batch); }
  void transact(const std::function<void()>& work) override { inner_->transact(work); }
  std::unique_ptr<Warehouse> connect_again() override { return inner_->connect_again(); }

  /// May be set.
  std::function<void(std::string_view)> before;

 private:
  std::unique_ptr<Warehouse> inner_;
  std::function<void(std::string_view)> after_;
};

class Safety : public testing::WithParamInterface<Engine>, public ModelTest {
 public:
  Safety() : ModelTest(GetParam()) {
    run("CREATE TABLE {schema}.src (id BIGINT NOT NULL, plan VARCHAR NOT NULL){storage}");
  }

  void set_source(std::string_view rows) const {
    run("TRUNCATE TABLE {schema}.src");
    run(fmt::format("INSERT INTO {{schema}}.src VALUES {}", rows));
  }

  std::vector<std::string> history(std::string_view table) const {
    return sorted_rows(fmt::format(
        "SELECT id, plan, scd_effective_start, scd_effective_end FROM {{schema}}.{}", table));
  }

  // A type 4 load that adopts, closes, opens and deletes fails after each statement in turn.
  void fail_everywhere(std::string_view storage) {
    set_source("(1, 'B'), (3, 'A'), (4, 'A')");
    const Model loaded = model("scd4 key=id deletes=close", "SELECT * FROM {schema}.src");
    run(fmt::format("CREATE TABLE {{schema}}.dim (id BIGINT, plan VARCHAR, owner VARCHAR){}",
                    storage));
    meet_needs(loaded, [&](Table& table) {
      if (storage.contains("plan")) table.storage.sort_key = {"plan"};
    });
    for (int fail_at = 1; !HasFailure(); ++fail_at) {
      SCOPED_TRACE(fail_at);
      run("TRUNCATE TABLE {schema}.dim");
      run("TRUNCATE TABLE {schema}.dim_history");
      run("INSERT INTO {schema}.dim VALUES (1, 'A', 'ann'), (2, 'A', 'bo'), (3, 'A', 'cy')");
      run("INSERT INTO {schema}.dim_history (id, plan) VALUES (1, 'A')");
      int count = 0;
      Watched failing(warehouse().connect_again(), [&](std::string_view) {
        if (++count == fail_at) throw Error("test.failed", "on purpose");
      });
      try {
        load(failing, loaded, {day(2)});
        EXPECT_GT(fail_at, 6);
        return;
      } catch (const Error& error) {
        ASSERT_EQ(error.code(), "test.failed") << error.what();
      }
      const bool untouched = history("dim_history") == std::vector<std::string>{"1|A|NULL|NULL"};
      EXPECT_TRUE(untouched || !dialect().traits().transactions);

      // A load that had begun to write keeps its time.
      load(warehouse(), loaded, {day(untouched ? 2 : 3)});
      EXPECT_THAT(sorted_rows("SELECT id, plan, COALESCE(owner, '') FROM {schema}.dim"),
                  ElementsAre("1|B|ann", "3|A|cy", "4|A|"));
      EXPECT_THAT(history("dim_history"),
                  ElementsAre("1|A|1970-01-01|d02", "1|B|d02|NULL", "2|A|1970-01-01|d02",
                              "3|A|1970-01-01|NULL", "4|A|d02|NULL"));
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Scd, Safety, all_engines(), engine_name);

TEST_P(Safety, AFailedLoadChangesNothingOrIsFinishedByTheNext) {
  fail_everywhere("{storage}");
  EXPECT_THAT(work_tables(), IsEmpty());
}

TEST_P(Safety, AFirstLoadIsOneInsertAndMayFailAnywhere) {
  set_source("(1, 'A'), (2, 'B')");
  const Model loaded = model("scd2 key=id", "SELECT * FROM {schema}.src");
  const std::vector<std::string> whole{"1|A|d01|NULL", "2|B|d01|NULL"};
  std::vector<std::string> statements;
  for (size_t fail_at = 1; statements.size() + 1 == fail_at; ++fail_at) {
    SCOPED_TRACE(fail_at);
    run("DROP TABLE IF EXISTS {schema}.dim");
    meet_needs(loaded);
    statements.clear();
    Watched failing(warehouse().connect_again(), [&](std::string_view statement) {
      statements.emplace_back(statement);
      if (statements.size() == fail_at) throw Error("test.failed", "on purpose");
    });
    try {
      EXPECT_EQ(shown(load(failing, loaded, {day(1)}).counts), "inserted=2");
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), "test.failed") << error.what();
      EXPECT_THAT(history("dim"), testing::AnyOf(IsEmpty(), whole));
      load(warehouse(), loaded, {day(1)});
    }
    EXPECT_EQ(history("dim"), whole);
  }
  EXPECT_THAT(statements.back(), testing::StartsWith("INSERT INTO"));
  EXPECT_THAT(work_tables(), IsEmpty());
}

TEST_P(Safety, TheSourceIsReadOnceAndTheScriptIsWhatRuns) {
  set_source("(1, 'A'), (2, 'A')");
  const Model loaded = model("scd2 key=id deletes=close", "SELECT * FROM {schema}.src");
  meet_needs(loaded);
  load(warehouse(), loaded, {day(1)});
  set_source("(1, 'B')");
  const auto shown_script = script(dialect(), loaded, describe(warehouse(), loaded), day(2));

  static const std::regex run_id("(_drumlin_scd_[0-9a-f]{8}_)[0-9a-f]{8}_", std::regex::icase);
  bool staged = false;
  Watched watched(warehouse().connect_again(), [&](std::string_view statement) {
    if (statement.contains("_claim ")) return;
    EXPECT_THAT(shown_script, testing::Contains(std::regex_replace(std::string(statement), run_id,
                                                                   "$0100000000_")));
    if (statement.contains(loaded.select) && !std::exchange(staged, true)) {
      run("DROP TABLE {schema}.src");
    }
  });
  EXPECT_EQ(shown(load(watched, loaded, {day(2)}).counts), "updated=1 deleted=1");
  EXPECT_TRUE(staged);
}

TEST_P(Safety, LoadsAtOnceLeaveOneCurrentRow) {
  set_source("(1, 'A'), (2, 'A')");
  std::vector<Model> models;
  for (const char* plan : {"B", "C", "D"}) {
    models.push_back(model(
        "scd2 key=id", fmt::format("SELECT id, '{}' || plan AS plan FROM {{schema}}.src", plan)));
  }
  meet_needs(models.front());
  std::vector<std::future<LoadCounts>> loads;
  loads.reserve(models.size());
  for (const Model& each : models) {
    loads.push_back(std::async(std::launch::async, [&each, other = warehouse().connect_again()] {
      return load(*other, each).counts;
    }));
  }
  std::vector<std::string> outcomes;
  outcomes.reserve(loads.size());
  for (auto& each : loads) outcomes.push_back(shown(each.get()));
  EXPECT_THAT(outcomes, testing::UnorderedElementsAre("inserted=2", "updated=2", "updated=2"));
  EXPECT_THAT(audit(warehouse(), models.front()), IsEmpty());
  EXPECT_THAT(rows("SELECT COUNT(*) FROM {schema}.dim WHERE scd_is_active"), ElementsAre("2"));
}

TEST_P(Safety, ClosingMostKeysWaitsForApproval) {
  std::vector<std::string> values;
  values.reserve(203);
  for (int id = 0; id < 203; ++id) values.push_back(fmt::format("({}, 'A')", id));
  set_source(fmt::to_string(fmt::join(values, ", ")));
  const auto keeping = [&](int count) {
    return model("scd2 key=id deletes=close scope=id > 0",
                 fmt::format("SELECT * FROM {{schema}}.src WHERE id <= {}", count));
  };
  meet_needs(keeping(202));
  load(warehouse(), keeping(202), {day(1)});

  const LoadOutcome waiting = load(warehouse(), keeping(100), {day(2)});
  EXPECT_TRUE(waiting.needs_approval);
  EXPECT_EQ(waiting.counts.deleted, 102);
  EXPECT_EQ(waiting.current_keys, 202);
  EXPECT_TRUE(load(warehouse(), keeping(100), {day(2), 101}).needs_approval);
  EXPECT_THAT(rows("SELECT COUNT(scd_effective_end) FROM {schema}.dim"), ElementsAre("0"));

  EXPECT_EQ(shown(load(warehouse(), keeping(101), {day(2)}).counts), "deleted=101 unchanged=102");
  EXPECT_TRUE(load(warehouse(), keeping(-1), {day(3)}).needs_approval);
  EXPECT_FALSE(load(warehouse(), keeping(-1), {day(3), 101}).needs_approval);
  EXPECT_THAT(rows("SELECT id FROM {schema}.dim WHERE scd_is_active"), ElementsAre("0"));
  EXPECT_THAT(work_tables(), IsEmpty());
}

class NoTransactions : public Safety {};
INSTANTIATE_TEST_SUITE_P(Scd, NoTransactions, testing::Values(Engine::clickhouse), engine_name);

TEST_P(NoTransactions, RewrittenRowsSurviveAFailure) {
  fail_everywhere(" ENGINE = MergeTree ORDER BY plan");
}

// The first load stops between closing a version and opening the next, and holds on to its claim.
TEST_P(NoTransactions, AStalledLoadIsFinishedAndCannotWriteAgain) {
  set_source("(1, 'A')");
  const Model loaded = model("scd2 key=id", "SELECT * FROM {schema}.src");
  meet_needs(loaded);
  load(warehouse(), loaded, {day(1)});
  set_source("(1, 'B')");
  Watched stalled(warehouse().connect_again(), [&](std::string_view statement) {
    if (!statement.starts_with("ALTER TABLE")) return;
    EXPECT_THAT(history("dim"), ElementsAre("1|A|d01|d02"));
    set_source("(1, 'C')");
    load(warehouse(), loaded, {day(3)});
  });
  EXPECT_THROW(load(stalled, loaded, {day(2)}), Error);
  EXPECT_THAT(history("dim"), ElementsAre("1|A|d01|d02", "1|B|d02|d03", "1|C|d03|NULL"));
  EXPECT_THAT(work_tables(), IsEmpty());
}

// No lock keeps another writer out between the look at the empty table and the INSERT.
TEST_P(NoTransactions, ARowThatArrivesAsAFirstLoadBeginsIsAdopted) {
  set_source("(1, 'B'), (2, 'A')");
  const Model loaded = model("scd2 key=id", "SELECT * FROM {schema}.src");
  meet_needs(loaded);
  bool arrived = false;
  Watched raced(warehouse().connect_again(), [](std::string_view) {});
  raced.before = [&](std::string_view statement) {
    if (statement.starts_with("INSERT") && !std::exchange(arrived, true)) {
      run("INSERT INTO {schema}.dim (id, plan) VALUES (1, 'A')");
    }
  };
  EXPECT_EQ(shown(load(raced, loaded, {day(2)}).counts), "inserted=1 updated=1 adopted=1");
  EXPECT_THAT(history("dim"), ElementsAre("1|A|1970-01-01|d02", "1|B|d02|NULL", "2|A|d02|NULL"));
}

TEST_P(NoTransactions, ALoadThatLostItsClaimStops) {
  set_source("(1, 'A')");
  const Model loaded = model("scd2 key=id", "SELECT * FROM {schema}.src");
  meet_needs(loaded);
  Watched robbed(warehouse().connect_again(), [&](std::string_view statement) {
    if (statement.contains(loaded.select)) run("DROP TABLE {schema}." + work_tables().front());
  });
  EXPECT_EQ(error_of([&] { load(robbed, loaded); }).code(), "scd.busy");
  EXPECT_THAT(history("dim"), IsEmpty());
}

}  // namespace
}  // namespace drumlin::load

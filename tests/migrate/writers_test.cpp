// Migrations on tables that others are using, and on more than one node.
#include <atomic>
#include <thread>

#include "base/digest.h"
#include "fixture.h"

namespace drumlin::migrate {
namespace {

using testing::HasSubstr;

// Inserts rows whose value is their id, from a connection of its own, until it is stopped.
class SecondWriter {
 public:
  SecondWriter(const Stage& stage, std::string_view column)
      : connection_(stage.warehouse().connect_again()),
        insert_(stage.filled(fmt::format("INSERT INTO {{t}} (id, {}) VALUES ", column))),
        thread_([this](const std::stop_token& stop) { write(stop); }) {}

  /// Returns when another row has been written.
  void await_row() const { written_.wait(written_.load()); }

  int stop() {
    thread_.request_stop();
    thread_.join();
    return written_;
  }

  int refused() const { return refused_; }

 private:
  void write(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        connection_->execute(fmt::format("{0}({1}, '{1}')", insert_, written_ + 1));
        ++written_;
        written_.notify_all();
      } catch (const Error&) {
        ++refused_;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  std::unique_ptr<Warehouse> connection_;
  std::string insert_;
  std::atomic<int> written_ = 0;
  std::atomic<int> refused_ = 0;
  std::jthread thread_;
};

class BesideAWriter : public testing::TestWithParam<Engine>, public Stage {
 public:
  BesideAWriter() : Stage(GetParam()) { run("CREATE TABLE {t} (id {bigint}, n {text}){storage}"); }

  // Every row that the writer was told it had written must hold its value.
  void expect_whole(int written, std::string_view value) const {
    EXPECT_EQ(
        read(fmt::format(
            "SELECT count(*) FROM {{t}} WHERE CAST({} AS VARCHAR) = CAST(id AS VARCHAR)", value)),
        std::to_string(written));
  }

  void migrate_and_roll_back(const plan::Request& request, std::string_view value) {
    SecondWriter before(*this, "n");
    before.await_row();
    const std::string id = approved(request);
    const Outcome outcome = as()->reconcile(request);
    before.await_row();
    ASSERT_EQ(summary(outcome), "applied") << problems(outcome);
    EXPECT_EQ(read(fmt::format("SELECT count(*) FROM {{t}} WHERE {} IS NULL", value)), "0");
    as()->rollback(id);
    before.await_row();
    expect_whole(before.stop(), "n");
    // Snowflake has a moment between two renames, in which the writer is told to try again.
    if (GetParam() != Engine::snowflake) {
      EXPECT_EQ(before.refused(), 0);
    }
  }
};

TEST_P(BesideAWriter, TextBecomesANumberAndGoesBack) {
  migrate_and_roll_back(need("n BIGINT"), "n + 0");
}

TEST_P(BesideAWriter, AColumnIsRenamedAndGoesBack) {
  plan::Request request = need("m TEXT");
  request.need.renames = {{dialect().own_name("n"), dialect().own_name("m")}};
  migrate_and_roll_back(request, GetParam() == Engine::snowflake ? "coalesce(m, n)" : "m");
}

TEST_P(BesideAWriter, AValueThatArrivesLateAndDoesNotConvertUndoesThePlan) {
  approved(need("n BIGINT"));
  Process process = as();
  bool written = false;
  process->observe([&](std::string_view sql) {
    if (sql.contains("UPDATE ") && !lower(sql).contains("rehearsal") &&
        !std::exchange(written, true)) {
      run("INSERT INTO {t} (id, n) VALUES (1, 'n/a')");
    }
  });
  EXPECT_EQ(summary(process->reconcile(need("n BIGINT"))), "migrate.copy-differs");
  EXPECT_EQ(read("SELECT * FROM {t}"), "1|n/a");
}

INSTANTIATE_TEST_SUITE_P(On, BesideAWriter,
                         testing::Values(Engine::postgres, Engine::clickhouse, Engine::snowflake),
                         engine_name);

TEST(Rebuild, StopsIfWritersWereNotPausedAndKeepsTheirRows) {
  for (const std::string_view moment : {"INSERT INTO", "EXCHANGE TABLES"}) {
    const Stage stage(Engine::clickhouse);
    stage.run("CREATE TABLE {t} (id Int32) ENGINE = MergeTree ORDER BY id");
    stage.run("INSERT INTO {t} VALUES (1)");
    stage.approved(stage.need("id BIGINT!"));
    Process process = stage.as();
    std::string last;
    bool written = false;
    process->observe([&](std::string_view event) {
      if (event != "done") last = event;
      // After the copy is filled, or just before it is swapped in.
      const bool now = last.starts_with(moment) && (event == "done") == (moment == "INSERT INTO");
      if (now && !last.contains("rehearsal") && !std::exchange(written, true)) {
        stage.run("INSERT INTO {t} VALUES (1)");
      }
    });
    EXPECT_EQ(summary(process->reconcile(stage.need("id BIGINT!"))), "migrate.writers-not-paused");
    EXPECT_EQ(stage.read("SELECT count(), any(toTypeName(id)) FROM {t}"), "2|Int32");
  }
}

TEST(Grants, SurviveAConversionThatIsStoppedBetweenItsRenames) {
  const Stage stage(Engine::postgres);
  stage.run("CREATE TABLE {t} (n TEXT)");
  stage.run("GRANT SELECT ON {t} TO pg_monitor");
  const std::string readable = "SELECT has_column_privilege('pg_monitor', '{t}', 'n', 'SELECT')";
  stage.approved(stage.need("n BIGINT"));
  {
    Process process = stage.as();
    process->observe([&](std::string_view sql) {
      if (sql == stage.filled("ALTER TABLE {t} RENAME COLUMN n__new TO n"))
        throw std::logic_error("killed");
    });
    EXPECT_THROW(process->reconcile(stage.need("n BIGINT")), std::logic_error);
  }
  EXPECT_EQ(stage.read(readable), "true");
  EXPECT_EQ(summary(stage.as()->reconcile(stage.need("n BIGINT"))), "applied");
  EXPECT_EQ(stage.read(readable), "true");
}

TEST(Backfill, RunsUnderClickHousesLimits) {
  Stage stage(Engine::clickhouse);
  stage.policy.backfill = {.max_threads = 1, .max_memory_bytes = 1'000'000'000};
  stage.run("CREATE TABLE {t} (n Nullable(String)){storage}");
  stage.approved(stage.need("n BIGINT"));
  EXPECT_EQ(summary(stage.as()->reconcile(stage.need("n BIGINT"))), "applied");
  EXPECT_THAT(
      stage.as().store.history().back().sql,
      testing::Contains(HasSubstr("SETTINGS max_threads = 1, max_memory_usage = 1000000000")));
}

TEST(Backfill, RunsOnTheNamedSnowflakeWarehouseAndSuspendsIt) {
  Stage stage(Engine::snowflake);
  stage.policy.backfill.warehouse = "night_wh";
  stage.run("CREATE TABLE {t} (n TEXT)");
  stage.run("USE WAREHOUSE DAY_WH");
  stage.approved(stage.need("n BIGINT"));
  const Outcome outcome = stage.as()->reconcile(stage.need("n BIGINT"));
  ASSERT_EQ(summary(outcome), "applied") << problems(outcome);
  const std::vector<std::string> sql = stage.as().store.history().back().sql;
  const auto used = std::ranges::find(sql, "USE WAREHOUSE NIGHT_WH");
  ASSERT_GE(sql.end() - used, 4);
  EXPECT_THAT(std::span(used + 1, 3),
              testing::ElementsAre(testing::StartsWith("UPDATE"), "USE WAREHOUSE DAY_WH",
                                   "ALTER WAREHOUSE NIGHT_WH SUSPEND"));
}

class Cluster : public testing::Test {
 public:
  Cluster() {
    for (const char* sql :
         {"CREATE DATABASE {db} ON CLUSTER shards",
          "CREATE TABLE {db}.ev_local ON CLUSTER shards (id Int32, n Nullable(String)) ORDER BY id",
          "CREATE TABLE {db}.ev ON CLUSTER shards AS {db}.ev_local ENGINE = Distributed(shards, "
          "{db}, ev_local, id)",
          "INSERT INTO {db}.ev SETTINGS distributed_foreground_insert = 1 VALUES (1, '1'), (2, "
          "'2')"}) {
      warehouse->execute(filled(sql));
    }
  }

  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() override { warehouse->clean_up(drop); }

  std::string filled(std::string_view sql) const { return replace_all(sql, "{db}", database); }

  Outcome reconcile(std::string column, const Type& type, bool nullable = true) {
    const plan::Request request{.need = {.table = {.schema = database, .name = "ev"},
                                         .columns = {{std::move(column), type, nullable}}}};
    Outcome outcome = reconciler.reconcile(request);
    if (outcome.waiting.empty()) return outcome;
    return reconciler.apply(reconciler.approve(outcome.waiting[0].plan.id).plan.id);
  }

  std::string on_second_node(std::string_view select) const {
    return second->query(filled(select)).at(0).at(0).value_or("NULL");
  }

  std::string database = "test_" + random_id();
  std::string drop = filled("DROP DATABASE {db} ON CLUSTER shards");
  std::unique_ptr<Warehouse> warehouse = open_warehouse(test_setting("DRUMLIN_TEST_CLUSTER_URL"));
  std::unique_ptr<Warehouse> second = open_warehouse(test_setting("DRUMLIN_TEST_NODE2_URL"));
  state::Store store{"sqlite::memory:", "dev"};
  Reconciler reconciler{
      warehouse->dialect(), store, {}, "ada", [this]() -> Warehouse& { return *warehouse; }};
};

TEST_F(Cluster, AColumnReachesTheLocalTablesFirstAndLeavesThemLast) {
  const Outcome outcome = reconcile("src", Type::text());
  ASSERT_EQ(summary(outcome), "applied") << problems(outcome);
  EXPECT_THAT(store.history().back().sql,
              testing::ElementsAre(HasSubstr(".ev_local ON CLUSTER shards ADD"),
                                   HasSubstr(".ev ON CLUSTER shards ADD")));
  second->execute(filled("INSERT INTO {db}.ev_local (id, src) VALUES (3, 'web')"));
  const Rollback undone = reconciler.rollback(outcome.applied[0].plan.id);
  EXPECT_EQ(
      on_second_node("SELECT groupArray(default_kind) FROM system.columns WHERE database = '{db}' "
                     "AND name LIKE 'src%' AND table IN ('ev', 'ev_local')"),
      "['MATERIALIZED','MATERIALIZED']");
  warehouse->execute(filled(
      "INSERT INTO {db}.ev SETTINGS distributed_foreground_insert = 1 VALUES (4, '4'), (5, '5')"));
  EXPECT_THAT(warehouse->query(filled("SELECT * FROM {db}.ev WHERE id > 3 ORDER BY id")),
              testing::ElementsAre(Row{"4", "4"}, Row{"5", "5"}));
  const std::string aside = split(undone.set_aside.at(0), " ").back();
  EXPECT_EQ(warehouse->query("SELECT src FROM " + aside), std::vector<Row>{{"web"}});
}

TEST_F(Cluster, AColumnIsConvertedOnEveryNodeButAKeyIsNotRebuilt) {
  const Outcome outcome = reconcile("n", Type::integer(64));
  ASSERT_EQ(summary(outcome), "applied") << problems(outcome);
  EXPECT_EQ(on_second_node("SELECT sum(n) FROM {db}.ev"), "3");
  reconciler.rollback(outcome.applied[0].plan.id);
  EXPECT_EQ(on_second_node("SELECT arrayStringConcat(arraySort(groupArray(n))) FROM {db}.ev"),
            "12");
  EXPECT_EQ(reconcile("id", Type::integer(64), false).refused.at(0).plan.changes.at(0).code,
            "plan.key-column");
}

TEST_F(Cluster, APlanIsNotDoneUntilEveryNodeShowsIt) {
  bool lagged = false;
  reconciler.observe([&](std::string_view sql) {
    if (sql.contains(".ev ON CLUSTER") && !std::exchange(lagged, true)) {
      second->execute(filled("ALTER TABLE {db}.ev_local DROP COLUMN src"));
    }
  });
  EXPECT_EQ(error_of([&] { reconcile("src", Type::text()); }).code(), "migrate.nodes-disagree");
  EXPECT_EQ(summary(reconcile("src", Type::text())), "applied");
  EXPECT_EQ(on_second_node("SELECT count(src) FROM {db}.ev_local"), "0");
}

TEST_F(Cluster, ANodesOwnColumnOfTheSameNameStopsThePlan) {
  second->execute(filled("ALTER TABLE {db}.ev_local ADD COLUMN src Int8"));
  EXPECT_EQ(summary(reconcile("src", Type::text())), "migrate.column-taken");
  EXPECT_EQ(on_second_node("SELECT toTypeName(any(src)) FROM {db}.ev_local"), "Int8");
}

}  // namespace
}  // namespace drumlin::migrate

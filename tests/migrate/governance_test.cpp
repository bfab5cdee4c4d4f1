// Approvals, policy, rehearsal and canaries. They are the same code on every engine.
#include "fixture.h"

namespace drumlin::migrate {
namespace {

using namespace std::chrono_literals;
using plan::Decision;
using plan::UserQuery;
using state::Status;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Governance : public testing::Test, public Stage {
 public:
  Governance() : Stage(Engine::postgres) {
    run("CREATE TABLE {t} (id BIGINT, score TEXT)");
    run("INSERT INTO {t} SELECT n, n FROM generate_series(1, 200) AS n");
  }

  void in_production() { policy = {.environment = "prod", .production = true}; }
  std::string outcome(const plan::Request& request) const {
    return summary(as()->reconcile(request));
  }

  std::string waiting(const plan::Request& request) const {
    return as()->reconcile(request).waiting.at(0).plan.id;
  }

  template <class Work>
  std::string code_of(Work work) const {
    return error_of([&] { work(); }).code();
  }
};

TEST_F(Governance, AModelRunsNoDdlInProductionUntilSomeoneApproves) {
  in_production();
  const std::string id = waiting(need("region TEXT"));
  EXPECT_EQ(summary(as()->apply(id)), "waiting");
  EXPECT_EQ(columns(), "id score");
  as("bo")->approve(id.substr(0, 5), "agreed");
  EXPECT_EQ(outcome(need("region TEXT")), "applied");

  const auto ledger = as().store.history(name);
  ASSERT_THAT(ledger, SizeIs(2));
  EXPECT_EQ(ledger[0].actor + " " + ledger[0].event + " " + ledger[0].why, "bo approved agreed");
  EXPECT_EQ(ledger[1].actor + " " + ledger[1].event, "ada applied");
  EXPECT_THAT(ledger[1].why, HasSubstr("approved by bo"));
  EXPECT_THAT(ledger[1].changes, ElementsAre(Field(&plan::Change::column, "region")));
  EXPECT_THAT(ledger[1].sql,
              ElementsAre(filled("ALTER TABLE {t} ADD COLUMN IF NOT EXISTS region text")));
  EXPECT_THAT(ledger[1].checks,
              Contains(Field(&state::CheckResult::detail, "200 before, 200 after")));
  EXPECT_EQ(code_of([&] { as()->apply(id); }), "migrate.wrong-status");
  EXPECT_EQ(code_of([&] { as()->retire(id); }), "migrate.nothing-kept");
}

TEST_F(Governance, AnApprovalOutlastsAnUnrelatedColumnButNotAChangeToItsOwn) {
  const std::string id = approved(need("score BIGINT"));
  run("ALTER TABLE {t} ADD COLUMN theirs INT");
  EXPECT_EQ(as()->propose(need("score BIGINT"), warehouse().describe_table(name)).plans[0].status,
            Status::approved);

  run("ALTER TABLE {t} ALTER COLUMN score TYPE VARCHAR(9)");
  const Outcome result = as()->apply(id);
  ASSERT_EQ(summary(result), "waiting refused");
  EXPECT_EQ(result.refused[0].problem->code, "migrate.stale-plan");
  EXPECT_THAT(as().store.open_plans(), SizeIs(1));
  EXPECT_EQ(code_of([&] { as()->approve(id); }), "migrate.stale-plan");
  as()->approve(result.waiting[0].plan.id);
  EXPECT_EQ(summary(as()->apply(result.waiting[0].plan.id)), "applied");
}

TEST_F(Governance, AModelsNewPlanSupersedesItsLast) {
  in_production();
  waiting(need("a TEXT"));
  const std::string id = waiting(need("b TEXT"));
  ASSERT_THAT(as().store.open_plans(), SizeIs(1));
  EXPECT_EQ(as().store.open_plans()[0].plan.id, id);
  EXPECT_EQ(outcome(need("id BIGINT")), "");
  EXPECT_THAT(as().store.open_plans(), IsEmpty());
}

TEST_F(Governance, ARejectedChangeIsNotProposedAgainUntilTheRejectionIsTakenBack) {
  const std::string id = waiting(feed("score BIGINT"));
  as()->reject(id);
  EXPECT_EQ(outcome(feed("score BIGINT; a TEXT")), "applied refused");
  EXPECT_EQ(outcome(need("score BIGINT; b TEXT")), "refused");
  EXPECT_THAT(as().store.open_plans(), IsEmpty());
  as()->approve(id);
  EXPECT_EQ(summary(as()->apply(id)), "applied");
}

TEST_F(Governance, AFeedsPlanWaitsThroughOtherBatchesAndAppliesOnceApproved) {
  const std::string id = waiting(feed("id TEXT"));
  EXPECT_EQ(outcome(feed("id BIGINT; a TEXT")), "applied");
  ASSERT_THAT(as().store.open_plans(), SizeIs(1));
  as()->approve(id);
  EXPECT_EQ(outcome(feed("id BIGINT; a TEXT")), "applied");
  EXPECT_EQ(read("SELECT pg_typeof(id) FROM {t} LIMIT 1"), "text");
}

TEST_F(Governance, AFeedsWaitingColumnsKeepOnePlanWhateverEachBatchShows) {
  in_production();
  waiting(feed("a INTEGER"));
  const std::string id = waiting(feed("b TEXT; a BIGINT"));
  EXPECT_EQ(waiting(feed("a INTEGER")), id);
  EXPECT_EQ(waiting(feed("b TEXT")), id);
  EXPECT_THAT(as().store.open_plans(), SizeIs(1));
}

TEST_F(Governance, ARolledBackChangeIsHeldUntilApprovedAgain) {
  const std::string id = as()->reconcile(feed("a TEXT; b TEXT")).applied.at(0).plan.id;
  EXPECT_THAT(as()->rollback(id, true).sql,
              testing::AllOf(Contains(HasSubstr("DROP COLUMN a")),
                             testing::Not(Contains(HasSubstr("DROP TABLE")))));
  EXPECT_EQ(columns(), "a b id score");
  as()->rollback(id);
  EXPECT_EQ(code_of([&] { as()->rollback(id); }), "migrate.wrong-status");
  EXPECT_EQ(outcome(feed("a BIGINT; c TEXT")), "applied waiting");
  EXPECT_EQ(columns(), "c id score");
  as()->approve(id);
  EXPECT_EQ(summary(as()->apply(id)), "applied");
  EXPECT_EQ(columns(), "a b c id score");
}

TEST_F(Governance, APlanIsRolledBackOnlyAfterThoseThatBuildOnIt) {
  const std::string added = as()->reconcile(need("n INTEGER")).applied.at(0).plan.id;
  const std::string widened = as()->reconcile(need("n BIGINT")).applied.at(0).plan.id;
  EXPECT_EQ(outcome(need("other TEXT")), "applied");
  EXPECT_EQ(code_of([&] { as()->rollback(added); }), "migrate.later-plan");
  as()->rollback(widened);
  run("CREATE VIEW {schema}.v AS SELECT n FROM {t}");
  EXPECT_EQ(code_of([&] { as()->rollback(added); }), "migrate.undo-failed");
  EXPECT_EQ(as().store.find(added).status, Status::applied);
  run("DROP VIEW {schema}.v");
  as()->rollback(added);
  EXPECT_EQ(columns(), "id other score");
}

TEST_F(Governance, OnlyAStewardWhoDidNotProposeItApproves) {
  policy = {.stewards = {{"t", {"ada", "bo"}}}, .second_person = true};
  const std::string id = waiting(need("score BIGINT"));
  EXPECT_EQ(code_of([&] { as("cy")->approve(id); }), "plan.not-a-steward");
  EXPECT_EQ(code_of([&] { as("cy")->reject(id); }), "plan.not-a-steward");
  as("bo")->reconcile(need("score BIGINT"));
  EXPECT_EQ(code_of([&] { as("ada")->approve(id); }), "plan.needs-second-person");
  EXPECT_EQ(as("bo")->approve(id).status, Status::approved);
}

TEST_F(Governance, NoApprovalOverridesARuleThatRefuses) {
  const std::string id = approved(need("score BIGINT"));
  policy.rules = {{.name = "scores are text", .column = "sc*", .decision = Decision::refuse}};
  const Outcome result = as()->apply(id);
  ASSERT_EQ(summary(result), "refused");
  EXPECT_EQ(result.refused[0].plan.verdict.rule, "scores are text");
  EXPECT_EQ(code_of([&] { as()->approve(id); }), "plan.refused");
}

TEST_F(Governance, AWindowHoldsAPlanButNotItsRollback) {
  policy.windows = {{.start = 22h, .end = 4h}};
  clock = [] { return *parse_instant("2026-03-01T12:00:00Z"); };
  const Outcome held = as()->reconcile(need("a TEXT"));
  ASSERT_EQ(summary(held), "waiting");
  EXPECT_EQ(held.waiting[0].problem->code, "plan.outside-window");
  EXPECT_TRUE(as()->propose(need("a TEXT"), held.live).plans[0].problem);
  const Clock noon = std::exchange(clock, [] { return *parse_instant("2026-03-02T03:00:00Z"); });
  EXPECT_EQ(outcome(need("a TEXT")), "applied");
  clock = noon;
  as()->rollback(held.waiting[0].plan.id);
  EXPECT_EQ(columns(), "id score");
}

TEST_F(Governance, AnApprovalToCloseKeysIsForThoseNumbersAndOneLoad) {
  plan::Request request = need("");
  request.close_keys = {150, 200};
  const std::string id = approved(request);
  EXPECT_EQ(code_of([&] { as()->apply(id); }), "migrate.nothing-to-apply");
  EXPECT_EQ(outcome(request), "applied");
  EXPECT_EQ(outcome(request), "waiting");
  as()->approve(id);
  request.close_keys = {200, 200};
  EXPECT_EQ(outcome(request), "waiting");
}

TEST_F(Governance, AFailedAssertionLeavesTheTableAloneAndHoldsAFeedsChange) {
  policy.queries = {
      {UserQuery::Kind::assertion, "filled", "t", "SELECT * FROM {table} WHERE a IS NULL;"}};
  EXPECT_EQ(outcome(feed("a TEXT")), "migrate.rehearsal-failed");
  EXPECT_EQ(columns() + "; " + tables(), "id score; t");
  EXPECT_EQ(outcome(feed("a TEXT")), "waiting");
  EXPECT_EQ(outcome(need("a TEXT = 'x'")), "applied");
}

TEST_F(Governance, AFeedsNewColumnGoesAheadWhenItsWideningFails) {
  run("ALTER TABLE {t} ADD n INT, ADD next INT GENERATED ALWAYS AS (n + 1) STORED");
  EXPECT_EQ(outcome(feed("n BIGINT; a TEXT")), "applied waiting migrate.rehearsal-failed");
  EXPECT_EQ(columns(), "a id n next score");
}

TEST_F(Governance, ARehearsalSamplesRowsButChecksTheConversionOfAll) {
  policy.rehearsal_rows = 20;
  run("ANALYZE {t}");
  const plan::Plan plan =
      as()->propose(need("score BIGINT"), warehouse().describe_table(name)).plans[0].plan;
  const Rehearsal clean = as()->rehearse(plan);
  EXPECT_TRUE(clean.passed());
  EXPECT_THAT(clean.checks, Contains(Field(&state::CheckResult::detail, "20 before, 20 after")));
  run("INSERT INTO {t} VALUES (201, 'n/a')");
  EXPECT_FALSE(as()->rehearse(plan).passed());
  EXPECT_EQ(columns() + "; " + tables(), "id score; t");
  EXPECT_EQ(read("SELECT count(*) FROM pg_proc WHERE pronamespace = '{schema}'::regnamespace"),
            "0");
}

TEST_F(Governance, AQueryThatGetsSlowerOrBreaksFailsTheRehearsal) {
  bool changed = false;
  Instant now;
  clock = [&] { return now += changed ? 900ms : 10ms; };
  policy.queries = {{UserQuery::Kind::timed, "top", "*", "SELECT upper(score) FROM {table}"}};
  Process process = as();
  process->observe([&](std::string_view) { changed = true; });
  EXPECT_THAT(problems(process->reconcile(need("a TEXT"))),
              HasSubstr("10 ms before, 900 ms after"));
  approved(need("score BIGINT"));
  EXPECT_THAT(problems(as()->reconcile(need("score BIGINT"))), HasSubstr("fails after the change"));
}

TEST_F(Governance, ACanaryThatFailsOnTheFirstSliceStopsTheRest) {
  policy.queries = {
      {UserQuery::Kind::canary, "none", "*", "SELECT 1 FROM {table} WHERE score__new > 0"}};
  const std::string id = approved(need("score BIGINT"));
  EXPECT_EQ(outcome(need("score BIGINT")), "migrate.canary-failed");
  EXPECT_EQ(as().store.find(id).status, Status::rolled_back);
  EXPECT_EQ(columns() + "; " + tables(), "id score; t");
  const state::CheckResult slice = as().store.history().back().checks.back();
  EXPECT_THAT(slice.detail, testing::MatchesRegex("it returned 1?[0-9] rows"));
}

TEST_F(Governance, ACanaryThatFailsAfterwardsRollsTheChangeBack) {
  policy.queries = {
      {UserQuery::Kind::canary, "filled", "*", "SELECT 1 FROM {table} WHERE a IS NULL"}};
  EXPECT_EQ(outcome(need("a TEXT")), "migrate.canary-failed");
  EXPECT_EQ(columns(), "id score");
  EXPECT_EQ(outcome(need("a TEXT")), "waiting");
}

TEST_F(Governance, RowsThatVanishDuringARewriteRollItBack) {
  Process process = as();
  bool started = false;
  process->observe([&](std::string_view event) {
    started |= event.starts_with(filled("ALTER TABLE {t} "));
    if (started && event == "committed") run("DELETE FROM {t} WHERE id > 100");
  });
  EXPECT_THAT(problems(process->reconcile(need("id NUMERIC(30,2)"))),
              HasSubstr("200 rows before, 100 after"));
  EXPECT_EQ(read("SELECT pg_typeof(id) FROM {t} LIMIT 1"), "bigint");
}

TEST_F(Governance, ALaterRunRemovesTheCopyOfOneThatDied) {
  {
    Process process = as();
    process->observe([](std::string_view) { throw std::logic_error("killed"); });
    EXPECT_THROW(process->reconcile(need("a TEXT")), std::logic_error);
  }
  EXPECT_THAT(tables(), HasSubstr("_drumlin_rehearsal"));
  as()->recover();
  EXPECT_EQ(tables(), "t");
}

TEST_F(Governance, AnOldColumnIsNotDroppedFromUnderItsTriggerOrWithoutASuccessor) {
  const std::string id = approved(need("score BIGINT"));
  EXPECT_EQ(outcome(need("score BIGINT")), "applied");
  EXPECT_THAT(as()->kept_columns(name), ElementsAre("score__old"));
  EXPECT_THROW(run("ALTER TABLE {t} DROP COLUMN score__old"), Error);
  run("ALTER TABLE {t} DROP COLUMN score CASCADE");
  EXPECT_EQ(as()->retire(id).plans.at(0).plan.changes.at(0).code, "plan.successor-missing");
}

}  // namespace
}  // namespace drumlin::migrate

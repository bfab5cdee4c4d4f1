// Runs tests/migrate/cases/*.txt on every engine. A case is "== its name", then lines of
// "word: text". "word[postgres duckdb]:" is only for those engines, and "word[not x]:" for the
// rest.
//
//   on       the engines that the case is for; all if absent
//   run      a statement. {t} is the table
//   need     the columns of a model (see Stage::need); "feed" gives those of a feed
//   key, rename, versions, env   more about the need
//   statement       a user's own: "effect column new-name | text". A new type is BIGINT
//   suspect         a feed's two columns that may be one, the old name first
//   plan            the decision and the changes expected. Its DDL is compared with ddl/ENGINE.sql
//   note            a part of one of the plan's notes or hazards
//   apply           approves if need be, and applies: "applied", or the code of the failure
//   retire, rollback   the same, for the last plan that was applied
//   see             "query => rows"; {aside} is where the last rollback put values
//   columns, tables    the names that there are
//   kill            from here on, the runner dies by SIGKILL after each statement, and is restarted
//   spare           from here on, it lives
//
// To write ddl/ENGINE.sql anew, delete it and run with DRUMLIN_RECORD=1.
#include <fstream>
#include <regex>

#include "base/file.h"
#include "killing.h"

namespace drumlin::migrate {
namespace {

struct Case {
  Engine engine;
  std::string name;
  std::vector<std::pair<std::string, std::string>> lines;
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.name; }  // NOLINT(*-naming)

bool is_for(std::string_view engines, Engine engine) {
  return engines.starts_with("not ") != engines.contains(Dialect::of(engine).name());
}

void read_cases(const std::string& text, Engine engine, std::vector<Case>& cases) {
  for (const std::string& block : split("\n" + text, "\n== ")) {
    const std::vector<std::string> lines = split(replace_all(block, "\n  ", " "), "\n");
    Case each{engine, lines[0]};
    bool wanted = true;
    for (const std::string& line : lines | std::views::drop(1)) {
      const std::string head = line.substr(0, line.find(':'));
      const std::string rest(trim(line.substr(std::min(head.size() + 1, line.size()))));
      const size_t bracket = head.find('[');
      if (head == "on") {
        wanted = is_for(rest, engine);
      } else if (bracket == std::string::npos || is_for(head.substr(bracket + 1), engine)) {
        each.lines.emplace_back(head.substr(0, bracket), rest);
      }
    }
    if (wanted) cases.push_back(each);
  }
}

std::vector<Case> all_cases() {
  using enum Engine;
  std::vector<Case> cases;
  if (is_doomed_runner()) return cases;
  for (const Engine engine : {duckdb, postgres, clickhouse, snowflake}) {
    for (const char* file : {"fit", "blocked", "phased", "keys", "statements", "again"}) {
      read_cases(read_file(fmt::format("tests/migrate/cases/{}.txt", file)), engine, cases);
    }
  }
  return cases;
}

class Cases : public testing::TestWithParam<Case>, public Stage {
 public:
  Cases() : Stage(GetParam().engine) {}

  void perform(const std::string& word, const std::string& text) {
    const auto own_names = [&] {
      std::vector<std::string> names = split(text, " ");
      for (std::string& each : names) each = dialect().own_name(each);
      return names;
    };
    const std::map<std::string, std::function<void()>> words{
        {"run", [&] { run(text); }},
        {"need", [&] { request_ = need(text); }},
        {"feed", [&] { request_ = feed(text); }},
        {"key", [&] { request_.need.key = own_names(); }},
        {"rename", [&] { request_.need.renames = {{own_names()[0], own_names()[1]}}; }},
        {"versions", [&] { request_.need.keeps_versions = true; }},
        {"env", [&] { policy = {.environment = text, .production = true}; }},
        {"statement", [&] { statement(text); }},
        {"plan", [&] { check_plan(text); }},
        {"note", [&] { EXPECT_THAT(notes_, testing::HasSubstr(text)); }},
        {"apply", [&] { apply(text); }},
        {"retire", [&] { retire(text); }},
        {"rollback", [&] { rollback(text); }},
        {"see", [&] { see(text); }},
        {"columns", [&] { EXPECT_EQ(untagged(columns()), text); }},
        {"tables", [&] { EXPECT_EQ(untagged(tables()), text); }},
        {"kill", [&] { killing_ = true; }},
        {"spare", [&] { killing_ = false; }},
        {"suspect", [&] { suspect(own_names()); }},
    };
    words.at(word)();
  }

  void check_ddl() const {
    if (ddl_.empty()) return;
    const std::string path = fmt::format("tests/migrate/ddl/{}.sql", dialect().name());
    const std::string heading = fmt::format("-- {}\n", GetParam().name);
    if (std::getenv("DRUMLIN_RECORD"))
      std::ofstream(path, std::ios::app) << heading << ddl_ << "\n";
    const std::string all = read_file(path);
    const size_t start = all.find(heading);
    ASSERT_NE(start, std::string::npos) << "no DDL is recorded";
    EXPECT_EQ(heading + ddl_, all.substr(start, all.find("\n\n", start) + 1 - start));
  }

 private:
  std::string untagged(const std::string& text) const {
    static const std::regex tag("(__(aside|backup|rebuild|original|masked))_[0-9a-f]{4}",
                                std::regex::icase);
    return std::regex_replace(replace_all(text, schema(), "s"), tag, "$1");
  }

  void statement(const std::string& text) {
    using enum plan::Effect::Kind;
    static const std::map<std::string, plan::Effect::Kind> kinds{
        {"create_table", create_table},  {"replace_table", replace_table},
        {"replace_view", replace_view},  {"add_column", add_column},
        {"drop_column", drop_column},    {"rename_column", rename_column},
        {"drop_table", drop_table},      {"truncate", truncate},
        {"retype_column", retype_column}};
    const std::vector<std::string> parts = split(text, "|");
    std::vector<std::string> words = split(parts[0], " ");
    words.resize(3);
    request_ = need("");
    request_.statement = {
        filled(parts[1]),
        {{kinds.at(words[0]), dialect().own_name(words[1]), dialect().own_name(words[2]),
          *dialect().types().storable(Type::integer(64))}}};
  }

  void suspect(const std::vector<std::string>& names) {
    request_ = feed("");
    request_.suspicion = {
        .kind = plan::Suspicion::Kind::rename, .column = names[0], .to = names[1]};
  }

  void check_plan(const std::string& expected) {
    const std::optional<Table> live = warehouse().describe_table(name);
    const Proposal proposal = as()->propose(request_, live);
    EXPECT_EQ(
        warehouse().describe_table(name).transform([](const Table& it) { return it.columns; }),
        live.transform([](const Table& it) { return it.columns; }));
    std::vector<std::string> plans;
    for (const state::StoredPlan& stored : proposal.plans) {
      const plan::Plan& plan = stored.plan;
      std::string text(to_string(plan.verdict.decision));
      for (const plan::Change& change : plan.changes) {
        text += fmt::format(", {} {}", to_string(change.change_class),
                            change.code.empty() ? change.kind : change.code);
        if (!change.column.empty()) text += " " + lower(change.column);
      }
      plans.push_back(plan.changes.empty() ? "nothing" : text);
      for (const std::string& sql : plan::ddl(plan)) ddl_ += untagged(sql) + ";\n";
      notes_ += lower(fmt::format("{}", plan.notes));
      for (const plan::Step& step : plan.steps) notes_ += lower(fmt::format("{}", step.hazards));
    }
    EXPECT_EQ(plans.empty() ? "nothing" : fmt::to_string(fmt::join(plans, "; ")), expected);
  }

  std::string summary_of_a_run() {
    const Outcome outcome = as()->reconcile(request_);
    problems_ = problems(outcome);
    return summary(outcome);
  }

  void apply(const std::string& expected) {
    const Proposal proposal = as()->propose(request_, warehouse().describe_table(name));
    const plan::Plan& plan = proposal.plans.at(0).plan;
    if (plan.verdict.decision == plan::Decision::review) as()->approve(plan.id);
    const std::string outcome = killing_ ? run_until_done(*this, request_) : summary_of_a_run();
    ASSERT_EQ(outcome, expected.empty() ? "applied" : expected) << problems_;
    EXPECT_THAT(tables(), testing::Not(testing::HasSubstr("_drumlin_")));
    if (!outcome.starts_with("applied")) return;
    applied_.push_back(plan.id);
    if (request_.statement || request_.suspicion || outcome != "applied") return;
    EXPECT_EQ(summary(as()->reconcile(request_)), "") << "a gap is left";
    EXPECT_THAT(as().store.open_plans(), testing::IsEmpty());
  }

  void retire(const std::string& expected) {
    request_ = as()->retire(applied_.back()).plans.at(0).plan.request;
    apply(expected);
  }

  void rollback(const std::string& expected) {
    const auto undo = [&] { as()->rollback(applied_.back()); };
    if (!expected.empty()) {
      EXPECT_EQ(error_of(undo).code(), expected);
      return;
    }
    if (killing_) {
      ASSERT_EQ(run_until_done(*this, request_, applied_.back()), "");
    } else {
      undo();
    }
    EXPECT_THAT(tables(), testing::Not(testing::HasSubstr("_drumlin_")));
    const state::Entry entry = as().store.history().back();
    EXPECT_EQ(entry.event, "rolled_back");
    aside_ = entry.set_aside.empty() ? "" : split(entry.set_aside.front(), " ").back();
    applied_.pop_back();
  }

  void see(const std::string& text) const {
    std::vector<std::string> parts = split(replace_all(text, "{aside}", aside_), "=>");
    parts.resize(2);
    // Engines differ in whether they print the zeros that end a fraction.
    static const std::regex zeros(R"(\.0+\b|(\.\d*[1-9])0+\b)");
    EXPECT_EQ(std::regex_replace(read(parts[0]), zeros, "$1"), parts[1]);
  }

  plan::Request request_;
  std::vector<std::string> applied_;
  std::string aside_;
  std::string ddl_;
  std::string notes_;
  std::string problems_;
  bool killing_ = false;
};

TEST_P(Cases, Holds) {
  for (const auto& [word, text] : GetParam().lines) {
    SCOPED_TRACE(fmt::format("{}: {}", word, text));
    perform(word, text);
    if (HasFatalFailure()) return;
  }
  check_ddl();
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Cases);
INSTANTIATE_TEST_SUITE_P(On, Cases, testing::ValuesIn(all_cases()), [](const auto& info) {
  std::string name = fmt::format("{}_{}", info.param.name, Dialect::of(info.param.engine).name());
  std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  return name;
});

}  // namespace
}  // namespace drumlin::migrate

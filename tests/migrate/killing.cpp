#include "killing.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/digest.h"
#include "base/file.h"
#include "state/documents.h"

namespace drumlin::migrate {
namespace {

namespace fs = std::filesystem;

// Names the folder through which the two processes speak.
constexpr const char* folder_variable = "DRUMLIN_TEST_RUNNER_FOLDER";
constexpr int most_deaths = 200;

// A rehearsal starts over each time, and so does a transaction: each is killed only once within.
std::string point_of(std::string_view event, std::string_view statement, state::Store& store) {
  const std::vector<state::StoredPlan> unfinished = store.unfinished_plans();
  if (unfinished.empty()) return "rehearsal";
  const state::StoredPlan& stored = unfinished.front();
  const size_t step = stored.step - (stored.status == state::Status::undoing ? 1 : 0);
  const bool by_statement = event == "done" && !stored.plan.steps.at(step).atomic;
  return fmt::format("{} {} {} {} {}", event, to_string(stored.status), stored.step, stored.bucket,
                     by_statement ? statement : "");
}

// Not a test, but the work of the process that run_until_done() starts.
TEST(DoomedRunner, DISABLED_Works) {
  const fs::path folder = test_setting(folder_variable);
  const auto job = state::decode<std::vector<std::string>>(read_file(folder / "job"));
  const std::unique_ptr<Warehouse> warehouse = open_warehouse(job.at(0));
  const plan::Policy policy{.environment = job.at(1), .production = job.at(1) != "dev"};
  state::Store store((folder / "state.db").string(), policy.environment);
  Reconciler reconciler(warehouse->dialect(), store, policy, "ada",
                        [&]() -> Warehouse& { return *warehouse; });
  const std::string reached = read_file(folder / "reached");
  std::string statement;
  reconciler.observe([&](std::string_view event) {
    if (event != "done" && event != "committed" && event != "journalled") {
      statement = event;
      return;
    }
    const std::string point = digest(point_of(event, statement, store));
    if (reached.contains(point)) return;
    write_file(folder / "reached", reached + point + "\n");
    raise(SIGKILL);
  });
  if (!job.at(3).empty()) {
    reconciler.rollback(job.at(3));
    return write_file(folder / "outcome", "");
  }
  const Outcome outcome = reconciler.reconcile(state::decode<plan::Request>(job.at(2)));
  write_file(folder / "outcome", summary(outcome) + problems(outcome));
}

int run_once(const fs::path& folder) {
  std::array<std::string, 4> words{"/proc/self/exe", "--gtest_filter=DoomedRunner.*",
                                   "--gtest_also_run_disabled_tests", "--gtest_brief=1"};
  const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(),
                                       words[3].data(), nullptr};
  setenv(folder_variable, folder.c_str(), 1);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::string log = (folder / "log").string();
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  unsetenv(folder_variable);
  return status;
}

}  // namespace

bool is_doomed_runner() { return std::getenv(folder_variable) != nullptr; }

std::string run_until_done(const Stage& stage, const plan::Request& request,
                           const std::string& rollback_id) {
  const fs::path& folder = stage.folder();
  write_file(folder / "job", state::encode(std::vector{stage.url(), stage.policy.environment,
                                                       state::encode(request), rollback_id}));
  write_file(folder / "reached", "");
  for (int deaths = 0; deaths < most_deaths; ++deaths) {
    const int status = run_once(folder);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) continue;
    EXPECT_GT(deaths, 1);
    return status == 0 ? read_file(folder / "outcome") : read_file(folder / "log");
  }
  return "it never ends";
}

}  // namespace drumlin::migrate

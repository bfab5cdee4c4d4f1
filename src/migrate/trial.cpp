#include "migrate/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace drumlin::migrate {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds least_slowdown{100};

// The rows, a checksum of the columns that the changes leave alone, and the values in the others.
Row measure(Warehouse& warehouse, const Table& copy, std::span<const plan::Change> changes,
            bool after) {
  const Dialect& dialect = warehouse.dialect();
  std::set<std::string> touched;
  std::string values = "0";
  for (const plan::Change& change : changes) {
    touched.insert(change.column);
    if (change.kind == "rename_column" && dialect.find_column(copy, change.to)) {
      touched.insert(change.to);
      continue;  // A join of two columns verifies its own work.
    }
    if (!change.kind.starts_with("widen") && !change.kind.starts_with("convert") &&
        !change.kind.starts_with("rename")) {
      continue;
    }
    std::string name = change.column;
    for (const plan::Change& other : changes) {
      if (after && other.kind == "rename_column" && other.from == change.column) name = other.to;
    }
    values += fmt::format(" + count({})", dialect.quote(name));
  }
  std::vector<std::string> untouched;
  for (const Column& column : copy.columns) {
    // An engine may be unable to hash a type that Drumlin does not know, such as GEOGRAPHY.
    if (!touched.contains(column.name) && column.generation != Generation::computed &&
        column.type.kind != TypeKind::other) {
      untouched.push_back(column.name);
    }
  }
  const std::string list = untouched.empty() ? "1" : dialect.quote_list(untouched);
  return warehouse
      .query(fmt::format("SELECT count(*), sum({} % 1000000007), {} FROM {}",
                         dialect.ddl().hash(list), values, dialect.ddl().rows_of(copy)))
      .at(0);
}

// None if the query does not run on the copy as it is.
std::optional<milliseconds> time(const Bench& bench, const plan::UserQuery& query,
                                 const TableName& copy) {
  std::optional<milliseconds> best;
  try {
    for (int tries = 0; tries < 2; ++tries) {
      const auto start = bench.store.now();
      bench.warehouse.query(counting(query, copy, bench.warehouse.dialect()));
      const auto took = std::chrono::duration_cast<milliseconds>(bench.store.now() - start);
      best = std::min(took, best.value_or(took));
    }
  } catch (const Error& error) {
    if (is_passing(error)) throw;
  }
  return best;
}

state::CheckResult compare_times(const Bench& bench, const plan::UserQuery& query,
                                 const TableName& copy, std::optional<milliseconds> before) {
  const std::string name = fmt::format("query {} is not much slower", query.name);
  const std::optional<milliseconds> after = time(bench, query, copy);
  if (!after) return {name, false, "it fails after the change"};
  const milliseconds was = before.value_or(*after);
  const bool slower = *after - was >= least_slowdown && *after > was * bench.policy.max_slowdown;
  return {name, !slower, fmt::format("{} ms before, {} ms after", was.count(), after->count())};
}

}  // namespace

void run_steps(const Bench& bench, const TableName& copy, std::span<const plan::Step> steps) {
  Runner runner(bench, copy);
  runner.with_canary = false;
  for (const plan::Step& step : steps) {
    int bucket = 0;
    runner.run(step, false, bucket, [] {});
  }
}

Table try_steps(const Bench& bench, const TableName& table, const Table& copy,
                std::span<const plan::Step> steps, std::span<const plan::Change> changes,
                std::vector<state::CheckResult>& checks) {
  const Row before = measure(bench.warehouse, copy, changes, false);
  std::vector<std::pair<const plan::UserQuery*, std::optional<milliseconds>>> timed;
  for (const plan::UserQuery& query : bench.policy.queries) {
    if (query.kind == plan::UserQuery::Kind::timed && plan::matches(query.table, table)) {
      timed.emplace_back(&query, time(bench, query, copy.name));
    }
  }

  run_steps(bench, copy.name, steps);

  Table changed = bench.warehouse.describe_table(copy.name).value();
  Table both = copy;
  both.storage = changed.storage;
  const Row after = measure(bench.warehouse, both, changes, true);
  const auto compare = [&](std::string name, size_t at) {
    checks.push_back({std::move(name), before[at] == after[at],
                      fmt::format("{} before, {} after", before[at].value_or("none"),
                                  after[at].value_or("none"))});
  };
  compare("the copy keeps its rows", 0);
  compare("the copy's other columns keep their checksum", 1);
  compare("the copy's changed columns keep their number of values", 2);
  checks.append_range(run_user_queries(bench, plan::UserQuery::Kind::assertion, table, copy.name));
  for (const auto& [query, was] : timed) {
    checks.push_back(compare_times(bench, *query, copy.name, was));
  }
  return changed;
}

}  // namespace drumlin::migrate

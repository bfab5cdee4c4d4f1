#include "migrate/rehearsal.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/text.h"
#include "plan/diff.h"
#include "sql/syntax/parser.h"

namespace drumlin::migrate {
namespace {

using std::chrono::milliseconds;

/// A clone costs nothing to make, but its checksums and rewrites do: a larger table is sampled.
constexpr int64_t clone_rows_per_sample_row = 10;
constexpr milliseconds least_slowdown{100};

// A user's statement can run on a copy if it is an ALTER TABLE that changes only columns.
bool suits_a_copy(const plan::Statement& statement, const Table& live) {
  using enum plan::Effect::Kind;
  return live.kind == TableKind::table && live.storage.cluster.empty() &&
         !statement.effects.empty() && !upper(statement.text).contains("ON CLUSTER") &&
         std::ranges::all_of(statement.effects, [](const plan::Effect& effect) {
           return effect.kind == add_column || effect.kind == drop_column ||
                  effect.kind == rename_column || effect.kind == retype_column;
         });
}

// None if it is not such a statement. It must never run with the real table's name.
std::optional<plan::Statement> aimed_at(const TableName& copy, plan::Statement statement,
                                        const Dialect& dialect) {
  const sql::Script script = sql::Script::parse(dialect, "", statement.text);
  if (script.statements().size() != 1) return std::nullopt;
  const auto* alter = script.statements().front().as<sql::ast::AlterTable>();
  if (alter == nullptr) return std::nullopt;
  const uint32_t begin = alter->name.front().span.begin;
  statement.text = script.source().text();
  statement.text.replace(begin, alter->name.back().span.end - begin, dialect.quote(copy));
  return statement;
}

class Rehearser {
 public:
  Rehearser(const Bench& bench, const plan::Plan& plan, const Table& live)
      : bench_(bench),
        warehouse_(bench.warehouse),
        dialect_(warehouse_.dialect()),
        ddl_(dialect_.ddl()),
        plan_(plan),
        live_(live),
        copy_(sibling(live.name,
                      dialect_.own_name("_drumlin_rehearsal_" +
                                        digest(bench.store.id() + live.name.name).substr(0, 8)))),
        leftovers_{ddl_.drop_table(copy_)} {}

  Rehearsal run() {
    if (const auto& statement = plan_.request.statement) {
      if (suits_a_copy(*statement, live_)) statement_ = aimed_at(copy_, *statement, dialect_);
      if (!statement_) return {};
    }
    std::vector<std::string> earlier = bench_.store.leftovers()[live_.name];
    for (const std::string& sql : earlier) warehouse_.execute(sql);
    bench_.store.set_leftovers(live_.name, leftovers_);
    try {
      make_copy();
      change_and_compare();
    } catch (const Error& error) {
      if (is_passing(error)) {
        for (const std::string& sql : leftovers_) warehouse_.clean_up(sql);
        throw;
      }
      const std::string detail = replace_all(error.what(), copy_.name, live_.name.name);
      result_.checks.push_back({"the steps run on the copy", false, detail});
    }
    for (const std::string& sql : leftovers_) warehouse_.execute(sql);
    bench_.store.set_leftovers(live_.name, {});
    return result_;
  }

 private:
  void make_copy() {
    const int64_t most = bench_.policy.rehearsal_rows;
    const int64_t rows = live_.rows.value_or(0);
    const std::string clone = ddl_.clone(live_, copy_);
    if (!clone.empty() && rows <= most * clone_rows_per_sample_row) {
      warehouse_.execute(clone);
      return;
    }
    std::vector<std::string> key = plan_.request.need.key;
    std::erase_if(key, [&](const std::string& name) { return !dialect_.find_column(live_, name); });
    if (key.empty()) key = {live_.columns.at(0).name};
    std::string filter = fmt::format("LIMIT {}", most);
    if (rows > most) {
      filter = fmt::format("WHERE {} <= {} {}", plan::bucket_of(key, dialect_), most * 200 / rows,
                           filter);
    }
    for (const std::string& sql : ddl_.copy_sample(live_, copy_, filter)) warehouse_.execute(sql);
  }

  plan::Layout lay_out(const std::optional<Table>& copy) {
    Need need = plan_.request.need;
    need.table = copy_;
    const auto attached = [&](const std::string& column) {
      return attachments_of(warehouse_, *copy, column);
    };
    plan::Site site{dialect_, need, copy, attached, "r"};
    site.back_up = false;
    std::vector<plan::Gap> gaps = plan::gaps_left(plan_, copy, dialect_);
    if (statement_) gaps.assign(1, {*statement_});
    plan::Layout layout = plan::lay_out(gaps, site);
    for (const TableName& table : layout.copies) {
      if (!std::ranges::contains(layout.steps, table, &plan::Step::aside)) {
        leftovers_.push_back(ddl_.drop_table(table));
      }
    }
    for (const plan::KeptColumn& kept : layout.kept) {
      leftovers_.append_range(ddl_.drop_trigger(copy_, kept.name));
      const TableName view = plan::compatibility_view(copy_, kept.name, dialect_);
      leftovers_.insert(leftovers_.begin(), "DROP VIEW IF EXISTS " + dialect_.quote(view));
    }
    if (leftovers_.size() > 1) bench_.store.set_leftovers(live_.name, leftovers_);
    return layout;
  }

  // The rows, a checksum of the columns that the plan leaves alone, and the values in the others.
  Row measure(const Table& table, bool after) const {
    std::set<std::string> touched;
    std::string values = "0";
    for (const plan::Change& change : plan_.changes) {
      touched.insert(change.column);
      // A join of two columns verifies its own work.
      if (plan_.request.suspicion) {
        touched.insert(change.to);
        continue;
      }
      if (!change.kind.starts_with("widen") && !change.kind.starts_with("convert") &&
          !change.kind.starts_with("rename")) {
        continue;
      }
      std::string name = change.column;
      for (const plan::Change& other : plan_.changes) {
        if (after && other.kind == "rename_column" && other.from == change.column) name = other.to;
      }
      values += fmt::format(" + count({})", dialect_.quote(name));
    }
    std::vector<std::string> untouched;
    for (const Column& column : live_.columns) {
      // An engine may be unable to hash a type that Drumlin does not know, such as GEOGRAPHY.
      if (!touched.contains(column.name) && column.generation != Generation::computed &&
          column.type.kind != TypeKind::other) {
        untouched.push_back(column.name);
      }
    }
    const std::string list = untouched.empty() ? "1" : dialect_.quote_list(untouched);
    return warehouse_
        .query(fmt::format("SELECT count(*), sum({} % 1000000007), {} FROM {}", ddl_.hash(list),
                           values, ddl_.rows_of(table)))
        .at(0);
  }

  // None if the query does not run on the copy as it is.
  std::optional<milliseconds> time(const plan::UserQuery& query) const {
    std::optional<milliseconds> best;
    try {
      for (int tries = 0; tries < 2; ++tries) {
        const auto start = bench_.store.now();
        warehouse_.query(counting(query, copy_, dialect_));
        const auto took = std::chrono::duration_cast<milliseconds>(bench_.store.now() - start);
        best = std::min(took, best.value_or(took));
      }
    } catch (const Error& error) {
      if (is_passing(error)) throw;
    }
    return best;
  }

  void compare_times(const plan::UserQuery& query, std::optional<milliseconds> before) {
    const std::string name = fmt::format("query {} is not much slower", query.name);
    const std::optional<milliseconds> after = time(query);
    if (!after) return result_.checks.push_back({name, false, "it fails after the change"});
    const milliseconds was = before.value_or(*after);
    const bool slower = *after - was >= least_slowdown && *after > was * bench_.policy.max_slowdown;
    result_.checks.push_back(
        {name, !slower, fmt::format("{} ms before, {} ms after", was.count(), after->count())});
  }

  void change_and_compare() {
    const std::optional<Table> copy = warehouse_.describe_table(copy_);
    const plan::Layout layout = lay_out(copy);
    const Row before = measure(copy.value(), false);
    std::vector<std::pair<const plan::UserQuery*, std::optional<milliseconds>>> timed;
    for (const plan::UserQuery& query : bench_.policy.queries) {
      if (query.kind == plan::UserQuery::Kind::timed && plan::matches(query.table, live_.name)) {
        timed.emplace_back(&query, time(query));
      }
    }

    Runner runner(bench_, copy_);
    runner.with_canary = false;
    for (const plan::Step& step : layout.steps) {
      int bucket = 0;
      runner.run(step, false, bucket, [] {});
    }

    const std::optional<Table> changed = warehouse_.describe_table(copy_);
    const Row after = measure(changed.value(), true);
    const auto compare = [&](std::string name, size_t at) {
      result_.checks.push_back({std::move(name), before[at] == after[at],
                                fmt::format("{} before, {} after", before[at].value_or("none"),
                                            after[at].value_or("none"))});
    };
    compare("the copy keeps its rows", 0);
    compare("the copy's other columns keep their checksum", 1);
    compare("the copy's changed columns keep their number of values", 2);
    if (!statement_ && !plan_.request.suspicion) {
      const size_t left = plan::gaps_left(plan_, changed, dialect_).size();
      result_.checks.push_back(
          {"no gap remains in the copy", left == 0, fmt::format("found {}", left)});
    }
    result_.checks.append_range(
        run_user_queries(bench_, plan::UserQuery::Kind::assertion, live_.name, copy_));
    for (const auto& [query, was] : timed) compare_times(*query, was);
  }

  const Bench& bench_;
  Warehouse& warehouse_;
  const Dialect& dialect_;
  const Ddl& ddl_;
  const plan::Plan& plan_;
  const Table& live_;
  TableName copy_;
  /// The user's own statement, naming the copy.
  std::optional<plan::Statement> statement_;
  std::vector<std::string> leftovers_;
  Rehearsal result_;
};

}  // namespace

bool Rehearsal::passed() const { return std::ranges::all_of(checks, &state::CheckResult::passed); }

Rehearsal rehearse_on_copy(const Bench& bench, const plan::Plan& plan,
                           const std::optional<Table>& live) {
  if (!live || plan.steps.empty()) return {};
  // These read every row, where the copy may have only some.
  Runner runner(bench, plan.table);
  try {
    for (const plan::Step& step : plan.steps) {
      for (const plan::Action& action : step.actions) {
        if (action.code == "migrate.values-do-not-convert" ||
            action.code == "migrate.mutations-pending" || action.code == "migrate.column-taken" ||
            action.code == "migrate.old-column-in-use") {
          runner.check(action);
        }
      }
    }
  } catch (const Error& error) {
    if (is_passing(error)) throw;
    if (runner.checks.empty() || runner.checks.back().passed) {
      runner.checks.push_back({"the checks run", false, error.what()});
    }
    return {runner.checks, error.diagnostic()};
  }
  return Rehearser(bench, plan, *live).run();
}

void remove_leftovers(const Bench& bench) {
  for (const auto& [table, statements] : bench.store.leftovers()) {
    const auto lease = bench.store.try_lease(table);
    if (!lease) continue;
    for (const std::string& sql : statements) bench.warehouse.clean_up(sql);
    bench.store.set_leftovers(table, {});
  }
}

}  // namespace drumlin::migrate

#include "state/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "base/digest.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "state/documents.h"
#include "state/environment.h"
#include "state/format.h"

namespace drumlin::state {
namespace {

using namespace std::string_view_literals;

// Only ever append to this list. Its length is the format of the whole state, so it also grows when
// another part or a document does: an older release then refuses the state before it does any work.
constexpr std::array core_format{
    "CREATE TABLE drumlin_environments (environment TEXT PRIMARY KEY, id TEXT NOT NULL)"sv,
    R"(CREATE TABLE drumlin_plans (
  environment TEXT NOT NULL, id TEXT NOT NULL, table_name TEXT NOT NULL, turn BIGINT NOT NULL,
  status TEXT NOT NULL, ending TEXT NOT NULL, keeps_columns INTEGER NOT NULL,
  proposed_by TEXT NOT NULL, proposed_at TEXT NOT NULL, decided_by TEXT NOT NULL,
  step INTEGER NOT NULL, bucket INTEGER NOT NULL, problem TEXT, document TEXT NOT NULL,
  PRIMARY KEY (environment, id)))"sv,
    "CREATE INDEX drumlin_plans_by_table ON drumlin_plans (environment, table_name, turn)"sv,
    "CREATE INDEX drumlin_plans_by_turn ON drumlin_plans (turn)"sv,
    R"(CREATE TABLE drumlin_ledger (
  environment TEXT NOT NULL, number BIGINT NOT NULL, table_name TEXT NOT NULL,
  recorded_at TEXT NOT NULL, document TEXT NOT NULL,
  PRIMARY KEY (environment, number)))"sv,
    "CREATE INDEX drumlin_ledger_by_table ON drumlin_ledger (environment, table_name, number)"sv,
    R"(CREATE TABLE drumlin_leftovers (
  environment TEXT NOT NULL, table_name TEXT NOT NULL, statements TEXT NOT NULL,
  PRIMARY KEY (environment, table_name)))"sv,
    "SELECT 'format 8 changes only other parts'"sv,
};

constexpr std::array statuses{"pending"sv, "approved"sv, "rejected"sv, "superseded"sv, "running"sv,
                              "undoing"sv, "applied"sv,  "failed"sv,   "rolled_back"sv};
constexpr std::array endings{"none"sv, "applied"sv, "rejected"sv, "failed"sv, "rolled_back"sv};
constexpr std::string_view is_open =
    "status IN ('pending', 'approved', 'running', 'undoing', 'failed')";

template <class Enumeration>
Enumeration from_word(std::span<const std::string_view> words, const Value& word) {
  const auto found = std::ranges::find(words, word.value_or(""));
  if (found == words.end()) {
    throw Error("state.damaged", fmt::format("a plan has the unknown status '{}'", *word),
                "restore the state from a backup");
  }
  return static_cast<Enumeration>(found - words.begin());
}

Instant instant(const Value& text) { return parse_instant(*text).value_or(Instant{}); }

}  // namespace

size_t current_format() { return core_format.size(); }

std::string_view to_string(Status status) { return statuses.at(static_cast<size_t>(status)); }

Lease::Lease(Lease&& other) noexcept
    : store_(std::exchange(other.store_, nullptr)), name_(std::move(other.name_)) {}

Lease::~Lease() {
  if (!store_) return;
  const auto held = store_->leases_.find(name_);
  if (--held->second > 0) return;
  store_->leases_.erase(held);
  try {
    store_->connection_->unlock(name_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost connection has lost its locks
  }
}

Store::Store(std::string_view url, std::string environment, Clock clock)
    : connection_(connect(url)), environment_(std::move(environment)), clock_(std::move(clock)) {
  upgrade("core", core_format);
  const auto stored_id = [&] {
    return connection_->run("SELECT id FROM drumlin_environments WHERE environment = $1",
                            {environment_});
  };
  if (stored_id().empty()) {
    connection_->run("INSERT INTO drumlin_environments VALUES ($1, $2) ON CONFLICT DO NOTHING",
                     {environment_, random_id()});
  }
  id_ = *stored_id().at(0).at(0);
}

void Store::upgrade(std::string_view part, std::span<const std::string_view> statements) {
  const auto version = [&]() -> size_t {
    const auto rows =
        connection_->run("SELECT version FROM drumlin_format WHERE part = $1", {std::string(part)});
    const size_t found = rows.empty() ? 0 : std::stoul(*rows[0][0]);
    if (found > statements.size()) throw newer_format(part, found, statements.size());
    return found;
  };
  // Most runs find nothing to do, and need not wait for another writer to learn that.
  if (connection_->has_table("drumlin_format") && version() == statements.size()) return;
  connection_->transact([&] {
    connection_->run(
        "CREATE TABLE IF NOT EXISTS drumlin_format (part TEXT PRIMARY KEY, version INTEGER NOT "
        "NULL)",
        {});
    for (const std::string_view sql : statements.subspan(version())) connection_->run(sql, {});
    connection_->run(
        "INSERT INTO drumlin_format VALUES ($1, $2) "
        "ON CONFLICT (part) DO UPDATE SET version = excluded.version",
        {std::string(part), std::to_string(statements.size())});
  });
}

// A plan takes a new turn when it is first stored, and whenever it ends.
void Store::save(const StoredPlan& stored) {
  const plan::Plan& plan = stored.plan;
  connection_->run(
      R"(INSERT INTO drumlin_plans VALUES ($1, $2, $3,
  (SELECT coalesce(max(turn), 0) + 1 FROM drumlin_plans), $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
ON CONFLICT (environment, id) DO UPDATE SET
  turn = CASE WHEN excluded.status = excluded.ending THEN excluded.turn ELSE drumlin_plans.turn END,
  status = $4, ending = $5, keeps_columns = $6, proposed_by = $7, proposed_at = $8, decided_by = $9,
  step = $10, bucket = $11, problem = $12, document = $13)",
      {environment_, plan.id, encode(plan.table), std::string(to_string(stored.status)),
       std::string(endings.at(static_cast<size_t>(stored.ending))), plan.kept.empty() ? "0" : "1",
       stored.proposed_by, format_instant(stored.proposed_at), stored.decided_by,
       std::to_string(stored.step), std::to_string(stored.bucket),
       stored.problem.transform(encode<Diagnostic>), encode(plan)});
}

void Store::journal(const StoredPlan& stored) {
  connection_->run(
      "UPDATE drumlin_plans SET step = $3, bucket = $4 WHERE environment = $1 AND id = $2",
      {environment_, stored.plan.id, std::to_string(stored.step), std::to_string(stored.bucket)});
}

std::vector<StoredPlan> Store::select_plans(std::string_view condition, Values parameters) {
  std::vector<StoredPlan> plans;
  for (const Values& row :
       run_in(*this,
              fmt::format("SELECT document, status, proposed_by, proposed_at, decided_by, ending, "
                          "step, bucket, problem FROM drumlin_plans WHERE environment = $1 AND {} "
                          "ORDER BY turn",
                          condition),
              std::move(parameters))) {
    plans.push_back({.plan = decode<plan::Plan>(*row[0]),
                     .status = from_word<Status>(statuses, row[1]),
                     .proposed_by = *row[2],
                     .proposed_at = instant(row[3]),
                     .decided_by = *row[4],
                     .ending = from_word<plan::Ending>(endings, row[5]),
                     .step = std::stoi(*row[6]),
                     .bucket = std::stoi(*row[7]),
                     .problem = row[8].transform(decode<Diagnostic>)});
  }
  return plans;
}

std::optional<StoredPlan> Store::with_id(std::string_view id) {
  std::vector<StoredPlan> found = select_plans("id = $2", {std::string(id)});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

StoredPlan Store::find(std::string_view id) {
  const std::string prefix = lower(trim(id));
  const bool could_be =
      !prefix.empty() && prefix.find_first_not_of("0123456789abcdef") == prefix.npos;
  std::vector<StoredPlan> found;
  // A prefix is looked for among all the ids, so try the whole one first.
  if (auto whole = could_be ? with_id(prefix) : std::nullopt) return std::move(*whole);
  if (could_be) found = select_plans("id LIKE $2", {prefix + "%"});
  if (found.empty()) {
    throw Error("state.unknown-plan",
                fmt::format("there is no plan '{}' in the environment {}", id, environment_),
                "`drumlin status` lists the plans that wait, and `drumlin history` the others");
  }
  if (found.size() > 1) {
    throw Error("state.ambiguous-plan",
                fmt::format("'{}' starts the ids of {}, such as {} and {}", id,
                            counted(std::ssize(found), "plan"), found[0].plan.id, found[1].plan.id),
                "give more of the id");
  }
  return std::move(found.front());
}

std::vector<StoredPlan> Store::open_plans() { return select_plans(is_open, {}); }

std::vector<StoredPlan> Store::approved_plans() { return select_plans("status = 'approved'", {}); }

std::vector<StoredPlan> Store::unfinished_plans() {
  return select_plans("status IN ('running', 'undoing')", {});
}

std::vector<StoredPlan> Store::current_plans(const TableName& table) {
  return select_plans(
      fmt::format("table_name = $2 AND ({} OR (status = 'applied' AND keeps_columns = 1))",
                  is_open),
      {encode(table)});
}

std::vector<StoredPlan> Store::ended_plans(const TableName& table) {
  return select_plans("table_name = $2 AND ending <> 'none'", {encode(table)});
}

void Store::record(const Entry& entry) {
  connection_->transact([&] {
    connection_->run(
        "INSERT INTO drumlin_ledger VALUES ($1, (SELECT coalesce(max(number), 0) + 1 "
        "FROM drumlin_ledger WHERE environment = $1), $2, $3, $4)",
        {environment_, encode(entry.table), format_instant(now()), encode(entry)});
  });
}

std::vector<Entry> Store::history(const std::optional<TableName>& table, int64_t limit) {
  Values parameters{environment_, std::to_string(limit)};
  if (table) parameters.emplace_back(encode(*table));
  std::vector<Entry> entries = entries_of(
      connection_->run(fmt::format("SELECT document, number, recorded_at FROM drumlin_ledger "
                                   "WHERE environment = $1 {} ORDER BY number DESC LIMIT $2",
                                   table ? "AND table_name = $3" : ""),
                       parameters));
  std::ranges::reverse(entries);
  return entries;
}

std::optional<Lease> Store::try_lease(const TableName& table) {
  // Without case, since some engines take names so. At worst two tables share a lease.
  std::string name = fmt::format("table {} {}", id_, lower(encode(table)));
  if (!leases_.contains(name) && !connection_->try_lock(name)) return std::nullopt;
  ++leases_[name];
  return Lease(*this, std::move(name));
}

Lease Store::lease(const TableName& table, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    if (auto lease = try_lease(table)) return std::move(*lease);
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Error({.code = "state.table-busy",
                   .message = fmt::format("another run is changing {}", to_string(table)),
                   .next_step = "try again when it has finished"},
                  Retry::may_help);
    }
    stop_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void Store::set_leftovers(const TableName& table, const std::vector<std::string>& statements) {
  if (statements.empty()) {
    connection_->run("DELETE FROM drumlin_leftovers WHERE environment = $1 AND table_name = $2",
                     {environment_, encode(table)});
  } else {
    connection_->run(
        "INSERT INTO drumlin_leftovers VALUES ($1, $2, $3) "
        "ON CONFLICT (environment, table_name) DO UPDATE SET statements = $3",
        {environment_, encode(table), encode(statements)});
  }
}

std::map<TableName, std::vector<std::string>> Store::leftovers() {
  std::map<TableName, std::vector<std::string>> all;
  for (const Values& row : connection_->run(
           "SELECT table_name, statements FROM drumlin_leftovers WHERE environment = $1",
           {environment_})) {
    all[decode<TableName>(*row[0])] = decode<std::vector<std::string>>(*row[1]);
  }
  return all;
}

}  // namespace drumlin::state

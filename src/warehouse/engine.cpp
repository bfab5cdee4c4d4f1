#include "warehouse/engine.h"

#include <fmt/format.h>

#include <charconv>
#include <random>
#include <ranges>
#include <thread>
#include <utility>

#include "base/interrupt.h"
#include "batch/batch.h"
#include "warehouse/sql_text.h"

namespace drumlin {
namespace {

using driver::Failure;
using driver::is_failure;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

void take_seconds(driver::Url& url, const std::string& option, milliseconds& duration) {
  const auto text = url.take(option);
  if (!text) return;
  double seconds = -1;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, seconds).ptr != end || !(seconds >= 0 && seconds < 1e9)) {
    throw driver::bad_url(fmt::format("{} is not a number of seconds", option));
  }
  duration = std::chrono::ceil<milliseconds>(std::chrono::duration<double>(seconds));
}

// Grows to about a second, and varies so that two writers who met do not meet again.
void pause_before(int attempt) {
  const int most = 20 << std::min(attempt, 6);
  std::random_device random;
  const auto end =
      steady_clock::now() + milliseconds(std::uniform_int_distribution(most / 2, most)(random));
  while (steady_clock::now() < end) {
    stop_if_interrupted();
    std::this_thread::sleep_until(std::min(end, steady_clock::now() + driver::poll_interval));
  }
}

}  // namespace

Patience Patience::take_from(driver::Url& url) {
  Patience patience;
  take_seconds(url, "timeout", patience.timeout);
  take_seconds(url, "lock_wait", patience.lock_wait);
  return patience;
}

EngineWarehouse::EngineWarehouse(Engine engine, const Patience& patience)
    : dialect_(Dialect::of(engine)), patience_(patience), limits_{.timeout = patience.timeout} {}

std::vector<std::optional<Table>> EngineWarehouse::describe(std::span<const TableName> tables) {
  const std::vector<TableName> names = qualify_all(tables);
  std::map<std::string, Selection> by_database;
  for (const TableName& name : names) {
    Selection& selection = by_database[name.database];
    selection.database = name.database;
    selection.schemas.insert(dialect_.name_key(name.schema));
    selection.tables.insert(dialect_.name_key(name.name));
  }
  std::map<std::string, Catalogue> found;
  for (const auto& [database, selection] : by_database) {
    attempt(Effect::reads, [&] {
      read_catalogue(selection,
                     found.insert_or_assign(database, Catalogue(dialect_)).first->second);
    });
  }
  std::vector<std::optional<Table>> described;
  for (const TableName& name : names) {
    const Table* table = found.at(name.database).find(name);
    described.push_back(table ? std::optional(*table) : std::nullopt);
  }
  return described;
}

std::vector<Table> EngineWarehouse::describe_schemas(std::span<const std::string> schemas) {
  Selection selection;
  for (const std::string& schema : schemas) {
    selection.schemas.insert(dialect_.name_key(qualify({.schema = schema}).schema));
  }
  std::vector<Table> tables;
  attempt(Effect::reads, [&] {
    Catalogue catalogue(dialect_);
    read_catalogue(selection, catalogue);
    tables = catalogue.tables() | std::ranges::to<std::vector>();
  });
  return tables;
}

std::vector<Column> EngineWarehouse::describe_query(std::string_view select) {
  std::vector<Column> columns;
  attempt(Effect::reads, [&] { columns = result_columns(single_statement(dialect_, select)); });
  return columns;
}

std::optional<int64_t> EngineWarehouse::execute(std::string_view statement) {
  std::optional<int64_t> changed;
  attempt(Effect::writes, [&] { changed = run(statement); });
  return changed;
}

std::vector<Row> EngineWarehouse::query(std::string_view select) {
  std::vector<Row> rows;
  attempt(Effect::reads, [&] { rows = fetch(select); });
  return rows;
}

void EngineWarehouse::insert(const TableName& table, const Batch& batch) {
  if (batch.rows() == 0) return;
  const TableName name = qualify(table);
  attempt(Effect::writes, [&] { load(name, batch); });
}

void EngineWarehouse::transact(const std::function<void()>& work) {
  if (in_transaction_ || !dialect_.traits().transactions) return work();
  bool committing = false;
  retry([&] { transact_once(work, committing); }, [&] { return !committing; });
}

void EngineWarehouse::clean_up(std::string_view statement) noexcept {
  const driver::Limits usual =
      std::exchange(limits_, {.timeout = driver::cancel_timeout, .interruptible = false});
  try {
    run(statement);
  } catch (...) {
    if (in_transaction_ && !doom_) doom_ = std::current_exception();
  }
  limits_ = usual;
}

void EngineWarehouse::attempt(Effect effect, const std::function<void()>& work) {
  if (!in_transaction_) return retry(work, [&] { return effect == Effect::reads; });
  // After a failure, engines differ: some would commit the rest, others roll back and say nothing.
  if (doom_) std::rethrow_exception(doom_);
  try {
    work();
  } catch (...) {
    doom_ = std::current_exception();
    throw;
  }
}

// `changed_nothing` says whether that is so even if the connection was lost midway.
void EngineWarehouse::retry(const std::function<void()>& work,
                            const std::function<bool()>& changed_nothing) {
  constexpr int most_connections = 3;
  const auto start = steady_clock::now();
  for (int attempts = 1, connections = 0;; ++attempts) {
    try {
      return work();
    } catch (const Error& error) {
      const auto spent = steady_clock::now() - start;
      if (is_failure(error, Failure::locked) || is_failure(error, Failure::conflict)) {
        if (spent >= patience_.lock_wait) throw;
      } else if (is_failure(error, Failure::unreachable)) {
        if (++connections == most_connections || spent >= driver::connect_timeout) throw;
      } else if (is_failure(error, Failure::connection_lost) && changed_nothing()) {
        if (++connections == most_connections) throw Error(error.diagnostic(), Retry::may_help);
      } else {
        throw;
      }
    }
    pause_before(attempts);
  }
}

void EngineWarehouse::transact_once(const std::function<void()>& work, bool& committing) {
  committing = false;
  doom_ = nullptr;
  const auto end = [&] {
    in_transaction_ = false;
    transaction_ended();
  };
  try {
    run("BEGIN");
    in_transaction_ = true;
    work();
    if (doom_) std::rethrow_exception(doom_);
    stop_if_interrupted();
    // Cancelling a commit would leave its outcome unknown.
    committing = true;
    limits_ = {.interruptible = false};
    run("COMMIT");
    limits_ = {.timeout = patience_.timeout};
  } catch (...) {
    limits_ = {.timeout = patience_.timeout};
    if (in_transaction_) clean_up("ROLLBACK");
    end();
    throw;
  }
  end();
}

}  // namespace drumlin

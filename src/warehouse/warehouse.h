// One connection to a warehouse: its catalogue, statements and bulk load.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/dialect.h"
#include "schema/table.h"

namespace drumlin {

class Batch;

/// A result's cell as the engine prints it. None is NULL. Whatever the server's settings, a boolean
/// is "true" or "false", and a point in time is in UTC and in a form that parse_instant reads.
using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;

/// Use one from one thread at a time. Every failure is an Error that holds no secret and says
/// whether a retry is safe. A statement is cancelled on an interrupt or after its time-out.
///
/// It connects on first use, and again after losing the connection. A statement that failed with no
/// effect is retried for a while. The session keeps the server's time zone and other settings that
/// give users' SQL its meaning, so Drumlin's own SQL must not depend on them.
class Warehouse {
 public:
  virtual ~Warehouse() = default;

  virtual const Dialect& dialect() const = 0;

  /// The name with its schema filled in, and without the database if that is the connection's own,
  /// unless the engine needs it there.
  virtual TableName qualify(const TableName& table) = 0;
  /// The same for many. The number of catalogue queries does not grow with the number of names.
  virtual std::vector<TableName> qualify_all(std::span<const TableName> tables) {
    std::vector<TableName> names;
    names.reserve(tables.size());
    for (const TableName& table : tables) names.push_back(qualify(table));
    return names;
  }

  /// One entry per name, empty where there is no such table or view. The number of catalogue
  /// queries does not grow with the number of names.
  virtual std::vector<std::optional<Table>> describe(std::span<const TableName> tables) = 0;

  /// Every table and view in these schemas, or in all but the system's if none is named.
  virtual std::vector<Table> describe_schemas(std::span<const std::string> schemas) = 0;

  /// The columns that a SELECT would give, without running it.
  virtual std::vector<Column> describe_query(std::string_view select) = 0;

  /// Runs one statement to its end, mutations included, and returns the rows that it changed if
  /// the engine says.
  virtual std::optional<int64_t> execute(std::string_view statement) = 0;

  /// Runs one read-only statement whose result is small enough to hold.
  virtual std::vector<Row> query(std::string_view select) = 0;

  /// Adds the batch's rows to the table by column name, on the engine's bulk path.
  virtual void insert(const TableName& table, const Batch& batch) = 0;

  /// Runs `work` in a transaction, rolled back if it throws. Where the dialect has no transactions,
  /// each statement stands as soon as it has run.
  ///
  /// `work` runs again if the transaction met a lock, a conflict or a lost connection. A failed
  /// statement fails the transaction even if `work` catches the error. A nested call joins it.
  virtual void transact(const std::function<void()>& work) = 0;

  /// Tries a statement that tidies up, even after an interrupt, and ignores its failure.
  virtual void clean_up(std::string_view statement) noexcept {
    try {
      execute(statement);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  }

  /// Another connection to the same warehouse, for another thread.
  virtual std::unique_ptr<Warehouse> connect_again() = 0;

  std::optional<Table> describe_table(const TableName& table) {
    return describe(std::span(&table, 1)).front();
  }
};

/// The dialect that a URL's scheme names, without connecting. Throws warehouse.bad-url.
const Dialect& dialect_of(std::string_view url);

/// The URL without its password, token or key, fit for logs and state.
std::string without_secrets(std::string_view url);

std::unique_ptr<Warehouse> open_warehouse(std::string_view url);

}  // namespace drumlin

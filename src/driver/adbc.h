// A driver that is loaded at run time through ADBC: DuckDB's or Snowflake's.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/statement.h"

struct AdbcConnection;
struct AdbcDatabase;
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace drumlin::driver {

using AdbcOptions = std::vector<std::pair<std::string, std::string>>;

struct AdbcEngine {
  /// Names the engine in errors.
  std::string label;
  /// A path, a library on the search path, or the name of an installed driver manifest.
  std::string library;
  std::string entry_point;
  /// What to do when the library cannot be loaded.
  std::string how_to_install;
  /// Sorts the engine's errors, by their text.
  Failure (*classify)(std::string_view message);
};

AdbcEngine duckdb_engine(Failure (*classify)(std::string_view message));

/// A loaded driver with its options. For DuckDB it is the open file. Safe to share between threads.
class AdbcSource {
 public:
  /// Throws warehouse.driver-missing if the library cannot be loaded.
  AdbcSource(AdbcEngine engine, const AdbcOptions& options);

 private:
  friend class Adbc;

  AdbcEngine engine_;
  std::unique_ptr<AdbcDatabase, void (*)(AdbcDatabase*)> database_;
};

/// One connection, for one thread at a time. It never reconnects or retries.
class Adbc {
 public:
  struct Target {
    /// Stored names. An empty catalog or schema is the connection's own.
    std::string catalog;
    std::string schema;
    std::string table;
    /// Create the table, replacing any of that name, in place of appending to it.
    bool replace = false;
    /// With `replace`, or to append to such a table. It takes no catalog or schema.
    bool temporary = false;
  };

  struct Answer : Result {
    std::vector<std::string> names;
  };

  /// A query's rows, a batch at a time. The connection does nothing else while it lasts.
  class Cursor {
   public:
    Cursor(Adbc& connection, std::string_view statement);
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor();

    const ArrowSchema& schema() const;
    /// Valid until the next call. Null at the end.
    const ArrowArray* next();

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

  explicit Adbc(std::shared_ptr<AdbcSource> source);

  void set_limits(const Limits& limits) { limits_ = limits; }

  /// Runs a statement for its effect, and returns the rows that it changed if the driver says.
  std::optional<int64_t> execute(std::string_view statement);
  /// Runs a statement whose columns are all scalars.
  Answer query(std::string_view statement);
  /// Bulk-loads a stream, and releases it. When appending, DuckDB matches columns by position, and
  /// may report success for rows that a constraint refused.
  void ingest(const Target& target, ArrowArrayStream* stream);

 private:
  class Statement;

  std::shared_ptr<AdbcSource> source_;
  std::unique_ptr<AdbcConnection, void (*)(AdbcConnection*)> connection_;
  Limits limits_;
};

}  // namespace drumlin::driver

#include "driver/adbc.h"

#include <arrow-adbc/adbc_driver_manager.h>
#include <fmt/format.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <span>
#include <thread>

#include "driver/arrow_text.h"

namespace drumlin::driver {
namespace {

// Releases one of the C interface's structures at the end of a scope.
template <class Structure>
struct Owned {
  Structure value{};

  Owned() = default;
  explicit Owned(Structure& taken) : value(taken) { taken.release = nullptr; }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (value.release) value.release(&value);
  }
};

Error engine_failure(const AdbcEngine& engine, const char* message) {
  const std::string_view text = message ? message : "the driver gave no reason";
  return failure(engine.classify(text), engine.label, text);
}

// Calls an ADBC function, whose last argument is always the error.
template <class Function, class... Arguments>
void call(const AdbcEngine& engine, Function function, Arguments... arguments) {
  Owned<AdbcError> error;
  if (function(arguments..., &error.value) != ADBC_STATUS_OK) {
    throw engine_failure(engine, error.value.message);
  }
}

template <auto Function, class Handle>
void release(Handle* handle) {
  Owned<AdbcError> ignored;
  if (handle->private_data) Function(handle, &ignored.value);
  delete handle;
}

// A driver stays loaded: unloading would cost each reopening, and Go's runtime cannot be unloaded.
void keep_loaded(const AdbcEngine& engine) {
  static std::mutex mutex;
  static std::map<std::string, AdbcDriver> drivers;
  const std::scoped_lock lock(mutex);
  if (drivers.contains(engine.library)) return;
  AdbcDriver driver{};
  Owned<AdbcError> error;
  if (AdbcFindLoadDriver(engine.library.c_str(), engine.entry_point.c_str(), ADBC_VERSION_1_1_0,
                         ADBC_LOAD_FLAG_DEFAULT, nullptr, &driver,
                         &error.value) != ADBC_STATUS_OK) {
    throw Error({.code = "warehouse.driver-missing",
                 .message = fmt::format("{}'s driver could not be loaded", engine.label),
                 .next_step = engine.how_to_install,
                 .evidence = error.value.message ? error.value.message : ""});
  }
  drivers.emplace(engine.library, driver);
}

}  // namespace

AdbcEngine duckdb_engine(Failure (*classify)(std::string_view message)) {
  return {"DuckDB", "libduckdb.so", "duckdb_adbc_init",
          "put libduckdb.so on the library path, or install Drumlin again", classify};
}

AdbcSource::AdbcSource(AdbcEngine engine, const AdbcOptions& options)
    : engine_(std::move(engine)), database_(new AdbcDatabase{}, release<AdbcDatabaseRelease>) {
  keep_loaded(engine_);
  AdbcDatabase* database = database_.get();
  call(engine_, AdbcDatabaseNew, database);
  call(engine_, AdbcDriverManagerDatabaseSetLoadFlags, database, ADBC_LOAD_FLAG_DEFAULT);
  call(engine_, AdbcDatabaseSetOption, database, "driver", engine_.library.c_str());
  call(engine_, AdbcDatabaseSetOption, database, "entrypoint", engine_.entry_point.c_str());
  for (const auto& [name, value] : options) {
    call(engine_, AdbcDatabaseSetOption, database, name.c_str(), value.c_str());
  }
  call(engine_, AdbcDatabaseInit, database);
}

class Adbc::Statement {
 public:
  explicit Statement(Adbc& owner)
      : engine_(owner.source_->engine_),
        deadline_(owner.limits_),
        handle_(new AdbcStatement{}, release<AdbcStatementRelease>) {
    call(engine_, AdbcStatementNew, owner.connection_.get(), handle_.get());
  }

  template <class Function, class... Arguments>
  void invoke(Function function, Arguments... arguments) {
    call(engine_, function, handle_.get(), arguments...);
  }

  void set_text(std::string_view text) {
    if (text.contains('\0')) {
      throw failure(Failure::statement, engine_.label, "a statement cannot hold a NUL byte");
    }
    invoke(AdbcStatementSetSqlQuery, std::string(text).c_str());
  }

  // ADBC calls block, so another thread cancels. It repeats, since a request can come too early.
  template <class Work>
  void watched(const Work& work) {
    const std::jthread watcher([this](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any sleeper;
      while (!sleeper.wait_for(lock, stop, poll_interval, [&] { return stop.stop_requested(); })) {
        Owned<AdbcError> ignored;
        if (deadline_.passed()) AdbcStatementCancel(handle_.get(), &ignored.value);
      }
    });
    try {
      work();
    } catch (const Error&) {
      if (deadline_.passed()) deadline_.raise();
      throw;
    }
  }

  std::optional<int64_t> update() {
    int64_t changed = -1;
    invoke(AdbcStatementExecuteQuery, nullptr, &changed);
    return changed < 0 ? std::nullopt : std::optional(changed);
  }

  const ArrowSchema& start_reading() {
    invoke(AdbcStatementExecuteQuery, &stream_.value, nullptr);
    check(stream_.value.get_schema(&stream_.value, &schema_.value));
    return schema_.value;
  }

  const ArrowArray* next_batch() {
    if (batch_.value.release) batch_.value.release(&batch_.value);
    check(stream_.value.get_next(&stream_.value, &batch_.value));
    if (batch_.value.release) return &batch_.value;
    // A cancelled stream can look like one that has ended.
    if (deadline_.passed()) deadline_.raise();
    return nullptr;
  }

  Answer read() {
    const ArrowSchema& schema = start_reading();
    Answer answer;
    for (const ArrowSchema* column : std::span(schema.children, schema.n_children)) {
      answer.names.emplace_back(column->name);
    }
    while (const ArrowArray* batch = next_batch()) append_as_text(schema, *batch, answer.rows);
    return answer;
  }

 private:
  void check(int status) {
    if (status != 0) throw engine_failure(engine_, stream_.value.get_last_error(&stream_.value));
  }

  const AdbcEngine& engine_;
  Deadline deadline_;
  std::unique_ptr<AdbcStatement, void (*)(AdbcStatement*)> handle_;
  Owned<ArrowArrayStream> stream_;
  Owned<ArrowSchema> schema_;
  Owned<ArrowArray> batch_;
};

struct Adbc::Cursor::State {
  explicit State(Adbc& connection) : statement(connection) {}

  Statement statement;
  const ArrowSchema* schema = nullptr;
};

Adbc::Cursor::Cursor(Adbc& connection, std::string_view statement)
    : state_(std::make_unique<State>(connection)) {
  state_->statement.set_text(statement);
  state_->schema = &state_->statement.start_reading();
}

Adbc::Cursor::~Cursor() = default;

const ArrowSchema& Adbc::Cursor::schema() const { return *state_->schema; }

const ArrowArray* Adbc::Cursor::next() { return state_->statement.next_batch(); }

Adbc::Adbc(std::shared_ptr<AdbcSource> source)
    : source_(std::move(source)),
      connection_(new AdbcConnection{}, release<AdbcConnectionRelease>) {
  call(source_->engine_, AdbcConnectionNew, connection_.get());
  call(source_->engine_, AdbcConnectionInit, connection_.get(), source_->database_.get());
}

std::optional<int64_t> Adbc::execute(std::string_view text) {
  Statement statement(*this);
  std::optional<int64_t> changed;
  statement.watched([&] {
    statement.set_text(text);
    changed = statement.update();
  });
  return changed;
}

Adbc::Answer Adbc::query(std::string_view text) {
  Statement statement(*this);
  Answer answer;
  statement.watched([&] {
    statement.set_text(text);
    answer = statement.read();
  });
  return answer;
}

void Adbc::ingest(const Target& target, ArrowArrayStream* stream) {
  Owned<ArrowArrayStream> owned(*stream);
  Statement statement(*this);
  const auto set = [&](const char* name, const std::string& value) {
    if (!value.empty()) statement.invoke(AdbcStatementSetOption, name, value.c_str());
  };
  set(ADBC_INGEST_OPTION_TARGET_TABLE, target.table);
  set(ADBC_INGEST_OPTION_TARGET_CATALOG, target.catalog);
  set(ADBC_INGEST_OPTION_TARGET_DB_SCHEMA, target.schema);
  set(ADBC_INGEST_OPTION_MODE,
      target.replace ? ADBC_INGEST_OPTION_MODE_REPLACE : ADBC_INGEST_OPTION_MODE_APPEND);
  if (target.temporary) set(ADBC_INGEST_OPTION_TEMPORARY, ADBC_OPTION_VALUE_ENABLED);
  statement.invoke(AdbcStatementBindStream, &owned.value);
  statement.watched([&] { statement.update(); });
}

}  // namespace drumlin::driver

#include "state/connection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "driver/postgres.h"
#include "driver/sqlite.h"
#include "state/format.h"

namespace drumlin::state {
namespace {

// 60 bits, which serve as an offset in a file and as a Postgres lock key.
int64_t lock_number(std::string_view name) {
  return std::stoll(digest(name).substr(0, 15), nullptr, 16);
}

Error unavailable(std::string_view where, std::string_view why) {
  return {"state.unavailable", fmt::format("cannot use the state in {}: {}", where, why)};
}

// A file beside the database, of which each lock is one byte. The kernel frees them when their
// holder dies, and they belong to the open file, so two connections of one process contend too.
class LockFile {
 public:
  explicit LockFile(const std::string& path) : descriptor_(open_private(path)) {}
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile() { close(descriptor_); }

  static int open_private(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) throw unavailable(path, std::strerror(errno));
    return descriptor;
  }

  bool set(std::string_view name, short type, bool wait = false) const {
    flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = lock_number(name), .l_len = 1};
    return fcntl(descriptor_, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0;
  }

 private:
  int descriptor_;
};

class SqliteConnection final : public Connection {
 public:
  explicit SqliteConnection(const std::string& path) {
    if (path == ":memory:") {
      database_.emplace(path);
      return;
    }
    std::error_code ignored;  // Opening the file says what is wrong.
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    locks_.emplace(path + "-locks");
    // SQLite does not wait for another process that is also turning on its log.
    locks_->set("opening", F_WRLCK, true);
    // Closing any descriptor of a database would drop the locks that this process has on it.
    if (!std::filesystem::exists(path, ignored)) close(LockFile::open_private(path));
    database_.emplace(path);
    database_->run("PRAGMA journal_mode = WAL");
    database_->run("PRAGMA secure_delete = ON");
    set_waiting(true);
    // Only now is it known to be a database. A copy, as from a backup, may be open to others.
    for (const char* suffix : {"", "-wal", "-shm", "-locks"}) chmod((path + suffix).c_str(), 0600);
    locks_->set("opening", F_UNLCK);
  }

  std::vector<Values> run(std::string_view sql, const Values& parameters) override {
    return database_->run(sql, parameters);
  }

  bool has_table(const std::string& name) override {
    return !run("SELECT 1 FROM sqlite_master WHERE name = $1", {name}).empty();
  }

  void scrub() override { database_->run("PRAGMA wal_checkpoint(TRUNCATE)"); }

  bool try_lock(std::string_view name) override { return !locks_ || locks_->set(name, F_WRLCK); }

  void unlock(std::string_view name) override {
    if (locks_) locks_->set(name, F_UNLCK);
  }

 private:
  void begin() override { database_->run("BEGIN IMMEDIATE"); }

  void set_waiting(bool waits) override {
    database_->run(waits ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  }

  std::optional<LockFile> locks_;
  std::optional<driver::Sqlite> database_;
};

class PostgresConnection final : public Connection {
 public:
  explicit PostgresConnection(std::string_view url) : server_(url) {
    server_.set_limits({.interruptible = false});
    // The server frees the leases of a host that has vanished within about half a minute.
    server_.run(
        "SELECT set_config('tcp_keepalives_idle', '15', false),"
        " set_config('tcp_keepalives_interval', '5', false),"
        " set_config('tcp_keepalives_count', '3', false)");
  }

  std::vector<Values> run(std::string_view sql, const Values& parameters) override {
    try {
      return server_.run(sql, parameters).rows;
    } catch (const Error& error) {
      throw unavailable("Postgres", error.what());
    }
  }

  bool has_table(const std::string& name) override {
    return run("SELECT to_regclass($1)", {name}).at(0).at(0).has_value();
  }

  bool try_lock(std::string_view name) override {
    return run("SELECT pg_try_advisory_lock($1)", key(name)).at(0).at(0) == "true";
  }

  void unlock(std::string_view name) override { run("SELECT pg_advisory_unlock($1)", key(name)); }

 private:
  static Values key(std::string_view name) { return {std::to_string(lock_number(name))}; }

  void begin() override {
    run("BEGIN ISOLATION LEVEL READ COMMITTED", {});
    run("SELECT pg_advisory_xact_lock($1)", key("drumlin state"));
  }

  void set_waiting(bool waits) override {
    run(waits ? "RESET synchronous_commit" : "SET synchronous_commit = off", {});
  }

  driver::Postgres server_;
};

}  // namespace

void Connection::transact(const std::function<void()>& work) {
  if (in_transaction_) return work();
  begin();
  in_transaction_ = true;
  try {
    work();
    run("COMMIT", {});
  } catch (...) {
    in_transaction_ = false;
    try {
      run("ROLLBACK", {});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is reported
    }
    throw;
  }
  in_transaction_ = false;
}

void Connection::without_waiting(const std::function<void()>& work) {
  if (in_transaction_) return work();
  set_waiting(false);
  try {
    work();
  } catch (...) {
    set_waiting(true);
    throw;
  }
  set_waiting(true);
}

std::optional<std::string> file_of(std::string_view url) {
  if (url.starts_with("postgres://") || url.starts_with("postgresql://")) return std::nullopt;
  if (url.starts_with("sqlite:")) {
    url.remove_prefix(url.starts_with("sqlite://") ? 9 : 7);
  } else if (url.contains("://")) {
    throw Error("state.bad-url", "state can be kept only in SQLite or Postgres",
                "give a file's path, or postgres://user@host/database");
  }
  return std::string(url);
}

std::unique_ptr<Connection> connect(std::string_view url) {
  if (const auto file = file_of(url)) return std::make_unique<SqliteConnection>(*file);
  try {
    return std::make_unique<PostgresConnection>(url);
  } catch (const Error& error) {
    throw unavailable("Postgres", error.what());
  }
}

}  // namespace drumlin::state

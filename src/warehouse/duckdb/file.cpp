#include "warehouse/duckdb/file.h"

#include <filesystem>
#include <map>

namespace drumlin {
namespace {

using driver::Failure;

Failure classify(std::string_view message) {
  const std::string_view line = message.substr(0, message.find('\n'));
  if (line.contains("IO Error: Could not set lock on file")) return Failure::locked;
  const bool conflict = line.starts_with("TransactionContext Error") &&
                        (line.contains("onflict") || line.contains("altered"));
  return conflict ? Failure::conflict : Failure::statement;
}

// File locks do not keep a process from opening a file twice, which would corrupt it. So opening
// and closing take turns, and an open file is shared.
std::mutex files_mutex;
std::map<std::string, std::weak_ptr<driver::AdbcSource>> files;

}  // namespace

DuckDbFile::DuckDbFile(std::string path) : path_(std::move(path)) {
  if (path_ == memory) return;
  closer_ = std::jthread([this](const std::stop_token& stop) { close_when_idle(stop); });
}

DuckDbFile::~DuckDbFile() {
  closer_ = {};
  close();
}

void DuckDbFile::use(const std::function<void(driver::Adbc&)>& work) {
  const std::scoped_lock lock(mutex_);
  ++uses_;
  changed_.notify_one();
  if (!pinned_ && path_ != memory) take_turn();
  if (!connection_) open();
  work(*connection_);
}

void DuckDbFile::set_pinned(bool pinned) {
  const std::scoped_lock lock(mutex_);
  pinned_ = pinned;
  ++uses_;
  changed_.notify_one();
}

void DuckDbFile::take_turn() {
  // Each opening is kept for a while, so that the service gets on although others always wait.
  const bool had_its_turn = std::chrono::steady_clock::now() - opened_ > idle_time;
  if (connection_ && had_its_turn && turns_.must_give_way() && !has_temporary_objects()) close();
  if (connection_) return;
  turns_.give_way();
  try {
    open();
  } catch (const Error& error) {
    turns_.set_waiting(driver::is_failure(error, Failure::locked));
    throw;
  }
  turns_.set_waiting(false);
  opened_ = std::chrono::steady_clock::now();
}

void DuckDbFile::open() {
  std::error_code ignored;  // DuckDB reports a folder that is still missing.
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);

  const std::scoped_lock lock(files_mutex);
  auto& shared = files[std::filesystem::weakly_canonical(path_, ignored).string()];
  std::shared_ptr<driver::AdbcSource> source = shared.lock();
  if (!source) {
    shared = source = std::make_shared<driver::AdbcSource>(
        driver::duckdb_engine(classify),
        driver::AdbcOptions{{"path", path_},
                            {"autoinstall_known_extensions", "false"},
                            {"checkpoint_threshold", std::string(checkpoint_threshold)}});
  }
  driver::Adbc connection(std::move(source));
  connection.set_limits({.interruptible = false});
  // There is no server to have settings. These would come from the machine's locale.
  connection.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'");
  // DuckDB opens a CSV, JSON or Parquet file as views in memory, where a load would be lost.
  const auto own = connection.query(
      "SELECT path FROM duckdb_databases() WHERE database_name = current_database()");
  if (path_ != memory && !own.rows.at(0).at(0)) {
    throw driver::failure(Failure::statement, "DuckDB", path_ + " is not a database file");
  }
  connection_ = std::move(connection);
}

void DuckDbFile::close() {
  const std::scoped_lock lock(files_mutex);
  connection_.reset();
}

void DuckDbFile::close_when_idle(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  uint64_t seen = 0;
  const auto used = [&] { return uses_ != seen; };
  while (changed_.wait(lock, stop, used)) {
    seen = uses_;
    if (changed_.wait_for(lock, stop, idle_time, used) || stop.stop_requested()) continue;
    if (connection_ && !pinned_ && !has_temporary_objects()) close();
  }
}

bool DuckDbFile::has_temporary_objects() {
  try {
    connection_->set_limits({.interruptible = false});
    return !connection_
                ->query(
                    "SELECT 1 FROM duckdb_tables() WHERE temporary UNION ALL "
                    "SELECT 1 FROM duckdb_views() WHERE temporary AND NOT internal")
                .rows.empty();
  } catch (const Error&) {
    return false;  // The database is unusable until it is opened again.
  }
}

}  // namespace drumlin

// DuckDB lets one process use a file, so Drumlin holds it only while working.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "driver/adbc.h"
#include "warehouse/duckdb/turns.h"

namespace drumlin {

/// A connection that opens on demand and closes when idle. All in a process share the open file.
class DuckDbFile {
 public:
  /// The path of a database that has no file. It stays open.
  static constexpr std::string_view memory = ":memory:";
  static constexpr std::chrono::milliseconds idle_time{500};
  /// Each checkpoint compresses a table's last row group again, which at the usual 16 MB makes a
  /// load in batches several times slower.
  static constexpr std::string_view checkpoint_threshold = "128MB";

  explicit DuckDbFile(std::string path);
  DuckDbFile(const DuckDbFile&) = delete;
  DuckDbFile& operator=(const DuckDbFile&) = delete;
  ~DuckDbFile();

  /// Throws warehouse.locked, with the holder's name, if another process has the file.
  void use(const std::function<void(driver::Adbc&)>& work);
  /// While pinned, or while it has temporary tables, the connection stays open.
  void set_pinned(bool pinned);

 private:
  void take_turn();
  void open();
  void close();
  void close_when_idle(const std::stop_token& stop);
  bool has_temporary_objects();

  std::string path_;
  DuckDbTurns turns_{path_};
  std::chrono::steady_clock::time_point opened_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<driver::Adbc> connection_;
  bool pinned_ = false;
  uint64_t uses_ = 0;
  std::jthread closer_;
};

}  // namespace drumlin

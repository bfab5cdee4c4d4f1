// How a command gets a DuckDB file from a service that is never idle for long.
//
// One that waits locks a byte of the file's folder, which the service looks at between statements.
// The file itself cannot serve: to close a descriptor of it would drop DuckDB's own lock.
#pragma once

#include <string>
#include <utility>

namespace drumlin {

/// From now on, this process lets go of its DuckDB files for others that wait. Like an idle time,
/// that ends a connection's settings, so it is not for one that runs users' scripts.
void give_way_at_duckdb_files();

/// For one thread at a time. Where the folder cannot be locked, nobody is seen to wait.
class DuckDbTurns {
 public:
  explicit DuckDbTurns(std::string path) : path_(std::move(path)) {}
  DuckDbTurns(const DuckDbTurns&) = delete;
  DuckDbTurns& operator=(const DuckDbTurns&) = delete;
  ~DuckDbTurns();

  void set_waiting(bool waiting);
  /// Whether this process gives way, and another waits.
  bool must_give_way();
  /// Waits until it need not, or for a few seconds.
  void give_way();

 private:
  /// Gives the type of lock that the command leaves.
  short control(int command, short type);

  std::string path_;
  int folder_ = -1;
};

}  // namespace drumlin

// The database that holds Drumlin's state: SQLite or Postgres, behind SQL that both accept.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin::state {

/// A parameter or a result, as text. None is NULL. Postgres takes only UTF-8 without NUL bytes, so
/// encode raw bytes first.
using Value = std::optional<std::string>;
using Values = std::vector<Value>;

/// For one thread.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Runs one statement, whose parameters are $1, $2 and so on, and returns its rows.
  virtual std::vector<Values> run(std::string_view sql, const Values& parameters) = 0;

  virtual bool has_table(const std::string& name) = 0;

  /// Runs `work` as the only writing transaction, rolled back if it throws. A nested call joins
  /// the outer one.
  void transact(const std::function<void()>& work);

  /// Runs `work`, whose commits a power cut may undo. They do not wait for the disk.
  void without_waiting(const std::function<void()>& work);

  /// Leaves nothing of deleted rows in the database's files, where that can be had.
  virtual void scrub() {}

  /// Takes a named lock unless another connection has it. It ends with this connection's process.
  virtual bool try_lock(std::string_view name) = 0;
  virtual void unlock(std::string_view name) = 0;

 private:
  virtual void begin() = 0;
  virtual void set_waiting(bool waits) = 0;

  bool in_transaction_ = false;
};

/// `url` is postgres://..., sqlite:PATH or a path. A new file and its folders are made, and only
/// its owner can read it. "sqlite::memory:" keeps nothing. Throws state.unavailable.
std::unique_ptr<Connection> connect(std::string_view url);

}  // namespace drumlin::state

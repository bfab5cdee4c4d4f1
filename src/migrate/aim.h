// Pointing a user's own statement at other tables than those that it names. No I/O.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dialect/dialect.h"

namespace drumlin::migrate {

/// Gives the table to use in place of one that the statement names, as it names it.
using Redirect = std::function<TableName(const TableName& named)>;

struct Survey {
  enum class Kind { alters, changes_rows, creates_table, creates_view, removes };

  Kind kind = Kind::alters;
  /// Why it cannot be kept to copies, so that it must not run on them. Empty if it can.
  std::string obstacle;
  /// As the statement names them.
  std::vector<TableName> reads;
  std::vector<TableName> writes;
};

Survey survey(const Dialect& dialect, const std::string& statement);

/// The names in the SQL that a parenthesis follows, which include every function that it calls.
std::vector<std::string> called_names(const Dialect& dialect, const std::string& sql);

/// The statement with each table replaced, and with other names for the indexes and constraints
/// that it makes. Only for one that has no obstacle.
std::string aimed(const Dialect& dialect, const std::string& statement, const Redirect& redirect);

}  // namespace drumlin::migrate

// Statements for the views that Drumlin keeps.
#pragma once

#include <string>
#include <string_view>

#include "dialect/dialect.h"

namespace drumlin {

/// The view that shows a feed's nested and parked values as columns.
TableName unfolded_view(const TableName& table, const Dialect& dialect);

/// Keeps the grants of the view that it replaces. Postgres refuses it unless that view's columns
/// stay as they are, with any new ones last.
std::string replace_view(const Dialect& dialect, const TableName& view, std::string_view query);

/// Selects, a row each, the statements that give a view its grants again once it has been dropped
/// and made anew. Empty where no change of a table needs its views dropped.
std::string grants_of_view(const Dialect& dialect, const TableName& view);

}  // namespace drumlin

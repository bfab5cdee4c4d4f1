#include "app/model/query_columns.h"

#include <fmt/format.h>

#include <algorithm>

namespace drumlin::app {
namespace {

bool is_in_primary_key(const Table& table, const std::string& column) {
  return std::ranges::any_of(table.unique_keys, [&](const UniqueKey& key) {
    return key.primary && std::ranges::contains(key.columns, column);
  });
}

}  // namespace

QueryColumns::QueryColumns(Session& session, const KnownTables& tables,
                           const sql::StatementAnalysis& analysis, std::string query)
    : session_(session), tables_(tables), analysis_(analysis), query_(std::move(query)) {
  if (!session.offline() && !query_.empty()) {
    const auto supposed = [&](const TableName& table) { return tables.is_supposed(table); };
    const bool reads_plans = std::ranges::any_of(analysis.sources, supposed) ||
                             (analysis.target && supposed(*analysis.target));
    // Tables that are about to change can only give the types that the analysis has not found.
    const bool has_all_types = std::ranges::all_of(
        analysis.columns, [](const sql::OutputColumn& column) { return column.type.known(); });
    try {
      if (!reads_plans || !has_all_types) description_ = tables.describe_query(query_);
      current_ = !reads_plans;
    } catch (const Error& error) {
      if (error.retry() == Retry::may_help || error.code().starts_with("command.")) throw;
      throw_first_error(analysis.diagnostics);
      // An UPDATE may read a column that its own plan adds.
      if (!reads_plans && analysis.writes.empty()) {
        Diagnostic diagnostic = error.diagnostic();
        diagnostic.place = {analysis.place.file, analysis.place.line};
        throw Error(diagnostic);
      }
    }
  }
  if (!current_ || !analysis.writes.empty()) throw_first_error(analysis.diagnostics);
}

std::span<const Column> QueryColumns::described() const {
  return current_ ? description_ : std::span<const Column>();
}

std::vector<Column> QueryColumns::output() const {
  const bool lined_up = description_.size() == analysis_.columns.size() && analysis_.complete;
  if (current_) {
    std::vector<Column> columns = description_;
    for (size_t at = 0; lined_up && at < columns.size(); ++at) {
      columns[at].nullable = columns[at].nullable && analysis_.columns[at].nullable;
    }
    return columns;
  }
  if (!analysis_.complete) {
    throw Error({.code = "run.unknown-columns",
                 .message = "the columns of this query cannot be known without running it",
                 .next_step = "list them in place of *",
                 .place = {analysis_.place.file, analysis_.place.line}});
  }
  std::vector<Column> columns;
  for (size_t at = 0; at < analysis_.columns.size(); ++at) {
    const sql::OutputColumn& inferred = analysis_.columns[at];
    const Type& type = !inferred.type.known() && lined_up ? description_[at].type : inferred.type;
    columns.push_back({inferred.name, type, inferred.nullable});
  }
  return columns;
}

void QueryColumns::settle_nulls(
    Need& need, const std::function<std::optional<size_t>(size_t needed)>& position) const {
  const Table* live = tables_.catalog().find(need.table);
  for (size_t at = 0; live != nullptr && at < need.columns.size(); ++at) {
    NeededColumn& needed = need.columns[at];
    if (!needed.nullable || needed.holds_null) continue;
    const Column* column = session_.dialect().find_column(*live, needed.name);
    const std::optional<size_t> source = position(at);
    if (column == nullptr || column->nullable || !source || is_in_primary_key(*live, column->name))
      continue;
    needed.holds_null = current_ ? yields_null(*source) : session_.offline() && needed.type.known();
  }
}

bool QueryColumns::yields_null(size_t position) const {
  const std::string& name = description_.at(position).name;
  if (std::ranges::count(description_, name, &Column::name) != 1) return false;
  return !session_.warehouse()
              .query(fmt::format("SELECT 1 FROM (\n{}\n) AS source WHERE source.{} IS NULL LIMIT 1",
                                 query_, session_.dialect().quote(name)))
              .empty();
}

}  // namespace drumlin::app

// The tables that a set of models reads and writes: as they are, and then as plans leave them.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "app/model/descriptions.h"
#include "app/session.h"
#include "sql/catalog.h"

namespace drumlin::app {

class KnownTables {
 public:
  /// Describes all the models' tables at once or, offline, reads the schema files.
  KnownTables(Session& session, std::span<const sql::Model> models);

  const sql::Catalog& catalog() const { return catalog_; }
  std::optional<Table> find(const TableName& name) const;

  /// Asks the warehouse about those of these tables that it has not been asked about.
  void include(std::span<const TableName> names);
  void include(const sql::Model& model);
  /// Asks the warehouse about these tables again, after they changed.
  void refresh(std::span<const TableName> names);
  /// Shows a table to later statements as a plan would leave it. None: dropped.
  void suppose(const TableName& name, std::optional<Table> table);
  /// When connected: whether the warehouse would see this table otherwise than the catalogue does.
  bool is_supposed(const TableName& name) const;

  /// The warehouse's description of a query. Throws as it does.
  std::vector<Column> describe_query(const std::string& select) const;
  /// Gets those of the models' SELECTs ready, for work that changes no table.
  void describe_ahead(std::span<const sql::Model> models);

 private:
  TableName key(const TableName& name) const;

  Session& session_;
  sql::Catalog catalog_;
  /// The tables that need no asking about, each with whether it is supposed.
  std::map<TableName, bool> supposed_;
  Descriptions descriptions_;
};

/// Puts the tables that files of DDL declare in `catalog`.
void load_schema_files(std::span<const std::filesystem::path> files, sql::Catalog& catalog);

/// Of the tables that the models read or write.
Session::SettledNames settle_names(Session& session, std::span<const sql::Model> models);

/// The tables that a model writes, with the history table of a type 4 model.
std::vector<TableName> written_tables(const Dialect& dialect, const sql::Model& model);

}  // namespace drumlin::app

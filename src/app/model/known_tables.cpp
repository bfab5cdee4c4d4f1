#include "app/model/known_tables.h"

#include <set>

#include "base/file.h"
#include "load/scd/model.h"
#include "sql/analysis.h"

namespace drumlin::app {
namespace {

std::vector<TableName> tables_of(const Dialect& dialect, std::span<const sql::Model> models) {
  std::set<TableName> names;
  for (const sql::Model& model : models) {
    names.insert_range(model.tables.reads);
    names.insert_range(written_tables(dialect, model));
  }
  return {names.begin(), names.end()};
}

}  // namespace

KnownTables::KnownTables(Session& session, std::span<const sql::Model> models)
    : session_(session), catalog_(session.dialect()) {
  if (session.offline()) {
    load_schema_files(session.options().schemas, catalog_);
    return;
  }
  catalog_.set_defaults({.schema = session.qualify({.name = "any"}).schema});
  refresh(tables_of(session.dialect(), models));
}

std::optional<Table> KnownTables::find(const TableName& name) const {
  const Table* table = catalog_.find(name);
  return table != nullptr ? std::optional(*table) : std::nullopt;
}

void KnownTables::include(std::span<const TableName> names) {
  if (session_.offline()) return;
  std::vector unasked(std::from_range, names);
  std::erase_if(unasked, [&](const auto& name) { return supposed_.contains(key(name)); });
  refresh(unasked);
}

void KnownTables::include(const sql::Model& model) {
  include(model.tables.reads);
  include(model.tables.writes);
}

void KnownTables::refresh(std::span<const TableName> names) {
  if (names.empty()) return;
  const std::vector<TableName> qualified = session_.warehouse().qualify_all(names);
  std::vector<std::optional<Table>> tables = session_.warehouse().describe(qualified);
  for (size_t at = 0; at < tables.size(); ++at) {
    suppose(qualified[at], std::move(tables[at]));
    supposed_[key(qualified[at])] = false;
  }
}

void KnownTables::suppose(const TableName& name, std::optional<Table> table) {
  if (!session_.offline()) supposed_[key(name)] = true;
  if (table) {
    catalog_.put(std::move(*table));
  } else {
    catalog_.remove(name);
  }
}

bool KnownTables::is_supposed(const TableName& name) const {
  const auto found = supposed_.find(key(name));
  return found != supposed_.end() && found->second;
}

std::vector<Column> KnownTables::describe_query(const std::string& select) const {
  const auto found = descriptions_.find(select);
  return found != descriptions_.end() ? found->second : session_.warehouse().describe_query(select);
}

void KnownTables::describe_ahead(std::span<const sql::Model> models) {
  if (!session_.offline()) descriptions_ = describe_selects(session_.warehouse(), models, catalog_);
}

TableName KnownTables::key(const TableName& name) const {
  return session_.dialect().name_key(session_.qualify(name));
}

void load_schema_files(std::span<const std::filesystem::path> files, sql::Catalog& catalog) {
  for (const std::filesystem::path& file : files) {
    sql::load_schema(read_file(file, sql::max_script_bytes), file.string(), catalog);
  }
}

Session::SettledNames settle_names(Session& session, std::span<const sql::Model> models) {
  if (session.offline()) return {session, {}};
  return {session, tables_of(session.dialect(), models)};
}

std::vector<TableName> written_tables(const Dialect& dialect, const sql::Model& model) {
  std::vector<TableName> tables = model.tables.writes;
  if (model.tags.target) {
    const load::Model load{.target = *model.tags.target, .strategy = *model.tags.strategy};
    if (const auto history = load::history_table(dialect, load)) tables.push_back(*history);
  }
  return tables;
}

}  // namespace drumlin::app

#include "app/erase/key_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "batch/number.h"
#include "batch/value_fit.h"
#include "contract/json.h"
#include "dialect/dml.h"
#include "feed/column_names.h"
#include "feed/erased_keys.h"
#include "feed/extra.h"
#include "feed/record_key.h"

namespace drumlin::app {
namespace {

// None if the column cannot hold it. A cast in the engine would round it to some other key.
std::optional<BatchColumn> cell_of(const Column& column, const KeyPart& part) {
  BatchColumn cell(column.name, column.type, column.nullable, 1);
  Value value{ValueKind::text, part.text};
  if (column.type.is_number() && is_number(part.text)) value.kind = ValueKind::number;
  if (column.type.kind == TypeKind::boolean && (part.text == "true" || part.text == "false"))
    value.kind = ValueKind::boolean;
  if (store(cell, 0, value, {}) != Misfit::none) return std::nullopt;
  Batch finished(1);
  finished.put(std::move(cell));
  return finished.columns().front();
}

std::string constant(const Dialect& dialect, const KeyPart& part, const Type& type) {
  if (type.kind == TypeKind::text) return dialect.literal(part.text);
  if (type.kind == TypeKind::timestamp || type.kind == TypeKind::date) {
    if (const auto at = parse_instant(part.text)) return dialect.dml().time(*at, type);
  }
  const std::string text = type.is_number() ? Number(part.text).plain() : part.text;
  return dialect.dml().cast(dialect.literal(text), type);
}

// The engines' JSON functions differ and round, so the cells that mention the value are read here.
clauses::Items parked_with(Warehouse& warehouse, const Table& table, const Column& extra,
                           const std::string& field, const KeyPart& part) {
  const Dialect& dialect = warehouse.dialect();
  const std::string as_text = dialect.dml().cast(dialect.quote(extra.name), Type::text());
  const std::string quoted = contract::json_string(part.text);
  std::vector<std::string> cells;
  for (Row& row : warehouse.query(fmt::format(
           "SELECT DISTINCT {0} FROM {1} WHERE POSITION({2} IN {0}) > 0 AND POSITION({3} IN {0}) > "
           "0",
           as_text, dialect.quote(table.name), dialect.literal(contract::json_string(field)),
           dialect.literal(quoted.substr(1, quoted.size() - 2))))) {
    cells.push_back(std::move(*row.at(0)));
  }
  std::vector<std::string> padded = cells;
  const feed::Records records = feed::decode_extras(padded);
  const auto is_the_part = [&](const feed::Entry& entry) {
    return records.fields[entry.field] == field && entry.kind != ValueKind::null &&
           feed::key_text(entry.value()) == feed::key_text(part.value());
  };
  clauses::Items matches;
  for (const feed::Record& record : records.records) {
    if (std::ranges::any_of(records.entries_of(record), is_the_part))
      matches.push_back(fmt::format("{} = {}", as_text, dialect.literal(cells[record.line])));
  }
  return matches;
}

}  // namespace

std::optional<std::string> rows_with(Warehouse& warehouse, const Table& table, const Key& key) {
  const Dialect& dialect = warehouse.dialect();
  const Column* extra = dialect.find_column(table, dialect.own_name(feed::extra_word));
  clauses::Items parts;
  for (const KeyPart& part : key) {
    std::vector<KeyPart::Name> names = part.former;
    names.push_back({part.column, part.field});
    clauses::Items ways;
    bool has_column = false;
    for (const KeyPart::Name& name : names) {
      if (extra != nullptr)
        ways.append_range(parked_with(warehouse, table, *extra, name.field, part));
      const Column* column = dialect.find_column(table, name.column);
      has_column |= column != nullptr;
      if (column == nullptr || !cell_of(*column, part)) continue;
      ways.push_back(fmt::format("{} = {}", dialect.quote(column->name),
                                 constant(dialect, part, column->type)));
    }
    if (!has_column && ways.empty()) return std::nullopt;
    parts.push_back(clauses::any_of(ways));
  }
  return clauses::all_of(parts);
}

std::optional<std::string> record_key_of(const Dialect& dialect, const Table& table,
                                         const Key& key) {
  std::vector<BatchColumn> cells;
  for (const KeyPart& part : key) {
    const Column* column = dialect.find_column(table, part.column);
    std::optional<BatchColumn> cell = column != nullptr ? cell_of(*column, part) : std::nullopt;
    if (!cell) return std::nullopt;
    cells.push_back(std::move(*cell));
  }
  return feed::record_key(cells, 0);
}

}  // namespace drumlin::app

#include "load/feed/own_tables.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/diagnostic.h"
#include "dialect/ddl.h"
#include "dialect/types.h"

namespace drumlin::load {

std::string_view to_string(BatchStatus status) {
  constexpr std::array words{"stored", "begun", "begun_unmarked"};
  return words.at(static_cast<size_t>(status));
}

int64_t id_in(std::string_view digits) {
  constexpr size_t hex_digits = 15;
  return std::stoll(std::string(digits.substr(0, hex_digits)), nullptr, 16);
}

Table own_table(const Dialect& dialect, TableName name, std::initializer_list<const char*> texts,
                std::initializer_list<const char*> numbers) {
  Table table{.name = std::move(name)};
  for (const auto& [words, type] :
       {std::pair(texts, Type::text()), std::pair(numbers, Type::integer(64))}) {
    for (const char* word : words) {
      table.columns.push_back({dialect.own_name(word), *dialect.types().storable(type), false});
    }
  }
  return table;
}

void create_own_table(Warehouse& warehouse, const Table& table) {
  try {
    warehouse.execute(warehouse.dialect().ddl().create_table(table));
  } catch (const Error&) {
    // The feed of another table in this schema may have made it just now.
    if (!warehouse.describe_table(table.name)) throw;
  }
}

std::string entries_of(const Dialect& dialect, const TableName& table) {
  return "table_name = " + dialect.literal(dialect.name_key(table.name));
}

std::string rows_of_batch(int64_t batch_id) { return fmt::format("{} = {}", batch_word, batch_id); }

void remove_rows(Warehouse& warehouse, const Table& from, const std::string& predicate) {
  const Ddl& ddl = warehouse.dialect().ddl();
  const std::string name = warehouse.dialect().quote(from.name);
  // A mutation is slow even if it finds nothing.
  if (warehouse.query(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1", name, predicate)).empty())
    return;
  warehouse.execute(ddl.abilities().mutations
                        ? ddl.alter(from, ddl.layers(from).front(), "DELETE WHERE " + predicate)
                        : fmt::format("DELETE FROM {} WHERE {}", name, predicate));
}

bool settle_rows(Warehouse& warehouse, const Table& live, int64_t batch_id, int64_t rows) {
  const std::string marked = rows_of_batch(batch_id);
  const std::vector<Row> count = warehouse.query(fmt::format(
      "SELECT count(*) FROM {} WHERE {}", warehouse.dialect().quote(live.name), marked));
  if (std::stoll(*count[0][0]) == rows) return true;
  remove_rows(warehouse, live, marked);
  return false;
}

}  // namespace drumlin::load

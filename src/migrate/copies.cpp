#include "migrate/copies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/digest.h"
#include "base/text.h"
#include "dialect/ddl.h"

namespace drumlin::migrate {
namespace {

constexpr size_t tag_digits = 4;

// Four hex digits, and then perhaps "r2" or "_2".
bool is_tag(std::string_view text) {
  return text.size() >= tag_digits && text.find_first_not_of("0123456789abcdef") >= tag_digits &&
         text.find_first_not_of("0123456789r_", tag_digits) == std::string_view::npos;
}

bool is_copy(const std::string& name, const TableName& table, const Dialect& dialect) {
  const std::string lowered = lower(name);
  constexpr auto purposes =
      std::to_array<std::string_view>({"__aside_", "__backup_", "__original_", "__rebuild_"});
  return std::ranges::any_of(purposes, [&](std::string_view purpose) {
    const size_t start = lowered.rfind(purpose);
    return start != std::string::npos && is_tag(lowered.substr(start + purpose.size())) &&
           dialect.same_name(dialect.suffixed(table.name, lowered.substr(start)), name);
  });
}

}  // namespace

bool is_aside(const TableName& copy) {
  const std::string name = lower(copy.name);
  return name.contains("__") && name.substr(name.rfind("__")).starts_with("__aside_");
}

std::vector<TableName> asides_of(const plan::Plan& plan) {
  std::vector<TableName> asides;
  for (const plan::Step& step : plan.steps) {
    if (step.aside) asides.push_back(*step.aside);
  }
  for (const TableName& copy : plan.copies) {
    if (is_aside(copy) && !std::ranges::contains(asides, copy)) asides.push_back(copy);
  }
  return asides;
}

TableName journal_name(const TableName& table, std::string_view id, const Dialect& dialect) {
  const std::string mark = digest(dialect.name_key(table.name)).substr(0, 8);
  return sibling(table, dialect.own_name(fmt::format("_drumlin_undo_{}_{}", mark, id)));
}

std::vector<Table> copies_of(Warehouse& warehouse, const TableName& table) {
  const Dialect& dialect = warehouse.dialect();
  const std::string journals = journal_name(table, "", dialect).name;
  std::vector<TableName> names;
  for (const Row& row : warehouse.query(dialect.ddl().neighbours(table))) {
    const std::string& name = *row.at(0);
    if (name.starts_with(journals) || is_copy(name, table, dialect)) {
      names.push_back(sibling(table, name));
    }
  }
  std::ranges::sort(names);
  std::vector<Table> copies;
  if (names.empty()) return copies;
  for (std::optional<Table>& copy : warehouse.describe(names)) {
    if (copy && copy->kind == TableKind::table) copies.push_back(std::move(*copy));
  }
  return copies;
}

}  // namespace drumlin::migrate

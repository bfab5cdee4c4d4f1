#include "load/scd/hash.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/text.h"

namespace drumlin::load {
namespace {

using namespace clauses;

// Without case, so that a column is the same one on every engine.
std::string sort_name(const Column& column) { return lower(column.name); }

std::string prefix_of(const std::multiset<std::string>& names) {
  std::string listed;
  for (const std::string& name : names) listed += name + '\0';
  return fmt::format("'1:{}:'", digest(listed).substr(0, 8));
}

}  // namespace

std::string compared_prefix(const Terms& terms) {
  std::multiset<std::string> names;
  for (const Column& column : terms.layout.tracked()) names.insert(sort_name(column));
  return prefix_of(names);
}

std::string adopted_prefix() { return "'1:00000000:'"; }

std::string stored_prefix(const Terms& terms, std::string_view row) {
  return fmt::format("COALESCE(SUBSTR({}, 1, 11), '')", terms.of(row, terms.layout.audit->hash));
}

std::string row_hash(const Terms& terms, std::string_view row, std::string_view prefix) {
  std::vector<Column> columns = terms.layout.tracked();
  std::ranges::sort(columns, {},
                    [](const Column& it) { return std::pair(sort_name(it), it.name); });
  Items fields;
  for (const Column& column : columns) {
    const std::string text = terms.dml.encoded(terms.of(row, column), column.type);
    const bool has_quotes = !column.type.is_number() && column.type.kind != TypeKind::boolean &&
                            column.type.kind != TypeKind::timestamp;
    fields.push_back(
        fmt::format(R"(COALESCE('"' || {} || '",', ','))",
                    has_quotes ? fmt::format(R"(REPLACE({}, '"', '""'))", text) : text));
  }
  return fmt::format("{} || {}", prefix,
                     terms.dml.md5(fields.empty() ? "''" : terms.dml.concat(fields)));
}

// Columns are added at the end of a table, so an earlier set is almost always a leading part.
std::string compared_columns(const Terms& terms, std::string_view row) {
  std::multiset<std::string> names;
  std::string cases = fmt::format("\nWHEN {} THEN 0", prefix_of(names));
  for (const Column& column : terms.layout.tracked()) {
    names.insert(sort_name(column));
    cases += fmt::format("\nWHEN {} THEN {}", prefix_of(names), names.size());
  }
  return fmt::format("CASE {}{}\nEND", stored_prefix(terms, row), hanging(cases));
}

std::string was_compared(std::string_view digits, int position) {
  return fmt::format("SUBSTR({}, {}, 1) <> '1'", digits, position);
}

}  // namespace drumlin::load

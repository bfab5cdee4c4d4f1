// `analyze` as JSON. It is written as text, a line to a column, because building it as a tree took
// as long as the analysis itself.
#include <fmt/format.h>

#include "base/json_text.h"
#include "dialect/types.h"
#include "present/json.h"
#include "present/json_parts.h"

namespace drumlin::present {
namespace {

std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_text(const std::string& text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

// `indent` puts each item on a line of its own.
template <class Items, class Convert>
std::string array(const Items& items, Convert convert, std::string_view indent = {}) {
  std::string text = "[";
  for (const auto& item : items) {
    if (text.size() > 1) text += indent.empty() ? ", " : ",";
    text.append(indent).append(convert(item));
  }
  return text += ']';
}

template <class Names>
std::string name_array(const Names& names) {
  return array(names, [](const auto& name) { return json_text(to_string(name)); });
}

std::string statement_json(const Dialect& dialect, const sql::StatementAnalysis& statement) {
  constexpr std::string_view line = "\n    ";
  const auto column_json = [&](const sql::OutputColumn& column) {
    const std::string type = dialect.types().name(column.type, column.nullable);
    return fmt::format(R"({{"name": {}, "type": {}, "nullable": {}, "lineage": {}}})",
                       json_text(column.name), type.empty() ? "null" : json_text(type),
                       column.nullable, name_array(column.lineage));
  };
  const auto use_json = [](const sql::ColumnUse& use) {
    return fmt::format(R"({{"column": {}, "usage": "{}"}})", json_text(to_string(use.column)),
                       to_string(use.usage));
  };
  const auto problem_json = [](const Diagnostic& each) { return compact(diagnostic_json(each)); };
  return fmt::format(
      R"({{"file": {}, "line": {}, "kind": "{}", "target": {}, "sources": {}, "complete": {},
   "columns": {},
   "uses": {},
   "diagnostics": {}}})",
      json_text(statement.place.file), statement.place.line, to_string(statement.kind),
      statement.target ? json_text(to_string(*statement.target)) : "null",
      name_array(statement.sources), statement.complete,
      array(statement.columns, column_json, line), array(statement.uses, use_json, line),
      array(statement.diagnostics, problem_json, line));
}

}  // namespace

std::string to_json(const Statements& analysis) {
  const auto convert = [&](const auto& each) { return statement_json(analysis.dialect, each); };
  return fmt::format(R"({{"statements": {}}})", array(analysis.statements, convert, "\n  "));
}

}  // namespace drumlin::present

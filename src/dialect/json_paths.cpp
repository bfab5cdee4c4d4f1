#include "dialect/json_paths.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"

namespace drumlin {
namespace {

// The engine's JSON value at the path. For ClickHouse and DuckDB, the arguments that name it.
std::string at(const Dialect& dialect, const std::string& column,
               std::span<const std::string> members) {
  const std::string name = dialect.quote(column);
  const auto each = [&](fmt::format_string<std::string> step) {
    std::string steps;
    for (const std::string& member : members) steps += fmt::format(step, dialect.literal(member));
    return steps;
  };
  switch (dialect.engine()) {
    case Engine::clickhouse: return name + each(", {}");
    case Engine::duckdb: {
      std::string pointer;
      for (const std::string& member : members)
        pointer += "/" + replace_all(replace_all(member, "~", "~0"), "/", "~1");
      return fmt::format("{}, {}", name, dialect.literal(pointer));
    }
    case Engine::postgres:
      // One U+0000 anywhere in a value would fail the whole query.
      return fmt::format("CAST(replace(CAST({} AS text), {}, {}) AS json){}", name,
                         dialect.literal("\\u0000"), dialect.literal("\\ufffd"), each(" -> {}"));
    case Engine::snowflake:
      // A cell may be a string that holds the object's text.
      return fmt::format("TRY_PARSE_JSON(CAST({} AS VARCHAR)){}", name, each("[{}]"));
  }
  std::unreachable();
}

}  // namespace

std::string json_text_at(const Dialect& dialect, const std::string& column,
                         std::span<const std::string> members) {
  const std::string value = at(dialect, column, members);
  switch (dialect.engine()) {
    case Engine::clickhouse: return fmt::format("JSONExtract({}, 'Nullable(String)')", value);
    case Engine::duckdb: return fmt::format("json_extract_string({})", value);
    case Engine::postgres: return fmt::format("{} #>> '{{}}'", value);
    case Engine::snowflake: return fmt::format("CAST({} AS VARCHAR)", value);
  }
  std::unreachable();
}

std::string json_has(const Dialect& dialect, const std::string& column, const std::string& member) {
  const std::string value = at(dialect, column, {&member, 1});
  switch (dialect.engine()) {
    case Engine::clickhouse: return fmt::format("coalesce(JSONHas({}), 0) = 1", value);
    case Engine::duckdb: return fmt::format("coalesce(json_exists({}), FALSE)", value);
    case Engine::postgres:
    case Engine::snowflake: return fmt::format("({}) IS NOT NULL", value);
  }
  std::unreachable();
}

}  // namespace drumlin

#include "dialect/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "base/text.h"
#include "dialect/reserved_words.h"

namespace drumlin {
namespace {

// Cuts text to at most `bytes`, between characters.
std::string_view cut(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

// Takes one part of a dotted name off the front of `text`.
std::optional<Identifier> take_identifier(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('`')) {
    const std::string_view word = text.substr(0, text.find_first_of(".\"`' \t\r\n;,()"));
    text.remove_prefix(word.size());
    return word.empty() ? std::nullopt : std::optional(Identifier{std::string(word)});
  }
  const char quote = text.front();
  Identifier identifier{.quoted = true};
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == quote && !text.substr(at + 1).starts_with(quote)) {
      text.remove_prefix(at + 1);
      return identifier.text.empty() ? std::nullopt : std::optional(identifier);
    }
    identifier.text += text[at];
    if (text[at] == quote) ++at;
  }
  return std::nullopt;
}

Error bad_name(std::string_view text) {
  return {"usage.bad-name", fmt::format("'{}' is not a valid name", text),
          R"(write it as in SQL: table, schema.table or schema."Odd name")"};
}

}  // namespace

const Dialect& Dialect::of(Engine engine) {
  static constexpr std::array dialects{
      Dialect({.engine = Engine::duckdb,
               .name = "duckdb",
               .name_case = NameCase::insensitive,
               .max_name_bytes = 255,
               .default_schema = "main",
               .backslash_escapes = false,
               .transactions = true,
               .transactional_ddl = true,
               .temporary_schema = "temp.main"}),
      Dialect({.engine = Engine::postgres,
               .name = "postgres",
               .name_case = NameCase::folds_lower,
               .max_name_bytes = 63,
               .default_schema = "public",
               .backslash_escapes = false,
               .transactions = true,
               .transactional_ddl = true,
               .temporary_schema = "pg_temp",
               .text_holds_nul = false}),
      Dialect({.engine = Engine::clickhouse,
               .name = "clickhouse",
               .name_case = NameCase::sensitive,
               .max_name_bytes = 200,
               .default_schema = "default",
               .backslash_escapes = true,
               .transactions = false,
               .transactional_ddl = false,
               .implicit_defaults = true}),
      Dialect({.engine = Engine::snowflake,
               .name = "snowflake",
               .name_case = NameCase::folds_upper,
               .max_name_bytes = 255,
               .default_schema = "PUBLIC",
               .backslash_escapes = true,
               .transactions = true,
               .transactional_ddl = false,
               .verbatim_json = false}),
  };
  return dialects.at(static_cast<size_t>(engine));
}

const Dialect& Dialect::named(std::string_view name) {
  using enum Engine;
  if (equal_ignoring_case(name, "postgresql")) return of(postgres);
  for (const Engine engine : {duckdb, postgres, clickhouse, snowflake}) {
    if (equal_ignoring_case(name, of(engine).name())) return of(engine);
  }
  throw Error("usage.unknown-dialect", fmt::format("there is no dialect '{}'", name),
              "use snowflake, clickhouse, postgres or duckdb");
}

std::string Dialect::stored_name(const Identifier& identifier) const {
  // Postgres cuts a long name, with only a notice.
  const std::string_view text = engine() == Engine::postgres
                                    ? cut(identifier.text, traits_.max_name_bytes)
                                    : std::string_view(identifier.text);
  if (!identifier.quoted && traits_.name_case == NameCase::folds_lower) return lower(text);
  if (!identifier.quoted && traits_.name_case == NameCase::folds_upper) return upper(text);
  return std::string(text);
}

std::string Dialect::own_name(std::string_view word) const {
  return stored_name({std::string(word)});
}

std::string Dialect::suffixed(std::string_view name, std::string_view suffix) const {
  std::string tail = own_name(suffix);
  if (name.size() + tail.size() > traits_.max_name_bytes) {
    tail = own_name("_" + digest(name).substr(0, 8)) + tail;
  }
  return std::string(cut(name, traits_.max_name_bytes - tail.size())) + tail;
}

std::vector<Identifier> Dialect::parse_name(std::string_view text) const {
  std::vector<Identifier> parts;
  for (std::string_view rest = trim(text);; rest.remove_prefix(1)) {
    const auto part = take_identifier(rest);
    if (!part || !(rest.empty() || rest.starts_with('.'))) throw bad_name(text);
    parts.push_back(*part);
    if (part->quoted && engine() == Engine::clickhouse) {
      parts.back().text = replace_all(part->text, "\\\\", "\\");
    }
    if (rest.empty()) return parts;
  }
}

TableName Dialect::parse_table_name(std::string_view text) const {
  const std::vector<Identifier> parts = parse_name(text);
  if (parts.size() > (engine() == Engine::clickhouse ? 2 : 3)) throw bad_name(text);
  TableName table{.name = stored_name(parts.back())};
  if (parts.size() > 1) table.schema = stored_name(parts[parts.size() - 2]);
  if (parts.size() > 2) table.database = stored_name(parts.front());
  return table;
}

std::string Dialect::name_key(std::string_view stored) const {
  return traits_.name_case == NameCase::insensitive ? lower(stored) : std::string(stored);
}

TableName Dialect::name_key(const TableName& table) const {
  return {name_key(table.database), name_key(table.schema), name_key(table.name)};
}

bool Dialect::same_name(std::string_view a, std::string_view b) const {
  return traits_.name_case == NameCase::insensitive ? equal_ignoring_case(a, b) : a == b;
}

const Column* Dialect::find_column(const Table& table, std::string_view stored) const {
  const auto found = std::ranges::find_if(
      table.columns, [&](const Column& column) { return same_name(column.name, stored); });
  return found == table.columns.end() ? nullptr : &*found;
}

std::string Dialect::quote(std::string_view stored) const {
  if (!stored.empty() && !is_digit(stored.front()) &&
      std::ranges::all_of(stored, is_word_character) && own_name(stored) == stored &&
      !is_reserved_word(stored)) {
    return std::string(stored);
  }
  std::string text = replace_all(stored, "\"", "\"\"");
  if (engine() == Engine::clickhouse) text = replace_all(text, "\\", "\\\\");
  return fmt::format("\"{}\"", text);
}

std::string Dialect::quote(const TableName& table) const {
  std::string text;
  if (!table.database.empty()) text += quote(table.database) + ".";
  if (!table.schema.empty()) text += quote(table.schema) + ".";
  return text + quote(table.name);
}

std::string Dialect::quote_list(std::span<const std::string> stored) const {
  std::string list;
  for (const std::string& name : stored) list += (list.empty() ? "" : ", ") + quote(name);
  return list;
}

std::string Dialect::literal(std::string_view text) const {
  // On Postgres, E'' means the same whatever standard_conforming_strings says.
  const bool prefixed = engine() == Engine::postgres && text.contains('\\');
  std::string body = replace_all(text, "'", "''");
  if (prefixed || traits_.backslash_escapes) body = replace_all(body, "\\", "\\\\");
  // No driver passes a NUL byte on. Postgres text cannot hold one, so there it is left to fail.
  constexpr std::string_view nul("\0", 1);
  if (traits_.backslash_escapes) body = replace_all(body, nul, "\\x00");
  if (engine() == Engine::duckdb && body.contains(nul)) {
    return fmt::format("('{}')", replace_all(body, nul, "' || chr(0) || '"));
  }
  return fmt::format("{}'{}'", prefixed ? "E" : "", body);
}

}  // namespace drumlin

#include "state/documents.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <concepts>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/json_text.h"

namespace drumlin::state {
namespace {

// Each lists a structure's stored members for a visitor, which writes or reads them.
#define DRUMLIN_MEMBER(name) visit(#name, &Self::name);
#define DRUMLIN_STORED(Structure, ...)                                     \
  void members(const Structure*, const auto& visit) {                      \
    using Self = Structure;                                                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(DRUMLIN_MEMBER, __VA_ARGS__)) \
  }

DRUMLIN_STORED(Place, file, line, column, length)
DRUMLIN_STORED(Diagnostic, code, message, next_step, place, evidence, severity)
DRUMLIN_STORED(TableName, database, schema, name)
DRUMLIN_STORED(Type, kind, bits, is_unsigned, precision, scale, length, padded, zoned, fields,
               spelling, low_cardinality, shape, zone)
DRUMLIN_STORED(Field, name, type, nullable)
DRUMLIN_STORED(Storage, engine, engine_arguments, sort_key, partition_key, cluster, local_table)
DRUMLIN_STORED(Origin, kind, name)
DRUMLIN_STORED(NeededColumn, name, type, nullable, reason, fill, holds_null)
DRUMLIN_STORED(Rename, from, to)
DRUMLIN_STORED(Need, table, origin, columns, renames, key, keeps_versions, storage, notes, inserts,
               overrides_identity)
DRUMLIN_STORED(plan::Effect, kind, column, new_name, type)
DRUMLIN_STORED(plan::Statement, text, effects, only_columns, remakes)
DRUMLIN_STORED(plan::CloseKeys, closing, current)
DRUMLIN_STORED(plan::KeptColumn, name, successor, renamed)
DRUMLIN_STORED(plan::Suspicion, kind, column, to, reason, cleared, declared)
DRUMLIN_STORED(plan::Request, need, statement, close_keys, retire, suspicion, dml, impact)
DRUMLIN_STORED(plan::Change, kind, change_class, column, from, to, reason, code)
DRUMLIN_STORED(plan::Verdict, decision, rule)
DRUMLIN_STORED(plan::Fact, table, column, present, type)
DRUMLIN_STORED(plan::Action, kind, sql, done, unless, bucket, code, problem)
DRUMLIN_STORED(plan::Step, title, actions, undo, hazards, atomic, done, undone, detaches,
               detached_kinds, rewrites, bytes, aside, irreversible)
DRUMLIN_STORED(plan::Plan, id, table, origin, subject, verdict, changes, steps, kept, copies, notes,
               bytes, cost, request)
DRUMLIN_STORED(CheckResult, name, passed, detail)
DRUMLIN_STORED(Entry, actor, event, plan_id, table, origin, why, changes, sql, checks, set_aside,
               bytes, cost, milliseconds, code)

// Enumerations are stored by name. Each list is in the order of its enumeration.
using Names = std::vector<std::string_view>;

Names names(Severity) { return {"warning", "error"}; }
Names names(JsonShape) { return {"any", "object", "array"}; }
Names names(Origin::Kind) { return {"feed", "model"}; }
Names names(plan::ChangeClass) { return {"additive", "widening", "breaking", "complex"}; }
Names names(plan::Suspicion::Kind) { return {"rename", "removal", "nested"}; }
Names names(plan::Decision) { return {"auto", "review", "refuse"}; }

Names names(plan::Action::Kind) {
  return {"change", "backfill", "check", "settle", "attached", "canary"};
}

Names names(TypeKind) {
  return {"unknown",     "null",  "boolean", "integer",   "decimal",  "floating", "text",
          "binary",      "date",  "time",    "timestamp", "interval", "uuid",     "json",
          "enumeration", "array", "map",     "structure", "other"};
}

Names names(plan::Effect::Kind) {
  return {"create_table", "replace_table", "create_view",   "replace_view",
          "add_column",   "drop_column",   "rename_column", "retype_column",
          "rename_table", "drop_table",    "truncate",      "other"};
}

template <class Value>
concept Optional = requires(Value value) { value.has_value(); };

template <class Value>
void write(const Value& value, std::string& text);
template <class Value>
void read(simdjson::dom::element source, Value& value);

template <class Structure>
struct Member {
  /// Adds the name, the value and a comma, unless the member is at its default.
  std::function<void(const Structure&, std::string&)> write;
  std::function<void(simdjson::dom::element, Structure&)> read;
};

// In order of name, which a table's name as a key and a migration file's last line rely on.
template <class Structure>
const auto& members_by_name() {
  static const auto all = [] {
    static const Structure usual{};
    std::map<std::string_view, Member<Structure>> found;
    members(&usual, [&](std::string_view name, auto member) {
      found[name] = {
          [=](const Structure& value, std::string& text) {
            if (value.*member == usual.*member) return;
            write(value.*member, text.append("\"").append(name).append("\":"));
            text += ',';
          },
          [=](simdjson::dom::element source, Structure& value) { read(source, value.*member); }};
    });
    return found;
  }();
  return all;
}

void close_list(std::string& text, char bracket) {
  if (text.back() == ',') text.pop_back();
  text += bracket;
}

template <class Value>
void write(const Value& value, std::string& text) {
  if constexpr (std::same_as<Value, std::string>) {
    append_json_string(text, value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    text += fmt::to_string(value);
  } else if constexpr (std::is_enum_v<Value>) {
    append_json_string(text, names(value).at(static_cast<size_t>(value)));
  } else if constexpr (Optional<Value>) {
    write(*value, text);
  } else if constexpr (std::ranges::range<Value>) {
    text += '[';
    for (const auto& each : value) {
      write(each, text);
      text += ',';
    }
    close_list(text, ']');
  } else {
    text += '{';
    for (const auto& [name, member] : members_by_name<Value>()) member.write(value, text);
    close_list(text, '}');
  }
}

Error damaged(const std::string& why) {
  return {"state.damaged", "a document in the state cannot be read: " + why,
          "restore the state from a backup"};
}

template <class Value>
void read(simdjson::dom::element source, Value& value) {
  if constexpr (std::same_as<Value, std::string>) {
    value = source.get_string().value();
  } else if constexpr (std::same_as<Value, bool> || std::floating_point<Value>) {
    value = source.get<Value>().value();
  } else if constexpr (std::integral<Value>) {
    value = static_cast<Value>(source.get_int64().value());
  } else if constexpr (std::is_enum_v<Value>) {
    const Names all = names(value);
    const auto found = std::ranges::find(all, source.get_string().value());
    if (found == all.end()) throw damaged("unknown word " + simdjson::minify(source));
    value = static_cast<Value>(found - all.begin());
  } else if constexpr (Optional<Value>) {
    read(source, value.emplace());
  } else if constexpr (std::ranges::range<Value>) {
    const simdjson::dom::array list = source.get_array();
    value.reserve(list.size());
    for (const simdjson::dom::element each : list) read(each, value.emplace_back());
  } else {
    const auto& known = members_by_name<Value>();
    const simdjson::dom::object object = source.get_object();
    for (const auto [name, each] : object) {
      if (const auto found = known.find(name); found != known.end())
        found->second.read(each, value);
    }
  }
}

simdjson::dom::element parse_document(std::string_view text) {
  // Each level of a nested type takes three of a document.
  constexpr size_t deepest = 8 * simdjson::DEFAULT_MAX_DEPTH;
  thread_local simdjson::dom::parser parser;
  if (parser.max_depth() < deepest) {
    if (const auto error = parser.allocate(text.size(), deepest)) {
      throw simdjson::simdjson_error(error);
    }
  }
  return parser.parse(text.data(), text.size());
}

}  // namespace

template <class Value>
std::string encode(const Value& value) {
  std::string text;
  write(value, text);
  return text;
}

template <class Value>
Value decode(std::string_view text) {
  try {
    Value value;
    read(parse_document(text), value);
    return value;
  } catch (const simdjson::simdjson_error& error) {
    throw damaged(error.what());
  }
}

std::vector<Entry> entries_of(const std::vector<Values>& rows) {
  std::vector<Entry> entries;
  for (const Values& row : rows) {
    Entry& entry = entries.emplace_back(decode<Entry>(*row[0]));
    entry.number = std::stoll(*row[1]);
    entry.at = parse_instant(*row[2]).value_or(Instant{});
  }
  return entries;
}

template std::string encode(const plan::Plan&);
template std::string encode(const plan::Request&);
template std::string encode(const Entry&);
template std::string encode(const Diagnostic&);
template std::string encode(const TableName&);
template std::string encode(const std::vector<std::string>&);
template plan::Plan decode(std::string_view);
template plan::Request decode(std::string_view);
template Entry decode(std::string_view);
template Diagnostic decode(std::string_view);
template TableName decode(std::string_view);
template std::vector<std::string> decode(std::string_view);

}  // namespace drumlin::state

// ClickHouse has no MERGE, so how a row is changed depends on its table's engine.
#include "dialect/dml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "dialect/types.h"

namespace drumlin {
namespace {

using namespace clauses;
using enum RowAction;

constexpr std::string_view id_column = "_drumlin_id";
// A replicated mutation travels as text in one Keeper node, which holds 1 MB.
constexpr int64_t ids_per_mutation = 5000;

enum class Method {
  mutate,   ///< ALTER UPDATE in place, then INSERT.
  replace,  ///< INSERT, and the engine hides the older row.
  rewrite,  ///< INSERT, then DELETE the older row.
};

bool is_replacing(const Table& table) { return table.storage.engine.contains("Replacing"); }
bool is_replicated(const Table& table) { return table.storage.engine.starts_with("Replicated"); }

std::vector<std::string> layout_columns(const Table& table) {
  return joined({table.storage.sort_key, table.storage.partition_key});
}

std::vector<std::string> identity(const RowTarget& target) {
  std::vector<std::string> names;
  names.reserve(target.key.size() + 1);
  for (const Column& column : target.key) names.push_back(column.name);
  if (target.start) names.push_back(target.start->name);
  return names;
}

// A start time is only ever set where it was NULL.
std::vector<std::string> amended(const RowTarget& target) {
  std::vector<std::string> names = target.amends ? target.written : std::vector<std::string>{};
  if (target.start && !target.start->nullable) std::erase(names, target.start->name);
  return names;
}

// Other replicas cannot read this server's work tables, and a key column refuses updates.
Method method_of(const RowTarget& target) {
  if (is_replacing(target.table)) return Method::replace;
  const auto fixed = layout_columns(target.table);
  const bool moves = std::ranges::any_of(
      amended(target), [&](const std::string& name) { return std::ranges::contains(fixed, name); });
  return moves || is_replicated(target.table) ? Method::rewrite : Method::mutate;
}

// The version and is_deleted columns of a ReplacingMergeTree, as far as it has them.
std::vector<std::string> replacing_columns(const Table& table) {
  std::vector<std::string> names;
  for (const std::string& argument : table.storage.engine_arguments) {
    if (!argument.starts_with('\'')) names.push_back(replace_all(argument, "`", ""));
  }
  return names;
}

// A mutation runs under the server's default profile, which may print times, booleans and decimals
// otherwise than the session does. Their bytes are the same in both.
std::string whatever_the_settings(const std::string& value, const Type& type) {
  if (type.kind == TypeKind::timestamp) {
    return fmt::format("sipHash128(toDateTime64({}, {}, 'UTC'))", value, type.scale);
  }
  const bool varies =
      type.kind == TypeKind::boolean || type.kind == TypeKind::decimal || type.is_nested();
  return varies ? fmt::format("sipHash128({})", value) : value;
}

class ClickHouseDml final : public Dml {
 public:
  ClickHouseDml() : Dml(Engine::clickhouse) {}

  // NaN differs from itself, and a NULL inside an array makes the comparison NULL.
  std::string comparable(std::string_view value, const Type& type) const override {
    const bool as_text =
        type.kind == TypeKind::floating || type.kind == TypeKind::other || type.is_nested();
    return as_text ? fmt::format("toString({})", value) : std::string(value);
  }

  std::string encoded(std::string_view value, const Type& type) const override {
    switch (type.kind) {
      case TypeKind::boolean:
        return fmt::format("CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END", value);
      case TypeKind::timestamp:
        return fmt::format("toString(toUnixTimestamp64Micro(toDateTime64({}, 6)))", value);
      default: return fmt::format("toString({})", value);
    }
  }

  std::string md5(std::string_view text) const override {
    return fmt::format("lower(hex(MD5({})))", text);
  }

  std::string cast(std::string_view value, const Type& type) const override {
    Type plain = type;
    plain.low_cardinality = false;
    return Dml::cast(value, plain);
  }

  std::string null(const Type& type) const override {
    return fmt::format("defaultValueOfTypeName({})",
                       dialect().literal(dialect().types().name(type, true)));
  }

  std::string now() const override { return "now64(6, 'UTC')"; }

  std::string convert_time(std::string_view value, const Type& from,
                           const Type& to) const override {
    if (from == to) return std::string(value);
    const std::string time = fmt::format("toDateTime64({}, {}, 'UTC')", value, to.scale);
    return to == time_type() ? time : cast(time, to);
  }

  std::string time(Instant instant, const Type& type) const override {
    const std::string text = wall_clock(instant, type);
    if (type.kind == TypeKind::date) return cast(fmt::format("'{}'", text), type);
    const std::string time = fmt::format("toDateTime64('{}', {}, 'UTC')", text, type.scale);
    return type == time_type() ? time : cast(time, type);
  }

  std::string next_time(std::string_view value, const Type& type) const override {
    return fmt::format("{} + INTERVAL 1 {}", value, upper(time_unit(type)));
  }

  std::string lead(std::string_view value) const override {
    return fmt::format("LEAD(toNullable({}))", value);
  }

  std::string first_value(std::string_view value) const override {
    return Dml::first_value(value) + " RESPECT NULLS";
  }

  std::string read(const Table& table, std::string_view alias) const override {
    return Dml::read(table, alias) + (is_replacing(table) ? " FINAL" : "");
  }

  // By default the missing side of an outer join reads as 0 or '', and an alias hides a column.
  std::string settled(std::string query) const override {
    return query +
           "\nSETTINGS join_use_nulls = 1, join_default_strictness = 'ALL', "
           "prefer_column_name_to_alias = 1,\n  aggregate_functions_null_for_empty = 0, "
           "output_format_decimal_trailing_zeros = 0,\n  select_sequential_consistency = 1, "
           "count_distinct_implementation = 'uniqExact'";
  }

  bool private_work_tables() const override { return false; }

  std::vector<std::string> create_work_table(const TableName& table, std::string_view query,
                                             const std::vector<Column>& /*key*/) const override {
    return {fmt::format("CREATE TABLE {} ENGINE = MergeTree ORDER BY tuple() AS\n{}",
                        dialect().quote(table), query)};
  }

  Turn turn(const std::vector<TableName>& /*tables*/, const TableName& /*ticket*/) const override {
    return {};
  }

  // A statement goes on after its client has gone, and a mutation even after a restart.
  std::optional<Probes> probes(const TableName& prefix) const override {
    const std::string schema = dialect().literal(prefix.schema);
    // In two pieces, so that one load's probe does not look like work to another's.
    const std::string name =
        fmt::format("concat({}, {})", dialect().literal(prefix.name.substr(0, 1)),
                    dialect().literal(prefix.name.substr(1)));
    const std::string waiting =
        fmt::format("database = {} AND NOT is_done AND position(command, {}) > 0", schema, name);
    return Probes{
        .tables = fmt::format("SELECT name FROM system.tables WHERE database = {} "
                              "AND startsWith(name, {}) ORDER BY name",
                              schema, name),
        .running = fmt::format(
            "SELECT (SELECT count() FROM system.processes WHERE position(query, {}) > 0) + "
            "(SELECT count() FROM system.mutations WHERE {} AND latest_fail_reason = '')",
            name, waiting),
        .cancel = fmt::format("KILL MUTATION WHERE {} SYNC", waiting)};
  }

  // A ReplacingMergeTree would show old rows to every reader who forgets FINAL.
  Storage storage(const std::vector<Column>& key) const override {
    Storage storage{.engine = "MergeTree"};
    for (const Column& column : key) storage.sort_key.push_back(column.name);
    return storage;
  }

  std::optional<std::string> objection(const RowTarget& target,
                                       std::string_view ordered_by) const override {
    const Storage& storage = target.table.storage;
    std::string_view family = storage.engine;
    for (const std::string_view prefix : {"Replicated", "Shared"}) {
      if (family.starts_with(prefix)) family.remove_prefix(prefix.size());
    }
    if (family.empty() || family == "MergeTree") return std::nullopt;
    if (family != "ReplacingMergeTree") {
      return fmt::format("rows of a {} table cannot be changed one by one", storage.engine);
    }
    const std::vector<std::string> wanted = identity(target);
    const std::string list = fmt::to_string(fmt::join(wanted, ", "));
    for (const std::string& name : wanted) {
      if (!std::ranges::contains(storage.sort_key, name) || storage.sorts_indirectly) {
        return fmt::format(
            "its {} would merge rows that must stay apart, as it is not ordered by "
            "exactly ({})",
            storage.engine, list);
      }
    }
    for (const std::string& name : layout_columns(target.table)) {
      if (!std::ranges::contains(wanted, name) || std::ranges::contains(amended(target), name)) {
        return fmt::format(
            "its {} would keep a changed row twice, as {} can change and is in its "
            "sorting or partition key",
            storage.engine, name);
      }
    }
    for (const std::string& name : replacing_columns(target.table)) {
      if (std::ranges::contains(target.written, name) && name != ordered_by &&
          !std::ranges::contains(wanted, name)) {
        return fmt::format(
            "its {} lets {} decide which row stands, and the model may set that to "
            "anything unless it is the @updated_at column",
            storage.engine, name);
      }
    }
    return std::nullopt;
  }

  std::string advice(const Table& table) const override {
    if (!is_replacing(table)) return {};
    return fmt::format("read it with FINAL: a {} shows replaced rows until it has merged them",
                       table.storage.engine);
  }

  bool rewrites(const RowTarget& target) const override {
    return method_of(target) != Method::mutate;
  }

  Items locator(const RowTarget& target, std::string_view prefix) const override {
    return {as(row_id(target, prefix), id_column)};
  }

  std::vector<WriteStep> apply(const RowTarget& target, const ChangeTables& tables) const override {
    const Method method = method_of(target);
    std::vector<WriteStep> steps;
    std::vector<RowAction> carrying = target.start ? std::vector{follow} : std::vector<RowAction>{};
    std::vector<RowAction> changed = target.start ? std::vector{close} : std::vector<RowAction>{};
    if (target.amends) changed.push_back(amend);
    if (method == Method::mutate) {
      steps = mutations(target, tables, changed);
    } else {
      carrying.append_range(changed);
    }
    if (method == Method::replace && replacing_columns(target.table).size() == 2) {
      steps.push_back(forget_deleted(target, tables));
    }

    Items guard;
    if (tables.resumed && method != Method::replace) {
      const Select present{{row_id(target, "")}, read(target.table, ""), managed(target)};
      guard.push_back(row_id(target, "") + " NOT IN " + enclosed(present.text()));
    }
    if (target.carried.empty()) {
      carrying.insert(carrying.begin(), insert);
    } else {
      steps.push_back(insert_step(target, tables.changes, {insert}, false, guard));
    }
    if (!carrying.empty()) {
      steps.push_back(insert_step(target, tables.changes, carrying, true, guard));
    }

    if (method != Method::rewrite) changed.clear();
    if (target.removes) changed.push_back(remove);
    if (!changed.empty()) steps.push_back(deletion(target, tables, changed, id_column, {}));
    return steps;
  }

  // One block is written whole or not at all. A table may drop a block that it has seen before.
  std::string append(const Table& table, const std::vector<std::string>& columns,
                     std::string_view query) const override {
    return Dml::append(table, columns, query) +
           "\nSETTINGS insert_deduplicate = 0, max_insert_threads = 1,\n"
           "  min_insert_block_size_rows = 1000000000000, min_insert_block_size_bytes = 0";
  }

 private:
  static Items managed(const RowTarget& target) {
    return target.start ? target.managed("") : Items{};
  }

  // A rewritten row shares its key and start with its replacement, so its values identify it.
  std::string row_id(const RowTarget& target, std::string_view prefix) const {
    const bool by_value = method_of(target) == Method::rewrite;
    const auto names = by_value ? joined({identity(target), target.written}) : identity(target);
    Items values;
    for (const Column& column : target.table.columns) {
      if (!std::ranges::contains(names, column.name)) continue;
      const std::string value = fmt::format("{}{}", prefix, dialect().quote(column.name));
      values.push_back(whatever_the_settings(value, column.type));
    }
    return fmt::format("hex(sipHash128(toString(tuple{})))", tuple(values));
  }

  // ALTER UPDATE cannot join, but it can look values up in a Join table.
  std::vector<WriteStep> mutations(const RowTarget& target, const ChangeTables& tables,
                                   const std::vector<RowAction>& actions) const {
    if (actions.empty()) return {};
    const std::string lookup = dialect().quote(tables.scratch);
    Select changed{{std::string(id_column), std::string(action_column)},
                   dialect().quote(tables.changes),
                   {has_action("", actions)}};
    for (const std::string& name : target.written) changed.items.push_back(dialect().quote(name));
    std::vector<WriteStep> steps{
        {fmt::format(
             "CREATE TABLE {} ENGINE = Join(ANY, LEFT, {}) SETTINGS join_use_nulls = 0 AS\n{}",
             lookup, id_column, changed.text()),
         actions}};

    const std::string id = row_id(target, "");
    // joinGet splits its table's name at the dot, and takes quotes for part of the name.
    const std::string path = dialect().literal(tables.scratch.schema + "." + tables.scratch.name);
    for (const RowAction action : actions) {
      Items assignments;
      for (const std::string& name : action == close ? target.closing : amended(target)) {
        assignments.push_back(fmt::format("{} = joinGet(\n  {}, {},\n  {}\n)",
                                          dialect().quote(name), path, dialect().literal(name),
                                          hanging(id)));
      }
      const Select ids{
          {std::string(id_column)}, dialect().quote(tables.changes), {has_action("", {action})}};
      const Items where = joined({{id + " IN " + enclosed(ids.text())}, managed(target)});
      steps.push_back({fmt::format("ALTER TABLE {}\n{}\n{}\nSETTINGS mutations_sync = 2, "
                                   "allow_nondeterministic_mutations = 1",
                                   dialect().quote(target.table.name), list("UPDATE", assignments),
                                   conditions("WHERE", where)),
                       {action}});
    }
    return steps;
  }

  // A row that its engine hides as deleted may have a higher version than a new row gets.
  WriteStep forget_deleted(const RowTarget& target, const ChangeTables& tables) const {
    const std::string is_deleted = dialect().quote(replacing_columns(target.table).back());
    return deletion(target, tables, {insert}, row_id(target, ""), {is_deleted + " = 1"});
  }

  // Replicas are sent the ids themselves, a piece at a time.
  WriteStep deletion(const RowTarget& target, const ChangeTables& tables,
                     const std::vector<RowAction>& actions, std::string_view changed_id,
                     const Items& also) const {
    const std::string id = row_id(target, "");
    const std::string table = dialect().quote(target.table.name);
    const Select ids{
        {std::string(changed_id)}, dialect().quote(tables.changes), {has_action("", actions)}};
    Items where = joined({{id + " IN " + enclosed(ids.text())}, also});
    std::string settings = "allow_nondeterministic_mutations = 1";
    const bool in_pieces = is_replicated(target.table);
    if (in_pieces) {
      const Select piece{.items = {"DISTINCT " + as(id, "_drumlin_piece")},
                         .from = table,
                         .where = where,
                         .tail = fmt::format("LIMIT {}", ids_per_mutation)};
      const Select array{{"groupArray(_drumlin_piece)"}, enclosed(piece.text())};
      where = joined({{"has" + tuple({enclosed(array.text()), id})}, also});
      settings =
          "mutations_execute_subqueries_on_initiator = 1,\n"
          "  mutations_max_literal_size_to_replace = 1000000";
    }
    return {fmt::format("ALTER TABLE {} DELETE\n{}\nSETTINGS mutations_sync = 2, {}", table,
                        conditions("WHERE", where), settings),
            actions, in_pieces ? ids_per_mutation : 0};
  }
};

}  // namespace

const Dml& clickhouse_dml() {
  static const ClickHouseDml dml;
  return dml;
}

}  // namespace drumlin

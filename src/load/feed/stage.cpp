#include "load/feed/stage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "dialect/ddl.h"
#include "dialect/dml.h"

namespace drumlin::load {
namespace {

constexpr std::string_view row_word = "_drumlin_row";
constexpr std::string_view mask_word = "_drumlin_sent";

bool by_mutation(const Dialect& dialect) { return dialect.ddl().abilities().mutations; }

}  // namespace

bool replaces_by_key(const Storage& storage, std::span<const std::string> key) {
  const auto in_key = [&](const std::string& name) { return std::ranges::contains(key, name); };
  // The arguments of a replicated engine are quoted. Any other names a version column.
  const auto is_quoted = [](const std::string& argument) { return argument.starts_with('\''); };
  return storage.engine.ends_with("ReplacingMergeTree") &&
         std::ranges::all_of(storage.engine_arguments, is_quoted) &&
         std::ranges::is_permutation(storage.sort_key, key) &&
         std::ranges::all_of(storage.partition_key, in_key);
}

bool needs_defaults(const Table& table, const Batch& batch) {
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    if (column.expression.empty() && column.generation != Generation::identity) return false;
    const auto cells = std::ranges::find(batch.columns(), column.name, &BatchColumn::name);
    if (cells == batch.columns().end()) return false;
    return column.nullable ? cells->sent_count() < batch.rows() : cells->null_count() > 0;
  });
}

std::string stage_word(const TableName& table) {
  return "_drumlin_stage_" + digest(to_string(table)).substr(0, 12);
}

std::string default_of(const Dialect& dialect, const Column& column) {
  if (column.expression.empty()) return dialect.ddl().blank(column);
  return fmt::format("CAST({} AS {})", column.expression, dialect.ddl().type_of(column));
}

bool can_update(const Dialect& dialect, const Table& table, const Column& column) {
  return !by_mutation(dialect) ||
         (!std::ranges::contains(table.storage.sort_key, column.name) &&
          !std::ranges::contains(table.storage.partition_key, column.name));
}

std::string extra_as_text(const Column& extra, const std::string& reference) {
  return extra.type.kind == TypeKind::text ? reference
                                           : fmt::format("CAST({} AS VARCHAR)", reference);
}

void run_staged(Warehouse& warehouse, const std::function<void()>& prepare,
                const std::function<void()>& apply, const std::vector<std::string>& removal) {
  if (warehouse.dialect().traits().transactional_ddl) {
    return warehouse.transact([&] {
      prepare();
      apply();
      for (const std::string& statement : removal) warehouse.execute(statement);
    });
  }
  const auto remove = [&] {
    for (const std::string& statement : removal) warehouse.clean_up(statement);
  };
  try {
    prepare();
    warehouse.transact(apply);
  } catch (const Error&) {
    remove();
    throw;
  }
  remove();
}

TableName work_table(const Dialect& dialect, const TableName& table, std::string_view word) {
  const std::string name = fmt::format("{}_{}", stage_word(table), word);
  const std::string_view temporary = dialect.traits().temporary_schema;
  return temporary.empty() ? sibling(table, dialect.own_name(name))
                           : dialect.parse_table_name(fmt::format("{}.{}", temporary, name));
}

Stage::Stage(Warehouse& warehouse, const Table& table, Batch& batch, int slot,
             std::string_view purpose)
    : warehouse_(warehouse),
      dialect_(warehouse.dialect()),
      table_(table),
      batch_(batch),
      name_(work_table(dialect_, table.name, fmt::format("{}{}", purpose, slot))),
      seen_by_mutations_(by_mutation(dialect_) && purpose != unseen_by_mutations) {
  lookup_ = sibling(name_, name_.name + "_lookup");
  from_stage_ = [this](const std::string& column) { return "s." + dialect_.quote(column); };

  std::vector<const BatchColumn*> partial;
  for (const BatchColumn& column : batch.columns()) {
    if (column.sent_count() == batch.rows()) continue;
    partial.push_back(&column);
    partly_sent_[column.name()] = partial.size();
  }
  BatchColumn numbers(dialect_.own_name(row_word), Type::integer(64), true, batch.rows());
  BatchColumn masks(dialect_.own_name(mask_word), Type::text(), true, batch.rows());
  std::string mask;
  for (size_t row = 0; row < batch.rows(); ++row) {
    numbers.set_integer(row, static_cast<int64_t>(row));
    mask.clear();
    for (const BatchColumn* column : partial) mask += column->is_sent(row) ? '1' : '0';
    masks.set_text(row, mask);
  }
  batch.put(std::move(numbers));
  batch.put(std::move(masks));
}

std::vector<std::string> Stage::removal() const {
  const Ddl& ddl = dialect_.ddl();
  if (!seen_by_mutations_) return {ddl.drop_table(name_)};
  // A mutation outlives its client, and one whose lookup table is gone would block the table.
  return {fmt::format("KILL MUTATION WHERE database = {} AND table = {} AND NOT is_done "
                      "AND position(command, {}) > 0 SYNC",
                      dialect_.literal(table_.name.schema), dialect_.literal(table_.name.name),
                      dialect_.literal(name_.name)),
          ddl.drop_table(lookup_), ddl.drop_table(name_)};
}

void Stage::run(const std::function<void()>& prepare, const std::function<void()>& apply) {
  run_staged(warehouse_, prepare, apply, removal());
}

void Stage::fill() {
  batch_.allow_nulls();
  Table stage{.name = name_};
  for (const BatchColumn& column : batch_.columns()) {
    stage.columns.push_back({.name = column.name(), .type = column.type()});
    stage.columns.back().type.low_cardinality = false;
  }
  for (const std::string& statement : removal()) warehouse_.execute(statement);
  std::string create = dialect_.ddl().create_table(stage);
  if (!dialect_.traits().temporary_schema.empty()) create.insert(create.find(' '), " TEMPORARY");
  warehouse_.execute(create);
  if (batch_.rows() > 0) warehouse_.insert(name_, batch_);
}

// Null for the stage's own columns.
const Column* Stage::column_of(const BatchColumn& staged) const {
  return dialect_.find_column(table_, staged.name());
}

// Empty if every row sent it.
std::string Stage::was_sent(const std::string& column, const Reader& read) const {
  const auto found = partly_sent_.find(column);
  if (found == partly_sent_.end()) return {};
  return fmt::format("substr({}, {}, 1) = '1'", read(dialect_.own_name(mask_word)), found->second);
}

// A column that takes no NULL shows its default while its value is parked.
std::string Stage::new_value(const Column& column, const Reader& read) const {
  const std::string otherwise = default_of(dialect_, column);
  if (otherwise == "NULL") return read(column.name);
  std::string value = read(column.name);
  if (!column.nullable) value = fmt::format("COALESCE({}, {})", value, otherwise);
  const std::string sent = was_sent(column.name, read);
  // ClickHouse stages an array that was not sent as an empty one, not as NULL.
  if (sent.empty() || (!column.nullable && !column.type.is_nested())) return value;
  return fmt::format("CASE WHEN {} THEN {} ELSE {} END", sent, value, otherwise);
}

std::string Stage::updated_value(const Column& column, const std::string& stored,
                                 const Reader& read) const {
  const std::string value = column.nullable ? read(column.name) : new_value(column, read);
  const std::string sent = was_sent(column.name, read);
  return sent.empty() ? value
                      : fmt::format("CASE WHEN {} THEN {} ELSE {} END", sent, value, stored);
}

std::string Stage::stored(const Dialect& dialect, const std::string& column) {
  return (by_mutation(dialect) ? "" : "t.") + dialect.quote(column);
}

std::string Stage::same_keys(std::span<const std::string> key) const {
  std::vector<std::string> equal;
  for (const std::string& name : key)
    equal.push_back(fmt::format("t.{0} = s.{0}", dialect_.quote(name)));
  return fmt::format("{}", fmt::join(equal, " AND "));
}

std::string Stage::has_key(std::span<const std::string> key) const {
  return fmt::format("({0}) IN (SELECT {0} FROM {1})", dialect_.quote_list(key),
                     dialect_.quote(name_));
}

std::string Stage::lacks_key(std::span<const std::string> key) const {
  return batch_.rows() == 0 ? "1 = 1" : fmt::format("NOT COALESCE({}, FALSE)", has_key(key));
}

// Only IN lets ClickHouse use the table's index.
std::string Stage::rows_with(std::span<const std::string> key) const {
  std::string rows = dialect_.ddl().rows_of(table_);
  if (!by_mutation(dialect_)) return rows;
  return fmt::format("(SELECT * FROM {} WHERE {})", rows, has_key(key));
}

std::string Stage::joined_on(std::span<const std::string> key) const {
  return fmt::format("{} AS t JOIN {} AS s ON {}", rows_with(key), dialect_.quote(name_),
                     same_keys(key));
}

std::string Stage::row_number() const { return from_stage_(dialect_.own_name(row_word)); }

std::string Stage::laid_over(const Column& column, const std::string& stored) const {
  const bool staged = std::ranges::contains(batch_.columns(), column.name, &BatchColumn::name);
  return staged ? updated_value(column, stored, from_stage_) : stored;
}

std::vector<size_t> Stage::stored_rows(std::span<const std::string> key) {
  std::vector<size_t> rows = numbers_from(joined_on(key));
  std::ranges::sort(rows);
  return rows;
}

std::vector<size_t> Stage::numbers_from(const std::string& source) {
  std::vector<size_t> rows;
  for (const Row& row : warehouse_.query(fmt::format("SELECT {} FROM {}", row_number(), source)))
    rows.push_back(std::stoul(*row[0]));
  return rows;
}

std::map<size_t, std::string> Stage::stored_extras(std::span<const std::string> key,
                                                   const Column& extra, std::string_view only) {
  const std::string text = extra_as_text(extra, "t." + dialect_.quote(extra.name));
  std::map<size_t, std::string> extras;
  for (Row& row : warehouse_.query(fmt::format("SELECT {0}, {1} FROM {2} WHERE {1} <> '' AND {3}",
                                               row_number(), text, joined_on(key), only))) {
    extras[std::stoul(*row[0])] = std::move(*row[1]);
  }
  return extras;
}

// An identity column has no expression to fall back on, so the rows without it go in apart.
void Stage::insert_where(std::vector<const Column*> columns, const std::string& predicate,
                         size_t from) {
  for (size_t at = from; at < columns.size(); ++at) {
    if (columns[at]->generation != Generation::identity) continue;
    const std::string value = from_stage_(columns[at]->name);
    insert_where(columns, fmt::format("{} AND {} IS NOT NULL", predicate, value), at + 1);
    columns.erase(columns.begin() + static_cast<ptrdiff_t>(at));
    return insert_where(columns, fmt::format("{} AND {} IS NULL", predicate, value), at);
  }
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const Column* column : columns) {
    names.push_back(column->name);
    values.push_back(new_value(*column, from_stage_));
  }
  const std::string list = names.empty() ? "" : fmt::format("({})", dialect_.quote_list(names));
  warehouse_.execute(fmt::format("INSERT INTO {} {}\nSELECT {}\nFROM {} AS s\nWHERE {}",
                                 dialect_.quote(table_.name), list, fmt::join(values, ", "),
                                 dialect_.quote(name_), predicate));
}

std::string Stage::is_new(std::span<const std::string> key) const {
  if (key.empty()) return "TRUE";
  const std::string rows = dialect_.ddl().rows_of(table_);
  if (!by_mutation(dialect_)) {
    return fmt::format("NOT EXISTS (SELECT 1 FROM {} AS t WHERE {})", rows, same_keys(key));
  }
  return fmt::format("({0}) NOT IN (SELECT {0} FROM {1} WHERE {2})", dialect_.quote_list(key), rows,
                     has_key(key));
}

// Empty if every row is.
std::string Stage::is_complete(std::span<const std::string> required) const {
  std::vector<std::string> tests;
  for (const std::string& name : required) {
    const auto staged = std::ranges::find(batch_.columns(), name, &BatchColumn::name);
    if (staged == batch_.columns().end()) return "FALSE";
    if (staged->null_count() > 0) tests.push_back(from_stage_(name) + " IS NOT NULL");
  }
  return fmt::format("{}", fmt::join(tests, " AND "));
}

std::vector<size_t> Stage::incomplete_rows(std::span<const std::string> key,
                                           std::span<const std::string> required) {
  const std::string complete = is_complete(required);
  if (complete.empty()) return {};
  return numbers_from(
      fmt::format("{} AS s WHERE {} AND NOT ({})", dialect_.quote(name_), is_new(key), complete));
}

void Stage::insert_new(std::span<const std::string> key, std::span<const std::string> required) {
  std::vector<const Column*> columns;
  for (const BatchColumn& staged : batch_.columns()) {
    if (const Column* column = column_of(staged)) columns.push_back(column);
  }
  const std::string complete = is_complete(required);
  insert_where(std::move(columns), is_new(key) + (complete.empty() ? "" : " AND " + complete), 0);
}

void Stage::replace_rows(std::span<const std::string> key) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const Column& column : table_.columns) {
    if (column.generation == Generation::computed) continue;
    names.push_back(column.name);
    values.push_back(laid_over(column, "t." + dialect_.quote(column.name)));
  }
  warehouse_.execute(fmt::format("INSERT INTO {} ({})\nSELECT {}\nFROM {}",
                                 dialect_.quote(table_.name), dialect_.quote_list(names),
                                 fmt::join(values, ", "), joined_on(key)));
}

void Stage::refuse_moves(std::span<const std::string> key) {
  for (const BatchColumn& staged : batch_.columns()) {
    const Column* column = column_of(staged);
    if (column == nullptr || can_update(dialect_, table_, *column) ||
        std::ranges::contains(key, column->name)) {
      continue;
    }
    const std::string kept = "t." + dialect_.quote(column->name);
    const std::string differ =
        dialect_.ddl().differ(kept, updated_value(*column, kept, from_stage_), column->type);
    if (warehouse_.query(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1", joined_on(key), differ))
            .empty()) {
      continue;
    }
    throw Error("feed.sort-key-change",
                fmt::format("a record changes {}, which is in the sorting or partition key of {}",
                            column->name, to_string(table_.name)),
                "load into a table that is sorted by the key alone, or add this field to --key");
  }
}

void Stage::update_keys(std::span<const std::string> key) {
  if (by_mutation(dialect_)) {
    if (replaces_by_key(table_.storage, key)) return replace_rows(key);
    if (warehouse_.query(fmt::format("SELECT 1 FROM {} LIMIT 1", joined_on(key))).empty()) return;
    refuse_moves(key);
  }
  std::vector<Match> matches;
  for (const std::string& name : key) matches.push_back({stored(dialect_, name), name});
  update(matches, key);
}

void Stage::update(std::span<const Match> matches, std::span<const std::string> unchanged) {
  std::vector<std::string> left;
  std::vector<std::string> right;
  for (const Match& match : matches) {
    left.push_back(match.stored);
    right.push_back(from_stage_(match.staged));
  }
  // A mutation may print a time, a boolean or a decimal otherwise than this session does.
  const auto as_one = [&](std::vector<std::string> parts) {
    for (auto&& [part, match] : std::views::zip(parts, matches)) {
      const Column* column = dialect_.find_column(table_, match.staged);
      if (column == nullptr || column->type.kind == TypeKind::text) continue;
      part = fmt::format("sipHash128({})", dialect_.dml().cast(part, column->type));
    }
    return fmt::format("toString(tuple({}))", fmt::join(parts, ", "));
  };
  const Reader from_lookup = [&](const std::string& column) {
    return fmt::format("joinGet({}, {}, {})", dialect_.quote(lookup_), dialect_.literal(column),
                       as_one(left));
  };

  std::vector<std::string> assignments;
  for (const BatchColumn& staged : batch_.columns()) {
    const Column* column = column_of(staged);
    if (column == nullptr || !can_update(dialect_, table_, *column) ||
        std::ranges::contains(unchanged, column->name)) {
      continue;
    }
    assignments.push_back(
        fmt::format("{} = {}", dialect_.quote(column->name),
                    updated_value(*column, stored(dialect_, column->name),
                                  by_mutation(dialect_) ? from_lookup : from_stage_)));
  }
  if (assignments.empty()) return;

  const std::string table = dialect_.quote(table_.name);
  const std::string source = dialect_.quote(name_) + " AS s";
  if (!by_mutation(dialect_)) {
    const auto equal = [](const auto& a, const auto& b) { return fmt::format("{} = {}", a, b); };
    warehouse_.execute(fmt::format(
        "UPDATE {} AS t\nSET {}\nFROM {}\nWHERE {}", table, fmt::join(assignments, ", "), source,
        fmt::join(std::views::zip_transform(equal, left, right), " AND ")));
    return;
  }
  warehouse_.execute(
      fmt::format("CREATE TABLE {} ENGINE = Join(ANY, LEFT, _drumlin_key) AS SELECT {} AS "
                  "_drumlin_key, * FROM {}",
                  dialect_.quote(lookup_), as_one(right), source));
  warehouse_.execute(fmt::format("ALTER TABLE {}\nUPDATE {}\nWHERE ({}) IN (SELECT {} FROM {})",
                                 table, fmt::join(assignments, ", "), fmt::join(left, ", "),
                                 fmt::join(right, ", "), source));
}

}  // namespace drumlin::load

#include "load/feed/keys.h"

#include <fmt/format.h>

#include <array>
#include <ranges>
#include <utility>

#include "base/digest.h"
#include "dialect/ddl.h"
#include "dialect/dml.h"
#include "dialect/types.h"

namespace drumlin::load {
namespace {

constexpr std::string_view column_list = "record_key, source_position, is_present, detail";
// A mark's text ends otherwise than a key's.
constexpr std::string_view is_key = "RIGHT(record_key, 1) = ']'";

Batch batch_of(const Table& table, std::span<const KeyRow> rows) {
  std::vector<BatchColumn> cells;
  cells.reserve(table.columns.size());
  for (const Column& column : table.columns)
    cells.emplace_back(column.name, column.type, false, rows.size());
  for (const auto& [at, row] : std::views::enumerate(rows)) {
    cells[0].set_text(at, row.key);
    cells[1].set_text(at, row.position);
    cells[2].set_boolean(at, row.present);
    cells[3].set_text(at, row.detail);
  }
  Batch batch(rows.size());
  for (BatchColumn& cell : cells) batch.put(std::move(cell));
  return batch;
}

}  // namespace

KeyTable::KeyTable(Warehouse& warehouse, const TableName& target)
    : warehouse_(warehouse), dialect_(warehouse.dialect()) {
  const std::string word = "_drumlin_keys_" + digest(dialect_.name_key(target.name)).substr(0, 12);
  const Type text = *dialect_.types().storable(Type::text());
  table_ = {.name = sibling(target, dialect_.own_name(word)),
            .columns = {{dialect_.own_name("record_key"), text, false},
                        {dialect_.own_name("source_position"), text, false},
                        {dialect_.own_name("is_present"), Type::boolean(), false},
                        {dialect_.own_name("detail"), text, false}}};
  if (dialect_.ddl().abilities().mutations)
    table_.storage = {.engine = "ReplacingMergeTree", .sort_key = {table_.columns.front().name}};
}

bool KeyTable::exists() const { return warehouse_.describe_table(table_.name).has_value(); }

void KeyTable::create() {
  std::string create = dialect_.ddl().create_table(table_);
  // Each batch asks, and this is much quicker than the catalogue.
  if (dialect_.engine() != Engine::postgres) {
    warehouse_.execute(create.insert(std::string_view("CREATE TABLE").size(), " IF NOT EXISTS"));
    return;
  }
  if (exists()) return;
  // The other engines find rows without an index. Unlike a B-tree, this takes keys of any length.
  warehouse_.transact([&] {
    warehouse_.execute(create);
    warehouse_.execute(
        fmt::format("CREATE INDEX ON {} USING hash (record_key)", dialect_.quote(table_.name)));
  });
}

std::string KeyTable::position_is(std::string_view comparison, const std::string& position) const {
  return fmt::format("{} {} {}", dialect_.dml().comparable("source_position", Type::text()),
                     comparison, dialect_.literal(position));
}

std::vector<KeyRow> KeyTable::find(std::span<const KeyRow> wanted) {
  Batch batch = batch_of(table_, wanted);
  Stage stage(warehouse_, table_, batch, 0, Stage::unseen_by_mutations);
  const std::array key{table_.columns.front().name};
  const std::string select = fmt::format(
      "SELECT t.record_key, t.source_position, t.is_present, t.detail FROM {} "
      "WHERE {} >= s.source_position",
      stage.joined_on(key), dialect_.dml().comparable("t.source_position", Type::text()));
  std::vector<KeyRow> found;
  const auto read = [&] {
    stage.fill();
    found.clear();
    for (Row& row : warehouse_.query(select)) {
      found.push_back(
          {std::move(*row[0]), std::move(*row[1]), row[2] == "true", std::move(*row[3])});
    }
  };
  stage.run(read, [] {});
  return found;
}

std::vector<std::string> KeyTable::changed_after(const std::string& position) {
  std::vector<std::string> keys;
  for (Row& row :
       warehouse_.query(fmt::format("SELECT record_key FROM {} WHERE is_present AND {}",
                                    dialect_.ddl().rows_of(table_), position_is(">", position)))) {
    keys.push_back(std::move(*row[0]));
  }
  return keys;
}

bool KeyTable::has_present_keys() {
  return !warehouse_
              .query(fmt::format("SELECT 1 FROM {} WHERE is_present LIMIT 1",
                                 dialect_.ddl().rows_of(table_)))
              .empty();
}

std::string KeyTable::forget_until(const std::string& position) const {
  return dialect_.ddl().delete_rows(
      table_, position.empty() ? std::string(is_key)
                               : fmt::format("{} AND {}", is_key, position_is("<=", position)));
}

void KeyTable::erase(const std::string& key) {
  if (!exists()) return;
  const std::string marked = dialect_.literal(key + change_mark);
  warehouse_.execute(dialect_.ddl().delete_rows(
      table_, fmt::format("record_key = {0} OR SUBSTR(record_key, 1, LENGTH({1})) = {1}",
                          dialect_.literal(key), marked)));
}

void KeyTable::drop() { warehouse_.execute(dialect_.ddl().drop_table(table_.name)); }

TableName KeyTable::stage_name() const { return work_table(dialect_, table_.name, "0"); }

std::vector<std::string> KeyTable::update_statements() const {
  const std::string table = dialect_.quote(table_.name);
  const std::string stage = dialect_.quote(stage_name());
  std::vector<std::string> statements;
  if (!replaces_rows()) {
    statements.push_back(fmt::format(
        "DELETE FROM {} WHERE record_key IN (SELECT record_key FROM {})", table, stage));
  }
  statements.push_back(
      fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2}", table, column_list, stage));
  return statements;
}

KeyUpdate::KeyUpdate(Warehouse& warehouse, const TableName& target, std::span<const KeyRow> rows,
                     Staging staging)
    : warehouse_(warehouse), keys_(warehouse, target), batch_(batch_of(keys_.table(), rows)) {
  batch_.set_label(stage_word(target));
  if (!rows.empty() && (staging == Staging::always || !keys_.replaces_rows()))
    stage_.emplace(warehouse, keys_.table(), batch_, 0);
}

void KeyUpdate::apply() {
  if (!stage_) return warehouse_.insert(keys_.table().name, batch_);
  for (const std::string& statement : statements()) warehouse_.execute(statement);
}

void KeyUpdate::fill() {
  if (stage_) stage_->fill();
}

std::vector<std::string> KeyUpdate::statements() const {
  return stage_ ? keys_.update_statements() : std::vector<std::string>();
}

std::vector<std::string> KeyUpdate::removal() const {
  return stage_ ? stage_->removal() : std::vector<std::string>();
}

}  // namespace drumlin::load

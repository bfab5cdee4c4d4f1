#include "load/feed/write.h"

#include <fmt/format.h>

#include <algorithm>

#include "dialect/ddl.h"
#include "load/feed/stage.h"

namespace drumlin::load {
namespace {

// No bulk path can give a default to some rows and not to others.
bool needs_defaults(const Table& table, const Batch& batch) {
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    if (column.expression.empty() && column.generation != Generation::identity) return false;
    const auto cells = std::ranges::find(batch.columns(), column.name, &BatchColumn::name);
    if (cells == batch.columns().end()) return false;
    return column.nullable ? cells->sent_count() < batch.rows() : cells->null_count() > 0;
  });
}

// Writes the intent first, since an append that is repeated without a transaction doubles its rows.
void announce(Warehouse& warehouse, const Table& table, Batch& batch, const Checkpoint& position) {
  const Column* column = warehouse.dialect().find_column(table, batch_word);
  const int64_t id = position.batch_id;
  batch.set_label(stage_word(table.name));
  if (column != nullptr) {
    BatchColumn marks(column->name, column->type, column->nullable, batch.rows());
    for (size_t row = 0; row < batch.rows(); ++row) marks.set_integer(row, id);
    batch.put(std::move(marks));
  }
  position.record(warehouse, static_cast<int64_t>(batch.rows()),
                  column != nullptr ? BatchStatus::begun : BatchStatus::begun_unmarked);
}

}  // namespace

std::vector<NeededColumn> writer_columns(const Dialect& dialect, bool keyed) {
  if (keyed || dialect.traits().transactions) return {};
  return {{.name = dialect.own_name(batch_word),
           .type = Type::integer(64),
           .reason = "tells an interrupted load which rows arrived"}};
}

Storage writer_storage(const Dialect& dialect, const std::vector<std::string>& key) {
  if (key.empty() || !dialect.ddl().abilities().mutations) return {};
  return {.engine = "ReplacingMergeTree", .sort_key = key};
}

bool takes_any_order(const Table& table) {
  const auto is_numbered = [](const Column& column) {
    return column.generation == Generation::identity ||
           column.generation == Generation::identity_always ||
           column.expression.contains("nextval");
  };
  const std::string& engine = table.storage.engine;
  return table.unique_keys.empty() && table.dependents.empty() &&
         std::ranges::none_of(table.columns, is_numbered) &&
         (engine.empty() || (engine.ends_with("MergeTree") && !engine.ends_with("ingMergeTree")));
}

// Deleting them by key would be quicker, but could remove a row that another writer has just added.
void drop_superseded(Warehouse& warehouse, const Table& table) {
  if (!table.storage.engine.ends_with("ReplacingMergeTree")) return;
  const std::string name = warehouse.dialect().quote(table.name);
  const std::vector<Row> counts = warehouse.query(
      fmt::format("SELECT (SELECT count() FROM {0}), (SELECT count() FROM {0} FINAL)", name));
  if (counts[0][0] != counts[0][1]) warehouse.execute(fmt::format("OPTIMIZE TABLE {} FINAL", name));
}

void write(Warehouse& warehouse, const Table& table, Batch batch, const Write& how) {
  const Traits& traits = warehouse.dialect().traits();
  const auto log = [&] {
    if (!how.position) return;
    how.position->record(warehouse, static_cast<int64_t>(batch.rows()), BatchStatus::stored);
  };
  if (batch.rows() == 0) return log();
  if (how.key.empty() && how.position && !traits.transactions) {
    announce(warehouse, table, batch, *how.position);
  }
  if (how.key.empty() && !needs_defaults(table, batch)) {
    return warehouse.transact([&] {
      warehouse.insert(table.name, batch);
      log();
    });
  }

  Stage stage(warehouse, table, batch, how.slot);
  const auto prepare = [&] {
    stage.fill();
    if (how.key.empty()) return;
    how.report_incomplete(stage.incomplete_rows(how.key, how.required));
    if (how.extra == nullptr) return;
    std::map<size_t, std::string> stored = stage.stored_extras(how.key, *how.extra);
    if (stored.empty()) return;
    batch.put(how.merge_extra(std::move(stored)));
    stage.fill();
  };
  stage.run(prepare, [&] {
    if (!how.key.empty()) stage.update_keys(how.key);
    stage.insert_new(how.key, how.required);
    log();
  });
}

}  // namespace drumlin::load

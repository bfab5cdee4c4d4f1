#include "load/feed/write.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dialect/clauses.h"
#include "dialect/ddl.h"
#include "load/feed/stage.h"
#include "load/feed/upsert.h"

namespace drumlin::load {
namespace {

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

void append(Warehouse& warehouse, const Table& table, Batch& batch, const Write& how) {
  if (how.position && !warehouse.dialect().traits().transactions)
    announce(warehouse, table, batch, *how.position);
  if (!needs_defaults(table, batch)) {
    return warehouse.transact([&] {
      warehouse.insert(table.name, batch);
      how.record(warehouse, batch.rows());
    });
  }
  Stage stage(warehouse, table, batch, how.slot);
  stage.run([&] { stage.fill(); },
            [&] {
              stage.insert_new({}, how.required);
              how.record(warehouse, batch.rows());
            });
}

}  // namespace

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

void write(Warehouse& warehouse, const Table& table, Batch batch, const Write& how, Batch removed) {
  if (!how.key.empty()) return upsert(warehouse, table, batch, removed, how);
  if (batch.rows() > 0) return append(warehouse, table, batch, how);
  how.record(warehouse, 0);
}

void truncate(Warehouse& warehouse, const Table& table, Batch kept, const std::string& until,
              const Write& how) {
  Stage stage(warehouse, table, kept, how.slot);
  KeyUpdate floor(warehouse, table.name, how.orders, KeyUpdate::Staging::if_needed);
  const auto prepare = [&] {
    floor.fill();
    stage.fill();
  };
  const auto apply = [&] {
    warehouse.execute(warehouse.dialect().ddl().delete_rows(table, stage.lacks_key(how.key)));
    warehouse.execute(KeyTable(warehouse, table.name).forget_until(until));
    floor.apply();
  };
  run_staged(warehouse, prepare, apply, clauses::joined({stage.removal(), floor.removal()}));
}

}  // namespace drumlin::load

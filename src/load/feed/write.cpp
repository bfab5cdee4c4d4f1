#include "load/feed/write.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "dialect/clauses.h"
#include "dialect/ddl.h"
#include "load/feed/removal.h"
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

void record(Warehouse& warehouse, const Write& how, size_t rows) {
  if (how.position)
    how.position->record(warehouse, static_cast<int64_t>(rows), BatchStatus::stored);
}

void append(Warehouse& warehouse, const Table& table, Batch& batch, const Write& how) {
  if (how.position && !warehouse.dialect().traits().transactions)
    announce(warehouse, table, batch, *how.position);
  if (!needs_defaults(table, batch)) {
    return warehouse.transact([&] {
      warehouse.insert(table.name, batch);
      record(warehouse, how, batch.rows());
    });
  }
  Stage stage(warehouse, table, batch, how.slot);
  stage.run([&] { stage.fill(); },
            [&] {
              stage.insert_new({}, how.required);
              record(warehouse, how, batch.rows());
            });
}

// The rows whose keys are new, or will be once the batch's deletes are done, and that lack a value.
std::vector<size_t> incomplete_rows(Stage& stage, const Batch& batch, const Write& how) {
  std::vector<size_t> rows = stage.incomplete_rows(how.key, how.required);
  for (const std::string& name : how.required) {
    const auto cells = std::ranges::find(batch.columns(), name, &BatchColumn::name);
    rows.append_range(how.fresh | std::views::filter([&](size_t row) {
                        return cells == batch.columns().end() || cells->is_null(row);
                      }));
  }
  return rows;
}

void stage_rows(Stage& stage, Batch& batch, const Write& how) {
  stage.fill();
  if (const std::vector<size_t> rows = incomplete_rows(stage, batch, how); !rows.empty())
    how.report_incomplete(rows);
  if (how.extra == nullptr) return;
  std::map<size_t, std::string> stored = stage.stored_extras(how.key, *how.extra);
  if (stored.empty()) return;
  batch.put(how.merge_extra(std::move(stored)));
  stage.fill();
}

// Without a transaction, the keys' positions come last: until then a replay does it all again.
void upsert(Warehouse& warehouse, const Table& table, Batch& batch, Batch& removed,
            const Write& how) {
  std::optional<Stage> rows;
  std::optional<Stage> gone;
  KeyUpdate orders(warehouse, table.name, how.orders);
  std::vector<std::string> removal = orders.removal();
  if (batch.rows() > 0)
    removal.append_range(rows.emplace(warehouse, table, batch, how.slot).removal());
  if (removed.rows() > 0)
    removal.append_range(gone.emplace(warehouse, table, removed, how.slot, "gone").removal());
  const auto prepare = [&] {
    orders.fill();
    if (gone) gone->fill();
    if (rows) stage_rows(*rows, batch, how);
  };
  const auto apply = [&] {
    if (gone) remove_matching(warehouse, table, gone->has_key(how.key));
    if (rows) {
      rows->update_keys(how.key);
      rows->insert_new(how.key, how.required);
      if (replaces_by_key(table.storage, how.key))
        remove_replaced(warehouse, table, how.key, rows->has_key(how.key));
    }
    for (const std::string& statement : orders.statements()) warehouse.execute(statement);
    record(warehouse, how, batch.rows());
  };
  run_staged(warehouse, prepare, apply, removal);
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
  record(warehouse, how, 0);
}

void truncate(Warehouse& warehouse, const Table& table, Batch kept, const std::string& until,
              const Write& how) {
  Stage stage(warehouse, table, kept, how.slot);
  KeyUpdate floor(warehouse, table.name, how.orders);
  const auto prepare = [&] {
    floor.fill();
    stage.fill();
  };
  const auto apply = [&] {
    warehouse.execute(warehouse.dialect().ddl().delete_rows(table, stage.lacks_key(how.key)));
    warehouse.execute(KeyTable(warehouse, table.name).forget_until(until));
    for (const std::string& statement : floor.statements()) warehouse.execute(statement);
  };
  run_staged(warehouse, prepare, apply, clauses::joined({stage.removal(), floor.removal()}));
}

}  // namespace drumlin::load

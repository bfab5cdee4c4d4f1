// Staging a batch and joining it to the table costs several times what loading it does. So rows are
// loaded as they are where that gives the same table: if their keys are new, or if they leave
// nothing of the rows that they replace.
#include "load/feed/upsert.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>
#include <utility>

#include "batch/selection.h"
#include "load/feed/removal.h"
#include "load/feed/stage.h"

namespace drumlin::load {
namespace {

// For fewer, a stage of the keys alone costs as much as it may save.
constexpr size_t many_rows = 2000;

class Upsert {
 public:
  Upsert(Warehouse& warehouse, const Table& table, Batch& batch, Batch& removed, const Write& how)
      : warehouse_(warehouse),
        dialect_(warehouse.dialect()),
        table_(table),
        batch_(batch),
        how_(how),
        replaces_(replaces_by_key(table.storage, how.key)),
        orders_(warehouse, table.name, how.orders, KeyUpdate::Staging::if_needed) {
    if (removed.rows() > 0) gone_.emplace(warehouse, table, removed, how.slot, "gone");
    batch.set_label(stage_word(table.name));
  }

  void write() {
    const bool as_it_is = !needs_defaults(table_, batch_) && has_required();
    if (batch_.rows() == 0 || (as_it_is && is_in_empty_range())) {
      commit({}, [] {}, [&] { warehouse_.insert(table_.name, batch_); });
    } else if (as_it_is && (can_replace() || batch_.rows() >= many_rows)) {
      look_up_keys();
    } else {
      merge();
    }
  }

 private:
  const BatchColumn* cells_of(const std::string& column) const {
    const auto found = std::ranges::find(batch_.columns(), column, &BatchColumn::name);
    return found == batch_.columns().end() ? nullptr : &*found;
  }

  bool has_required() const {
    return std::ranges::all_of(how_.required, [&](const std::string& name) {
      const BatchColumn* cells = cells_of(name);
      return cells != nullptr && cells->null_count() == 0;
    });
  }

  // So it is for a snapshot, and for new rows that a sequence numbers.
  bool is_in_empty_range() const {
    const BatchColumn& key = *cells_of(how_.key.front());
    if (key.layout() != drumlin::Layout::integer) return false;
    const auto [least, most] =
        std::ranges::minmax(std::views::iota(0UZ, batch_.rows()) |
                            std::views::transform([&](size_t row) { return key.integer(row); }));
    return warehouse_
        .query(fmt::format("SELECT 1 FROM {} WHERE {} BETWEEN {} AND {} LIMIT 1",
                           dialect_.quote(table_.name), dialect_.quote(key.name()), least, most))
        .empty();
  }

  // DuckDB has no triggers, so with no key to refer to, nothing can tell a delete and an insert
  // from an update. They take a fraction of its time.
  bool can_replace() const {
    const auto is_given = [&](const Column& column) {
      const BatchColumn* cells = cells_of(column.name);
      return column.generation == Generation::computed ||
             (cells != nullptr && cells->sent_count() == batch_.rows());
    };
    return (replaces_ || (dialect_.engine() == Engine::duckdb && table_.unique_keys.empty())) &&
           std::ranges::all_of(table_.columns, is_given);
  }

  // Whether the batch has changed.
  bool take_in_extras(Stage& stage) {
    if (how_.extra == nullptr) return false;
    std::map<size_t, std::string> stored = stage.stored_extras(how_.key, *how_.extra);
    if (stored.empty()) return false;
    batch_.put(how_.merge_extra(std::move(stored)));
    return true;
  }

  // A row whose key is deleted first is new.
  std::vector<size_t> without_fresh(const std::vector<size_t>& rows) const {
    std::vector<size_t> others;
    std::ranges::set_difference(rows, how_.fresh, std::back_inserter(others));
    return others;
  }

  // Stages the keys alone, and then only the rows that must be joined to stored ones.
  void look_up_keys() {
    Batch key_cells(batch_.rows());
    for (const std::string& name : how_.key) key_cells.put(*cells_of(name));
    Stage keys(warehouse_, table_, key_cells, how_.slot, Stage::unseen_by_mutations);
    Batch updates(0);
    std::optional<Stage> joined(std::in_place, warehouse_, table_, updates, how_.slot);
    std::vector<size_t> stored;
    bool joins = false;
    const auto prepare = [&] {
      keys.fill();
      stored = keys.stored_rows(how_.key);
      if (!stored.empty()) take_in_extras(keys);
      // Rows that share a key are each updated, and stay.
      const bool shared = std::ranges::adjacent_find(stored) != stored.end();
      stored.erase(std::ranges::unique(stored).begin(), stored.end());
      stored = without_fresh(stored);
      joins = !stored.empty() && (shared || !can_replace());
      if (!joins) return;
      updates = select_rows(batch_, stored);
      joined.emplace(warehouse_, table_, updates, how_.slot).fill();
    };
    const auto write_rows = [&] {
      const std::string is_staged = keys.has_key(how_.key);
      if (joins) {
        joined->update_keys(how_.key);
        std::vector<size_t> others;
        std::ranges::set_difference(std::views::iota(0UZ, batch_.rows()), stored,
                                    std::back_inserter(others));
        warehouse_.insert(table_.name, select_rows(batch_, others));
      } else {
        if (!stored.empty() && !replaces_) remove_matching(warehouse_, table_, is_staged);
        warehouse_.insert(table_.name, batch_);
      }
      if (!stored.empty() && replaces_) remove_replaced(warehouse_, table_, how_.key, is_staged);
    };
    std::vector<std::string> removal = keys.removal();
    removal.append_range(joined->removal());
    commit(std::move(removal), prepare, write_rows);
  }

  // The rows whose keys are new, or will be once the deletes are done, and that lack a value.
  std::vector<size_t> incomplete_rows(Stage& stage) const {
    std::vector<size_t> rows = stage.incomplete_rows(how_.key, how_.required);
    for (const std::string& name : how_.required) {
      const BatchColumn* cells = cells_of(name);
      rows.append_range(how_.fresh | std::views::filter([&](size_t row) {
                          return cells == nullptr || cells->is_null(row);
                        }));
    }
    return rows;
  }

  void merge() {
    Stage stage(warehouse_, table_, batch_, how_.slot, replaces_ ? Stage::unseen_by_mutations : "");
    const auto prepare = [&] {
      stage.fill();
      if (const std::vector<size_t> rows = incomplete_rows(stage); !rows.empty())
        how_.report_incomplete(rows);
      if (take_in_extras(stage)) stage.fill();
    };
    commit(stage.removal(), prepare, [&] {
      stage.update_keys(how_.key);
      stage.insert_new(how_.key, how_.required);
      if (replaces_) remove_replaced(warehouse_, table_, how_.key, stage.has_key(how_.key));
    });
  }

  // Without a transaction, the keys' positions come last: until then a replay does it all again.
  void commit(std::vector<std::string> removal, const std::function<void()>& prepare,
              const std::function<void()>& write_rows) {
    removal.append_range(orders_.removal());
    if (gone_) removal.append_range(gone_->removal());
    const auto prepare_all = [&] {
      orders_.fill();
      if (gone_) gone_->fill();
      prepare();
    };
    const auto apply = [&] {
      if (gone_) remove_matching(warehouse_, table_, gone_->has_key(how_.key));
      write_rows();
      orders_.apply();
      how_.record(warehouse_, batch_.rows());
    };
    run_staged(warehouse_, prepare_all, apply, removal);
  }

  Warehouse& warehouse_;
  const Dialect& dialect_;
  const Table& table_;
  Batch& batch_;
  const Write& how_;
  bool replaces_;
  KeyUpdate orders_;
  std::optional<Stage> gone_;
};

}  // namespace

void upsert(Warehouse& warehouse, const Table& table, Batch& batch, Batch& removed,
            const Write& how) {
  Upsert(warehouse, table, batch, removed, how).write();
}

}  // namespace drumlin::load

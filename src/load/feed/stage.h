// A batch in a table of its own, and the statements that bring its rows into a feed's table.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/batch.h"
#include "warehouse/warehouse.h"

namespace drumlin::load {

/// Starts the names of the table's stages, and labels its batches while they are written.
std::string stage_word(const TableName& table);

/// SQL for what a column gets when a writer leaves it out.
std::string default_of(const Dialect& dialect, const Column& column);

/// Whether the batch must be staged to be added: no bulk path gives a default to some rows only.
bool needs_defaults(const Table& table, const Batch& batch);

/// Whether an update may set the column. Not so in ClickHouse's sorting and partition keys.
bool can_update(const Dialect& dialect, const Table& table, const Column& column);

/// SQL that reads `_extra`, which `reference` names, as text.
std::string extra_as_text(const Column& extra, const std::string& reference);

/// Whether inserting a row takes the place of the one with its key, whatever else it holds.
bool replaces_by_key(const Storage& storage, std::span<const std::string> key);

/// Runs `prepare`, which makes work tables, then `apply`, whose statements take effect together if
/// the engine can see to that. Both may run again. `removal` drops those tables, failure or not.
void run_staged(Warehouse& warehouse, const std::function<void()>& prepare,
                const std::function<void()>& apply, const std::vector<std::string>& removal);

/// A work table of the feed of `table`. It ends with its connection, if the engine has such.
TableName work_table(const Dialect& dialect, const TableName& table, std::string_view word);

/// Statements call the stage `s` and the table `t`.
class Stage {
 public:
  /// An expression over the table's row, and the staged column that must equal it.
  struct Match {
    std::string stored;
    std::string staged;
  };

  /// The purpose of a stage that no mutation will name, which is quicker to make and remove.
  static constexpr std::string_view unseen_by_mutations = "read";

  /// Readies the batch. It must outlive the stage, as must the table. Writers that work on one
  /// table at the same time need different slots, and one writer's stages different purposes.
  Stage(Warehouse& warehouse, const Table& table, Batch& batch, int slot,
        std::string_view purpose = {});
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  /// run_staged() for this stage alone.
  void run(const std::function<void()>& prepare, const std::function<void()>& apply);
  /// Makes the stage anew from the batch as it is now.
  void fill();
  const TableName& name() const { return name_; }
  /// The statements that remove it.
  std::vector<std::string> removal() const;

  /// A FROM item: the staged rows beside the table's rows that have their keys.
  std::string joined_on(std::span<const std::string> key) const;
  /// The table's rows, or at least those that have the staged keys.
  std::string rows_with(std::span<const std::string> key) const;
  /// A predicate on the table's row, whose columns need no prefix: its key is staged.
  std::string has_key(std::span<const std::string> key) const;
  /// Its opposite, which does not read an empty stage.
  std::string lacks_key(std::span<const std::string> key) const;
  /// The batch's row that a staged one is.
  std::string row_number() const;
  /// What a column is once the staged row is laid over a row that has `stored` in it.
  std::string laid_over(const Column& column, const std::string& stored) const;

  /// The batch's rows whose keys the table has, in order, and each as often as it has that.
  std::vector<size_t> stored_rows(std::span<const std::string> key);
  /// What the stored rows with these keys have in `_extra`, by the batch's row. `only` is a
  /// predicate on the stored row.
  std::map<size_t, std::string> stored_extras(std::span<const std::string> key, const Column& extra,
                                              std::string_view only = "TRUE");
  /// The rows whose key the table lacks, and that have no value for one of the `required` columns.
  std::vector<size_t> incomplete_rows(std::span<const std::string> key,
                                      std::span<const std::string> required);
  /// Adds the other rows whose key the table lacks or, with no key, every row.
  void insert_new(std::span<const std::string> key, std::span<const std::string> required);
  /// Sets, in the rows with these keys, the cells that were sent.
  void update_keys(std::span<const std::string> key);
  void update(std::span<const Match> matches, std::span<const std::string> unchanged = {});

  /// A column of the table, as update() can refer to it.
  static std::string stored(const Dialect& dialect, const std::string& column);

 private:
  using Reader = std::function<std::string(const std::string& column)>;

  const Column* column_of(const BatchColumn& staged) const;
  std::string was_sent(const std::string& column, const Reader& read) const;
  std::string new_value(const Column& column, const Reader& read) const;
  std::string updated_value(const Column& column, const std::string& stored,
                            const Reader& read) const;
  std::vector<size_t> numbers_from(const std::string& source);
  std::string same_keys(std::span<const std::string> key) const;
  std::string is_new(std::span<const std::string> key) const;
  std::string is_complete(std::span<const std::string> required) const;
  void insert_where(std::vector<const Column*> columns, const std::string& predicate, size_t from);
  void replace_rows(std::span<const std::string> key);
  void refuse_moves(std::span<const std::string> key);

  Warehouse& warehouse_;
  const Dialect& dialect_;
  const Table& table_;
  Batch& batch_;
  TableName name_;
  bool seen_by_mutations_;
  /// ClickHouse's updates look the staged rows up in this.
  TableName lookup_;
  /// The columns that only some rows sent, each with its place in a row's mask, from 1.
  std::map<std::string, size_t> partly_sent_;
  Reader from_stage_;
};

}  // namespace drumlin::load

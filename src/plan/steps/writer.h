// What the files of this folder share: the table as the steps so far leave it, and ways to say
// things.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/steps/steps.h"

namespace drumlin::plan {

using Actions = std::vector<Action>;

/// Follows the name of a column that a rollback has masked, and that of its table in the view's.
constexpr std::string_view masked_suffix = "__masked";

Action change(std::string sql, std::vector<Fact> done = {});
Actions changes(std::span<const std::string> statements);
/// The actions, each skipped if the fact holds.
Actions unless(const Fact& fact, Actions actions);

class Writer {
 public:
  explicit Writer(const Site& site);

  const Site& site;
  const Dialect& dialect;
  const Ddl& ddl;
  Table table;
  Layout layout;

  /// A step that runs in a transaction if the engine's DDL can.
  Step atomic_step(std::string title) const;
  /// Adds the step, with the hazards and size of a rewrite if it is one.
  void add(Step step);

  std::string quote(std::string_view name) const { return dialect.quote(name); }
  std::string name() const { return dialect.quote(table.name); }
  /// The column as it is after the steps so far.
  Column column(std::string_view name) const;
  Column& column_to_edit(std::string_view name);
  /// A name that no column has: `name` + `suffix`, with a number if need be.
  std::string free_name(std::string_view name, std::string_view suffix) const;
  /// Names a new table beside this one.
  TableName new_copy(std::string_view purpose);
  /// Names one that lasts for only a few statements.
  TableName scratch() const;
  TableName masking_view() const;

  Fact has(std::string column) const { return {table.name, std::move(column), true}; }
  Fact lacks(std::string column) const { return {table.name, std::move(column), false}; }

  /// Each clause, on each layer of the table. With `done`, on those of which that does not hold.
  Actions alter(std::span<const std::string> clauses, const std::optional<Fact>& done = {}) const;
  Actions alter(const std::string& clause, const std::optional<Fact>& done = {}) const;
  /// The same for a clause that takes something away, which must reach the outer layer first.
  Actions alter_inwards(const std::string& clause, const Fact& done) const;
  Action update(std::string_view column, std::string_view value, std::string_view predicate) const;
  std::string count(std::string_view predicate) const;
  /// No row may satisfy the predicate.
  Action check(std::string_view predicate, std::string code, std::string problem) const;
  Action check_converts(const Column& from, const Type& to) const;
  /// Deleting these rows must reach no other table.
  Actions check_no_cascade(std::string_view predicate) const;
  Actions lock() const;
  /// No earlier mutation may be pending.
  Actions await_mutations() const;
  /// No node may already have one of these columns with another type.
  Actions check_unclaimed(std::span<const Column> columns) const;
  /// Every node must have these columns.
  Actions await_agreement(std::span<const Column> columns) const;

  /// Makes the step and its undo take off what stands in the way of changing the column.
  void detach(Step& step, const std::string& column, std::vector<std::string> kinds,
              bool undo_only = false) const;
  /// Makes the step and its undo rewrite the triggers of earlier plans that name the column.
  void renew_triggers(Step& step, const Column& before, const Column& after) const;
  /// Drops the copy if none of its rows satisfies the predicate.
  Action drop_if_none(const TableName& copy, std::string_view predicate) const;
  /// Adds to the step's undo: copy the rows that satisfy the predicate, then drop the columns or,
  /// where the engine can, mask them. The predicate is made for the names that the columns then
  /// have.
  void set_aside(Step& step, std::span<const Column> columns,
                 const std::function<std::string(const Column&)>& worth_keeping,
                 bool may_mask = true);
  void warn_of_new_column(Step& step) const;
  void warn_of_readers(Step& step) const;
};

void add_columns(Writer& writer, std::span<const AddColumn> added);
void create_table(Writer& writer, const CreateTable& create);
void widen_in_place(Writer& writer, const WidenColumn& widen);
/// Adds the step, with an undo that gives the column its narrow type again.
void add_with_narrowing(Writer& writer, Step step, const Column& narrow, const Column& wide);
/// Makes the undo of the last step begin by moving the rows with NULL in the column aside.
void clear_nulls(Writer& writer, const Column& column);
void allow_null(Writer& writer, const AllowNull& allow);
void rename_in_place(Writer& writer, const RenameColumn& rename);
void drop_unique_key(Writer& writer, const UniqueKey& key);

/// `canary`: a slice of keys goes first.
void convert_in_phases(Writer& writer, const std::string& column, const Type& to, bool canary);
void rename_in_phases(Writer& writer, const RenameColumn& rename);
void join_columns(Writer& writer, const JoinColumns& join);
void retire_column(Writer& writer, const KeptColumn& kept);

void rebuild(Writer& writer, std::span<const Edit> edits);

void run_statement(Writer& writer, const Statement& statement);

/// These add steps that have only an undo. `untouched` are the columns that the statement leaves.
void bring_column_back(Writer& writer, const Column& dropped, const TableName& backup,
                       const std::vector<std::string>& untouched);
/// `computes`: the statement does more to the values than cast them.
void bring_type_back(Writer& writer, const Column& before, const Type& type, bool computes,
                     const TableName& backup, const std::vector<std::string>& untouched);
void bring_nullability_back(Writer& writer, const Column& before);
/// Returns the table to which the rows written since go.
TableName bring_rows_back(Writer& writer, const TableName& backup);
/// Adds to the step's undo.
void bring_table_back(Writer& writer, Step& step, const TableName& backup);

/// A last step, if the site has values that an earlier rollback of these gaps set aside.
void put_back(Writer& writer, std::span<const Gap> gaps);

/// A step that creates the table's schema if that is missing.
void create_schema(Writer& writer);
/// Adds to the step's undo: move the table out of the way, and drop it if it is empty.
void set_table_aside(Writer& writer, Step& step);

}  // namespace drumlin::plan

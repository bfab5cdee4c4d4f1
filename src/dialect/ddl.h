// The text of schema changes, and what each engine can change in place.
//
// The base class writes standard SQL, and each engine overrides where it differs. Parameters named
// `value`, `predicate` or `clause` are SQL; names are stored names.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/dialect.h"

namespace drumlin {

/// How an engine can widen a column.
enum class Widening { metadata, rewrite, refused };

/// How a second column can be made to follow what other writers put in the first.
enum class Following { trigger, expression, none };

/// Something built on a column, which has to be taken off while that column is changed.
struct Attachment {
  /// view, index, key or grant. A "constraint" or a "definition" cannot be taken off, and
  /// `restore` is then its part of CREATE TABLE. A "referrer" is a foreign key to the table, or a
  /// "cascade" if it passes deletes on; `restore` is then the key that it needs, if that is known.
  std::string kind;
  std::string name;
  /// Empty if it goes with an earlier attachment.
  std::string drop;
  std::string restore;
};

/// Two columns that a trigger keeps in step. Their expressions are their defaults.
struct ColumnPair {
  /// Names the trigger.
  std::string label;
  Column old_column;
  Column new_column;
  /// Writes to the new column reach the old one too.
  bool both_ways = false;
};

/// Values for some rows of a table, from another one.
struct Lookup {
  /// Has at most one row for each value of `_drumlin_row`, with the values `_drumlin_1` and so on.
  std::string select;
  /// What `_drumlin_row` is for a row of the table.
  std::string row;
  /// The columns that take the values, in rows for which the predicate holds.
  std::vector<std::string> columns;
  std::string predicate;
  /// A name that the statements may use for a table of their own.
  TableName scratch;
};

struct DdlAbilities {
  Following following = Following::none;
  /// An update is a background rewrite of whole parts, so there is no gain in slicing it.
  bool mutations = false;
  /// One statement can rename two columns, or exchange two tables.
  bool swaps = false;
  /// A column in a key can be changed only by copying the table.
  bool rebuilds_for_keys = false;
  /// A column's default can be set and dropped after the column is made.
  bool changes_defaults = true;
  /// Any index stands in the way of altering any column.
  bool indexes_block_changes = false;
  /// A column that is made computed keeps its values, and is left out of * and of inserts.
  bool masks = false;
};

class Ddl {
 public:
  Ddl(Engine engine, DdlAbilities abilities)
      : dialect_(Dialect::of(engine)), abilities_(abilities) {}
  virtual ~Ddl() = default;

  const DdlAbilities& abilities() const { return abilities_; }
  virtual Widening widening(const Type& from, const Type& to) const = 0;
  virtual bool can_be_null(const Type& /*type*/) const { return true; }
  /// The column's type, as a definition and the catalogue spell it.
  std::string type_of(const Column& column) const;

  // Whole tables.
  virtual std::string create_schema(const TableName& table) const;
  /// With all that is in it.
  virtual std::string drop_schema(std::string_view schema) const;
  /// Counts 1 if the table's schema exists. Creating one that does can still need a privilege.
  virtual std::string count_schema(const TableName& table) const;
  /// Selects the names of the tables in the same schema.
  virtual std::string neighbours(const TableName& table) const;
  std::string create_table(const Table& table, std::span<const std::string> constraints = {}) const;
  /// Makes `after` under its name, with all else that `definition` attachments say of `before`.
  /// The two have the same columns in the same order, but for their names and types.
  virtual std::string create_rebuilt(const Table& before, const Table& after,
                                     std::span<const Attachment> attachments) const;
  std::string drop_table(const TableName& table) const;
  virtual std::string rename_table(const TableName& table, const TableName& to) const;
  /// Only where abilities().swaps.
  std::string exchange_tables(const TableName& a, const TableName& b) const;
  /// A statement that makes a zero-copy clone. Empty if this table cannot have one.
  virtual std::string clone(const Table& /*table*/, const TableName& /*copy*/) const { return {}; }
  /// One statement, after which the table is whole or absent.
  virtual std::string create_as(const TableName& table, std::string_view select) const;
  /// One statement that makes a copy with at least the rows for which the predicate holds.
  virtual std::string copy_rows(const Table& table, const TableName& copy,
                                std::string_view predicate) const;
  /// Makes a copy, as like the table as can be, of the rows that `filter` (WHERE, LIMIT) leaves.
  virtual std::vector<std::string> copy_sample(const Table& table, const TableName& copy,
                                               std::string_view filter) const;
  /// Holds off other writers until the transaction ends. Empty if there is no need or no way.
  virtual std::string lock(const TableName& /*table*/) const { return {}; }

  // Columns. These give clauses for alter().
  /// The tables that a change to this one must reach, the one that holds the rows first.
  virtual std::vector<TableName> layers(const Table& table) const { return {table.name}; }
  virtual std::string alter(const Table& table, const TableName& layer,
                            std::string_view clause) const;
  /// `after` is the column that they should follow, where the engine can place them.
  virtual std::vector<std::string> add_columns(std::span<const Column> columns,
                                               std::string_view after) const;
  std::string drop_column(std::string_view column) const;
  std::string rename_column(std::string_view column, std::string_view to) const;
  /// `value` computes the new value, where the engine takes one. Empty: a plain cast.
  virtual std::string retype(const Column& to, std::string_view value) const;
  /// Makes the column as nullable as `to` says.
  virtual std::vector<std::string> set_nullable(const Column& to) const;
  /// Gives the column `to`'s expression, or takes its expression away.
  virtual std::vector<std::string> set_expression(const Column& to) const;
  virtual std::string update(const Table& table, std::string_view column, std::string_view value,
                             std::string_view predicate) const;

  virtual std::string delete_rows(const Table& table, std::string_view predicate) const;
  /// The rows keep their values in identity columns too.
  virtual std::string insert(const TableName& table, std::span<const std::string> columns,
                             std::string_view select) const;
  /// Whether an update or a delete of this table can read another one.
  virtual bool can_look_up(const Table& /*table*/) const { return true; }
  /// Only where it can. Each run of all the statements has the same result.
  virtual std::vector<std::string> update_from(const Table& table, const Lookup& lookup) const;

  // What is built on a table.
  /// Selects an Attachment per row, in the order in which they are restored: those of one column,
  /// or with no column those of the whole table. Empty if the engine has none.
  virtual std::string attachments(const Table& /*table*/, std::string_view /*column*/) const {
    return {};
  }
  /// Only where following is by trigger. Each can be run again.
  virtual std::vector<std::string> create_trigger(const TableName& /*table*/,
                                                  const ColumnPair& /*pair*/) const {
    return {};
  }
  virtual std::vector<std::string> drop_trigger(const TableName& /*table*/,
                                                std::string_view /*label*/) const {
    return {};
  }
  /// SQL with one column's name replaced wherever it stands as a name.
  std::string with_column_renamed(std::string_view sql, std::string_view from,
                                  std::string_view to) const;

  // Probes. Each is a count that should be 0, and is empty where it does not apply.
  virtual std::string count_mutations(const Table& /*table*/) const { return {}; }
  /// Nodes on which one of these columns has another type or, if `required`, is missing.
  virtual std::string count_disagreements(const Table& /*table*/,
                                          std::span<const Column> /*columns*/,
                                          bool /*required*/) const {
    return {};
  }
  /// The statement under resource limits, where the engine takes them. 0: no limit.
  virtual std::string limited(std::string sql, int /*threads*/, int64_t /*bytes*/) const {
    return sql;
  }
  /// Where compute is rented by name: the query for the one in use, and how to switch and stop it.
  virtual std::string current_compute() const { return {}; }
  virtual std::string use_compute(std::string_view /*name*/) const { return {}; }
  virtual std::string suspend_compute(std::string_view /*name*/) const { return {}; }

  // Expressions.
  /// The table in a FROM clause, read so that background merges do not change the result.
  virtual std::string rows_of(const Table& table) const { return dialect_.quote(table.name); }
  /// A hash of a list of values, any of which may be NULL.
  virtual std::string hash(std::string_view values) const = 0;
  /// A hash so wide that it can stand for the values.
  virtual std::string fingerprint(std::string_view values) const { return hash(values); }
  /// The value in another type. It never fails: it may be NULL, or rounded.
  std::string convert(std::string_view value, const Type& from, const Type& to) const;
  /// A predicate: the value would not read back the same from the other type.
  std::string is_lost(std::string_view value, const Type& from, const Type& to) const;
  /// The value in another type, or NULL where it would be lost.
  std::string convert_exactly(std::string_view value, const Type& from, const Type& to) const;
  /// A predicate that is never NULL.
  std::string differ(std::string_view a, std::string_view b, const Type& type) const;
  /// What a column holds in a row whose writer left it out and that has no default.
  virtual std::string blank(const Column& /*column*/) const { return "NULL"; }
  /// The value, or blank() in place of NULL.
  std::string or_blank(std::string_view value, const Column& column) const;

 protected:
  const Dialect& dialect() const { return dialect_; }
  virtual std::string define(const Column& column) const;
  /// The names of the columns that can be written, as a list.
  std::string stored_columns(const Table& table) const;
  /// What follows the column list in CREATE TABLE.
  virtual std::string storage_clause(const Table& /*table*/) const { return {}; }
  virtual std::string cast(std::string_view value, const Type& to) const;
  virtual std::string as_text(std::string_view value) const;
  /// Text as a value of the type, or NULL.
  virtual std::string parse(std::string_view text, const Type& to) const;
  virtual std::string as_json(std::string_view value) const;

 private:
  /// A number's text without the zeros that end its fraction.
  std::string trim_zeros(std::string_view text) const;
  const Dialect& dialect_;
  DdlAbilities abilities_;
};

const Ddl& duckdb_ddl();
const Ddl& postgres_ddl();
const Ddl& clickhouse_ddl();
const Ddl& snowflake_ddl();

}  // namespace drumlin

// The gaps that there can be between a need and a table, as data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dialect/dialect.h"
#include "schema/need.h"

namespace drumlin::plan {

/// From the safest to the least safe.
enum class ChangeClass { additive, widening, breaking, complex };

/// Creates the schema too, if that is missing.
struct CreateTable {
  std::vector<Column> columns;
  Storage storage;
};

struct AddColumn {
  Column column;
  /// See NeededColumn::fill.
  std::string fill;
};

/// A type that holds every value of the present one.
struct WidenColumn {
  Column column;
  Type to;
};

/// Another type, which the present values may or may not survive.
struct ConvertColumn {
  Column column;
  Type to;
};

struct AllowNull {
  Column column;
};

struct RenameColumn {
  Column column;
  std::string to;
};

struct DropUniqueKey {
  UniqueKey key;
};

/// An old column that a rename or a change of type left beside its successor.
struct KeptColumn {
  std::string name;
  std::string successor;
  bool renamed = false;

  bool operator==(const KeptColumn&) const = default;
};

struct RetireColumn {
  KeptColumn kept;
};

/// One thing that a user's own statement does to its table.
struct Effect {
  enum class Kind {
    create_table,
    replace_table,
    create_view,
    replace_view,
    add_column,
    drop_column,
    rename_column,
    retype_column,
    rename_table,
    drop_table,  ///< Or a view.
    truncate,
    other,
  };

  Kind kind = Kind::other;
  std::string column;
  /// The new name of a column, or of the table within its schema.
  std::string new_name;
  /// Of an added or retyped column.
  Type type;

  bool operator==(const Effect&) const = default;
};

/// A user's own DDL. It runs as written, unless the table already shows all of its effects.
struct Statement {
  std::string text;
  std::vector<Effect> effects;
  /// Its effects of the kind `other` change only its columns' values, NOT NULL or defaults.
  bool only_columns = false;
  /// It is one of a DROP and a later CREATE of the same table, in one script.
  bool remakes = false;

  /// The rest follows from the script, and an approval does not bind to it.
  bool operator==(const Statement& other) const {
    return text == other.text && effects == other.effects;
  }
};

/// A load that would close this many of the current keys as deleted. It has no DDL.
struct CloseKeys {
  int64_t closing = 0;
  int64_t current = 0;

  bool operator==(const CloseKeys&) const = default;
};

/// What a feed has noticed in its records, for a person to confirm. No catalogue shows whether it
/// has been dealt with, so the feed asks once.
struct Suspicion {
  enum class Kind { rename, removal, nested };

  Kind kind = Kind::rename;
  std::string column;
  /// A rename's other column, or what changed inside a nested value.
  std::string to;
  /// The evidence. It holds no record values.
  std::string reason;
  /// A predicate for the rows whose `to` is NULL on purpose. May be empty.
  std::string cleared;
  /// The user has declared the rename, so policy may let it through.
  bool declared = false;

  bool operator==(const Suspicion&) const = default;
};

/// A rename whose two names both have columns already.
struct JoinColumns {
  Column from;
  Column to;
  /// See Suspicion::cleared.
  std::string cleared;
};

/// A removal, or a change inside a nested value. It has no DDL.
struct Notice {
  Suspicion suspicion;
};

/// A gap that Drumlin cannot close. Its plan is refused.
struct Obstacle {
  std::string column;
  /// A diagnostic's code.
  std::string code;
};

using Edit =
    std::variant<CreateTable, AddColumn, WidenColumn, ConvertColumn, AllowNull, RenameColumn,
                 DropUniqueKey, RetireColumn, Statement, CloseKeys, JoinColumns, Notice, Obstacle>;

struct Gap {
  Edit edit;
  /// For a reviewer. It holds no record values.
  std::string reason;
};

/// A gap as it is shown, judged and stored. A member that does not apply is empty.
struct Change {
  /// create_table, add_column, widen_column, convert_column, allow_null, rename_column,
  /// drop_unique_key, drop_column, close_keys, remove_field, change_nested, blocked, or the name of
  /// an Effect::Kind.
  std::string kind;
  ChangeClass change_class = ChangeClass::complex;
  std::string column;
  /// Types as the dialect spells them; for a rename, names.
  std::string from;
  std::string to;
  std::string reason;
  /// For a blocked change, the diagnostic's code.
  std::string code;

  bool operator==(const Change&) const = default;
};

std::string_view to_string(ChangeClass change_class);

/// "widening: widen column mrr BIGINT -> DECIMAL(38,9)".
std::string in_words(const Change& change);

/// One change, but one per effect for a statement.
std::vector<Change> describe(const Gap& gap, const std::optional<Table>& live,
                             const Dialect& dialect);

/// The table once the edit is made. None if there is then no such table.
std::optional<Table> table_after(std::optional<Table> table, const TableName& name,
                                 const Edit& edit, const Dialect& dialect);

}  // namespace drumlin::plan

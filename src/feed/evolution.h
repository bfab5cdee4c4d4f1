// How a feed's table should change: from what did not fit to field names and a Need. No I/O.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dialect/dialect.h"
#include "feed/column_names.h"
#include "feed/routing.h"
#include "feed/targeting.h"
#include "schema/need.h"

namespace drumlin::feed {

/// A field's type, as its source or the feed's settings declare it.
struct DeclaredColumn {
  std::string field;
  Type type;
  /// The type is news, so a column that does not hold it is to change.
  bool changed = false;
  /// The user chose it: values that do not fit are parked, and ask for nothing.
  bool pinned = false;
};

class Evolution {
 public:
  /// `base` has the table, the origin and any columns that the writer wants for itself.
  Evolution(const Dialect& dialect, Need base, std::vector<std::string> key, FieldColumns fields,
            std::optional<Table> live, Guidance guidance = {});

  /// A new object whenever the table or the fields' columns have changed.
  const std::shared_ptr<const Target>& target() const { return target_; }
  const FieldColumns& fields() const { return fields_; }
  /// The table as the warehouse has it. The target's also shows the feed's own defaults.
  const std::optional<Table>& live() const { return live_; }
  const Guidance& guidance() const { return guidance_; }
  void guide(Guidance guidance);

  /// Gives the fields columns of these types, whether or not they have values. Call it before
  /// observe(), oldest schema first. `reason` says who declares them.
  void declare(std::span<const DeclaredColumn> columns, std::string_view reason);
  /// Asks that the field's column take NULL.
  void ask_for_null(const std::string& field, std::string reason);

  /// Takes in what a routing to the current target found. Reasons name `file`, whose chunk began at
  /// `first_line`.
  void observe(const Routing& routing, std::string_view file, int64_t first_line);

  /// Whether there is something to ask for that has not been asked for yet.
  bool has_news() const { return news_; }
  /// Everything that the feed wants of the table. Give the outcome to set_table().
  Need take_need();
  void set_table(std::optional<Table> live);

  /// Why a finding's values are parked.
  std::string explain(const Finding& finding) const;

 private:
  /// What a live column lacks. A change that policy may allow is asked for before one that waits.
  struct Wish {
    std::optional<Type> wider;
    bool wider_asked = false;
    std::optional<Type> other;
    bool null = false;
    std::string reason;
  };

  /// A field that has no column's name yet.
  struct Newcomer {
    /// None if it has only been null.
    std::optional<TextUse> text_use;
    /// The heaviest get the last columns below the cap.
    int64_t weight = 0;
  };

  ColumnNames column_names() const;
  bool name_fields(const std::map<std::string, Newcomer>& unnamed);
  void name_renamed_fields();
  void await_column(FieldColumn& field, const Evidence& evidence);
  void await_declared(const DeclaredColumn& declared, const std::string& reason);
  void wish_declared(const Column& column, const Type& type, const std::string& reason);
  void wish_for(const Destination& destination, const Evidence& evidence,
                const std::string& reason);
  std::vector<Rename> renames() const;
  std::optional<Type> merged(const std::optional<Type>& asked, const Type& needed) const;
  NeededColumn needed(const Destination& destination);

  const Dialect& dialect_;
  Need base_;
  std::vector<std::string> key_;
  FieldColumns fields_;
  Guidance guidance_;
  std::optional<Table> live_;
  /// By field: its latest declaration.
  std::map<std::string, DeclaredColumn> declared_;
  /// The fields whose columns are awaited, in the order in which they came, with a reason each.
  std::vector<std::pair<std::string, std::string>> awaited_;
  /// By column.
  std::map<std::string, Wish> wishes_;
  std::shared_ptr<const Target> target_;
  bool news_ = false;
  bool asked_ = false;
};

}  // namespace drumlin::feed

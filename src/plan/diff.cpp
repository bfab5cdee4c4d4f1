#include "plan/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "dialect/ddl.h"
#include "dialect/types.h"
#include "schema/defaults.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

constexpr int most_digits = 38;

bool is_exact_number(const Type& type) {
  return type.kind == TypeKind::integer || type.kind == TypeKind::decimal;
}

class Differ {
 public:
  Differ(const Need& need, const Dialect& dialect)
      : need_(need), dialect_(dialect), types_(dialect.types()) {}

  Diff against_nothing() && {
    CreateTable create{.storage = need_.storage};
    for (const NeededColumn& needed : distinct_columns()) {
      if (auto column = new_column(needed, needed.nullable)) create.columns.push_back(*column);
    }
    if (diff_.gaps.empty() && !create.columns.empty()) {
      diff_.gaps.push_back({std::move(create), "the table does not exist"});
    }
    return std::move(diff_);
  }

  Diff against(const Table& live) && {
    if (live.kind != TableKind::table) {
      block("", "plan.target-is-a-view", "the target is a view; write to a table instead");
      return std::move(diff_);
    }
    for (const Column& column : live.columns) columns_[dialect_.name_key(column.name)] = &column;
    find_renames();
    for (const NeededColumn& needed : distinct_columns()) {
      if (const Column* column = find(needed.name)) {
        compare(needed, *column, live);
      } else if (auto added = new_column(needed, true)) {
        diff_.gaps.push_back({AddColumn{*added, needed.fill}, why(needed, "the table lacks it")});
      }
    }
    if (need_.inserts) find_omissions(live);
    if (need_.keeps_versions) find_unique_keys(live);
    std::ranges::stable_sort(diff_.gaps, {}, turn);
    return std::move(diff_);
  }

 private:
  // A column is retyped under the name that it has now. Constraints go last, so that a rollback
  // finds out first whether they can come back.
  static int turn(const Gap& gap) {
    if (std::holds_alternative<RenameColumn>(gap.edit)) return 1;
    if (std::holds_alternative<AddColumn>(gap.edit)) return 2;
    if (std::holds_alternative<AllowNull>(gap.edit)) return 3;
    return std::holds_alternative<DropUniqueKey>(gap.edit) ? 4 : 0;
  }

  static std::string why(const NeededColumn& needed, std::string_view otherwise) {
    return needed.reason.empty() ? std::string(otherwise) : needed.reason;
  }

  bool from_feed() const { return need_.origin.kind == Origin::Kind::feed; }

  const Column* find(std::string_view name) const {
    const auto found = columns_.find(dialect_.name_key(name));
    return found == columns_.end() ? nullptr : found->second;
  }

  void block(std::string column, std::string code, std::string reason) {
    diff_.gaps.push_back({Obstacle{std::move(column), std::move(code)}, std::move(reason)});
  }

  std::vector<std::reference_wrapper<const NeededColumn>> distinct_columns() {
    std::vector<std::reference_wrapper<const NeededColumn>> distinct;
    for (const NeededColumn& needed : need_.columns) {
      if (written_.insert(dialect_.name_key(needed.name)).second) {
        distinct.emplace_back(needed);
      } else {
        block(needed.name, "plan.duplicate-column", "it is written twice; give one another name");
      }
    }
    return distinct;
  }

  std::optional<Type> storable(const NeededColumn& needed) {
    if (!needed.type.known() || needed.type.kind == TypeKind::null) {
      // A feed's field that has only been null makes no column yet.
      if (!from_feed()) {
        block(needed.name, "plan.unknown-type", "its type is unknown; give it one with CAST");
      }
      return std::nullopt;
    }
    auto type = types_.storable(needed.type);
    if (!type) {
      block(needed.name, "plan.unstorable-type",
            fmt::format("no {} column holds its values; CAST it to text", dialect_.name()));
    }
    return type;
  }

  std::optional<Column> new_column(const NeededColumn& needed, bool nullable) {
    if (needed.name.size() > dialect_.traits().max_name_bytes) {
      block(needed.name, "plan.name-too-long",
            fmt::format("a name holds at most {} bytes", dialect_.traits().max_name_bytes));
      return std::nullopt;
    }
    const auto type = storable(needed);
    if (!type) return std::nullopt;
    return Column{needed.name, *type, nullable && holds_null(needed, *type)};
  }

  bool holds_null(const NeededColumn& needed, const Type& type) {
    if (dialect_.ddl().can_be_null(type)) return true;
    if (needed.nullable) {
      diff_.notes.push_back(fmt::format("{} cannot be NULL as {}: NULL and an empty value merge",
                                        needed.name, types_.name(type)));
    }
    return false;
  }

  void find_renames() {
    for (const Rename& rename : need_.renames) {
      const Column* old = find(rename.from);
      if (!old || find(rename.to)) continue;
      if (std::ranges::any_of(need_.columns, [&](const NeededColumn& needed) {
            return dialect_.same_name(needed.name, rename.from);
          })) {
        block(old->name, "plan.rename-conflict",
              "it is renamed, yet still written; stop writing it or remove the rename");
        continue;
      }
      diff_.gaps.push_back({RenameColumn{*old, rename.to}, "the rename is declared"});
      columns_[dialect_.name_key(rename.to)] = old;
      new_names_[old->name] = rename.to;
      written_.insert(dialect_.name_key(old->name));
    }
  }

  void compare(const NeededColumn& needed, const Column& column, const Table& live) {
    if (column.generation == Generation::computed ||
        (column.generation == Generation::identity_always && !need_.overrides_identity)) {
      block(column.name, "plan.generated-column", "the engine fills it; leave it out");
      return;
    }
    compare_types(needed, column);
    if (column.nullable || !needed.nullable || !holds_null(needed, column.type)) return;
    const bool known = from_feed() || needed.holds_null || needed.type.kind == TypeKind::null;
    const bool primary = std::ranges::any_of(live.unique_keys, [&](const UniqueKey& key) {
      return key.primary && std::ranges::contains(key.columns, column.name);
    });
    if (known && !primary) {
      Column renamed = column;
      if (new_names_.contains(column.name)) renamed.name = new_names_[column.name];
      diff_.gaps.push_back({AllowNull{renamed}, why(needed, "NULL is written to it")});
    } else {
      diff_.notes.push_back(
          fmt::format("{} is NOT NULL: the engine will refuse a NULL in it", column.name));
    }
  }

  void compare_types(const NeededColumn& needed, const Column& column) {
    if (!needed.type.known() || !column.type.known()) {
      diff_.notes.push_back(
          fmt::format("{}: a type is unknown, so the fit was not checked", column.name));
      return;
    }
    if (types_.holds(column.type, needed.type)) return;
    const auto type = storable(needed);
    if (!type) return;
    const std::string reason = why(needed, fmt::format("{} does not fit", types_.name(*type)));
    auto wider = widest(needed.type, column.type);
    if (!wider) wider = widest(*type, column.type);
    if (wider) {
      if (fits(*wider, column.type)) {
        diff_.notes.push_back(fmt::format(
            "{} is as wide as it can be: the engine will refuse a larger value", column.name));
        return;
      }
      wider->low_cardinality = column.type.low_cardinality && wider->kind == TypeKind::text;
      if (wider->kind == TypeKind::timestamp) wider->zone = column.type.zone;
      diff_.gaps.push_back({WidenColumn{column, *wider}, reason});
    } else {
      diff_.gaps.push_back(
          {ConvertColumn{column, *type},
           from_feed() ? reason : reason + "; to keep the column as it is, CAST the value"});
    }
  }

  std::optional<Type> widest(const Type& needed, const Type& live) const {
    const auto both = join(live, needed);
    if (!both) return std::nullopt;
    if (auto type = types_.storable(*both)) return type;
    // Some engines type every integer as 38 digits, which leaves no room for a fraction. The
    // fraction wins, and the values that are there are checked before the change.
    if (!is_exact_number(live) || !is_exact_number(needed) || both->scale >= most_digits) {
      return std::nullopt;
    }
    auto most = types_.storable(Type::decimal(most_digits, both->scale));
    return most && (!from_feed() || fits(needed, *most)) ? most : std::nullopt;
  }

  void find_omissions(const Table& live) {
    for (const Column& column : live.columns) {
      const bool required = !column.nullable && column.expression.empty() &&
                            column.generation == Generation::none &&
                            dialect_.ddl().blank(column) == "NULL";
      if (!required || written_.contains(dialect_.name_key(column.name))) continue;
      // A trigger fills the old name of a column that was renamed earlier.
      if (std::ranges::any_of(need_.renames, [&](const Rename& rename) {
            return dialect_.same_name(rename.from, column.name);
          })) {
        continue;
      }
      const std::string reason = "it is required, has no default and is not written";
      if (std::ranges::any_of(live.unique_keys, [&](const UniqueKey& key) {
            return key.primary && std::ranges::contains(key.columns, column.name);
          })) {
        block(column.name, "plan.required-column", reason + "; write it or give it a default");
      } else {
        diff_.gaps.push_back({AllowNull{column}, reason});
      }
    }
  }

  // A key is safe if it is partial, or has a column that tells versions apart: one that the engine
  // numbers, or a time that the writer sets.
  void find_unique_keys(const Table& live) {
    const auto tells_versions_apart = [&](const std::string& name) {
      const Column* column = find(name);
      if (!column || std::ranges::any_of(need_.key, [&](const std::string& part) {
            return dialect_.same_name(part, name);
          })) {
        return false;
      }
      if (written_.contains(dialect_.name_key(name))) {
        const TypeKind kind = column->type.kind;
        return kind == TypeKind::timestamp || kind == TypeKind::date ||
               lower(name).ends_with("scd_id");
      }
      return column->generation != Generation::none || !has_constant_default(*column);
    };
    for (const UniqueKey& key : live.unique_keys) {
      if (!key.predicate.empty() || std::ranges::any_of(key.columns, tells_versions_apart))
        continue;
      diff_.gaps.push_back({DropUniqueKey{key}, "it would refuse a second version of a row"});
    }
    const std::string& engine = live.storage.engine;
    if (engine == "ReplacingMergeTree" && need_.storage.engine == "MergeTree") {
      diff_.gaps.push_back({DropUniqueKey{{.name = engine, .columns = live.storage.sort_key}},
                            "it would merge a row's versions into one"});
    }
  }

  const Need& need_;
  const Dialect& dialect_;
  const Types& types_;
  Diff diff_;
  /// By name key. A renamed column is here under both names.
  std::unordered_map<std::string, const Column*> columns_;
  std::unordered_map<std::string, std::string> new_names_;
  std::unordered_set<std::string> written_;
};

bool shows(const std::optional<Table>& live, const Effect& effect, const Dialect& dialect) {
  const Column* column = live ? dialect.find_column(*live, effect.column) : nullptr;
  using enum Effect::Kind;
  switch (effect.kind) {
    case create_table:
    case create_view: return live.has_value();
    case add_column: return column != nullptr;
    case drop_column: return live && !column;
    case rename_column: return live && !column && dialect.find_column(*live, effect.new_name);
    case retype_column:
      return column && fits(column->type, effect.type) && fits(effect.type, column->type);
    case rename_table:
    case drop_table: return !live;
    case replace_table:
    case replace_view:
    case truncate:
    case other: return false;
  }
  return false;
}

std::optional<Edit> edit_for(const Suspicion& suspicion, const Table& live,
                             const Dialect& dialect) {
  const Column* column = dialect.find_column(live, suspicion.column);
  if (!column) return std::nullopt;
  if (suspicion.kind != Suspicion::Kind::rename) return Notice{suspicion};
  const Column* to = dialect.find_column(live, suspicion.to);
  if (!to) return std::nullopt;
  return JoinColumns{*column, *to, suspicion.cleared};
}

}  // namespace

Diff find_gaps(const Request& request, const std::optional<Table>& live, const Dialect& dialect) {
  Diff diff;
  if (const auto& statement = request.statement) {
    const auto shown = [&](const Effect& effect) { return shows(live, effect, dialect); };
    if (statement->effects.empty() || !std::ranges::all_of(statement->effects, shown)) {
      diff.gaps.push_back({*statement, "a statement in " + request.need.origin.name});
    }
  } else if (const auto& keys = request.close_keys) {
    diff.gaps.push_back({*keys, fmt::format("the load would close {} of {}", keys->closing,
                                            counted(keys->current, "current key"))});
  } else if (const auto& suspicion = request.suspicion) {
    if (auto edit = live ? edit_for(*suspicion, *live, dialect) : std::nullopt) {
      diff.gaps.push_back({std::move(*edit), suspicion->reason});
    }
  } else if (!request.retire.empty()) {
    for (const KeptColumn& kept : request.retire) {
      if (!live || !dialect.find_column(*live, kept.name)) continue;
      if (dialect.find_column(*live, kept.successor)) {
        diff.gaps.push_back({RetireColumn{kept}, kept.successor + " has taken its place"});
      } else {
        diff.gaps.push_back({Obstacle{kept.name, "plan.successor-missing"},
                             kept.successor + ", which took its place, is gone"});
      }
    }
  } else {
    Differ differ(request.need, dialect);
    diff = live ? std::move(differ).against(*live) : std::move(differ).against_nothing();
  }
  return diff;
}

std::vector<Gap> gaps_left(const Plan& plan, const std::optional<Table>& table,
                           const Dialect& dialect) {
  std::unordered_set<std::string> planned;
  for (const Change& change : plan.changes) planned.insert(change.kind + " " + change.column);
  std::vector<Gap> gaps = find_gaps(plan.request, table, dialect).gaps;
  std::erase_if(gaps, [&](const Gap& gap) {
    const Change change = describe(gap, table, dialect).front();
    return !planned.contains(change.kind + " " + change.column) &&
           !planned.contains("blocked " + change.column);
  });
  return gaps;
}

}  // namespace drumlin::plan

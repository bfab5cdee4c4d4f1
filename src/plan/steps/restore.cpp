// When changes that were rolled back are applied again: putting back what the rollback set aside.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "plan/steps/rows.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

// A column that the plan adds or retypes.
struct Changed {
  std::string name;
  /// As it was, if it was there.
  std::optional<Column> before;
  /// The plan may give every row a value in it.
  bool filled = false;
};

class Restorer {
 public:
  explicit Restorer(Writer& writer) : writer_(writer), ddl_(writer.ddl), dialect_(writer.dialect) {}

  void note(const Edit& edit) {
    const Route route = route_of(edit, writer_.site);
    if (const auto* add = std::get_if<AddColumn>(&edit)) {
      changed_.push_back({add->column.name, std::nullopt, !add->fill.empty()});
    } else if (const auto* widen = std::get_if<WidenColumn>(&edit)) {
      note_retyped(widen->column, route);
    } else if (const auto* convert = std::get_if<ConvertColumn>(&edit)) {
      note_retyped(convert->column, route);
    } else if (const auto* allow = std::get_if<AllowNull>(&edit)) {
      emptied_.push_back(allow->column.name);
    } else if (std::holds_alternative<CreateTable>(edit)) {
      // A feed forgets what it loaded into a table that is gone, and so would load it twice.
      created_ = writer_.site.need.origin.kind == Origin::Kind::model;
    } else if (const auto* statement = std::get_if<Statement>(&edit)) {
      for (const Effect& effect : statement->effects) {
        if (effect.kind == Effect::Kind::add_column)
          changed_.push_back({effect.column, std::nullopt, true});
      }
    }
  }

  void write() {
    Step step{.title = "put back what the rollback set aside"};
    for (const Changed& column : changed_) {
      if (dialect_.find_column(writer_.table, column.name) == nullptr) continue;
      if (std::ranges::contains(outgrown_, column.before) || unmask(column, step)) continue;
      for (const Table& aside : asides()) fill(column, aside, step);
    }
    for (const Table& aside : asides()) insert(aside, step);
    if (!step.actions.empty()) writer_.add(std::move(step));
  }

 private:
  std::vector<Table> asides() const {
    std::vector tables(std::from_range, writer_.site.set_aside);
    std::erase_if(tables, [&](const Table& it) { return it.name == writer_.table.name; });
    return tables;
  }

  void note_retyped(const Column& before, Route route) {
    changed_.push_back({before.name, before});
    if (route == Route::rebuild || (route != Route::phased && !before.nullable)) {
      outgrown_.push_back(before);
    }
  }

  // The column under which the table holds values that the rollback took from this one.
  const Column* source_of(const Changed& column, const Table& table, bool masked) const {
    for (const char* part : {"__new", "__wide", ""}) {
      if (!column.before && *part != '\0') continue;
      const std::string name = dialect_.suffixed(column.name, part);
      for (const Column& source : table.columns | std::views::reverse) {
        const bool is_it = masked
                               ? source.generation == Generation::computed &&
                                     source.name.starts_with(dialect_.suffixed(name, masked_suffix))
                               : dialect_.same_name(source.name, name);
        if (is_it && (!column.before || source.type != column.before->type)) return &source;
      }
    }
    return nullptr;
  }

  Transfer transfer(const Changed& column, const Column& source) const {
    const Column target = writer_.column(column.name);
    const std::string value = writer_.quote(source.name);
    Transfer result{.column = target,
                    .value = ddl_.convert_exactly(value, source.type, target.type),
                    .wanted = column.before ? ddl_.is_lost(value, source.type, column.before->type)
                                            : value + " IS NOT NULL"};
    if (!column.filled) result.open = is_vacant(writer_, target);
    return result;
  }

  bool unmask(const Changed& column, Step& step) const {
    const Column* masked = source_of(column, writer_.table, true);
    if (masked == nullptr) return false;
    const Transfer values = transfer(column, *masked);
    const Fact gone = writer_.lacks(masked->name);
    step.actions.append_range(
        unless(gone, {writer_.update(column.name, ddl_.or_blank(values.value, values.column),
                                     values.wanted + " AND " + values.open)}));
    step.actions.append_range(writer_.alter_inwards(ddl_.drop_column(masked->name), gone));
    return true;
  }

  // A row that has changed in any way since may have a newer value, parked in it.
  void fill(const Changed& column, const Table& aside, Step& step) const {
    const Column* source = source_of(column, aside, false);
    if (source == nullptr) return;
    Names others;
    for (const Changed& each : changed_) others.push_back(each.name);
    Transfer values = transfer(column, *source);
    values.source = aside.name;
    values.identity = shared_columns(writer_.site.live.value(), aside, dialect_, others);
    step.actions.append_range(copy_values(writer_, values));
  }

  // The rows for which the table had no room.
  std::string left_out(const Table& aside) const {
    std::string predicate = created_ ? "1 = 1" : "";
    const auto add = [&](const std::string& more) {
      predicate += (predicate.empty() ? "" : " OR ") + more;
    };
    for (const std::string& name : emptied_) {
      if (dialect_.find_column(aside, name)) add(writer_.quote(name) + " IS NULL");
    }
    for (const Column& before : outgrown_) {
      const Column* source = dialect_.find_column(aside, before.name);
      if (source == nullptr || source->type == before.type) continue;
      add(ddl_.is_lost(writer_.quote(source->name), source->type, before.type));
    }
    return predicate;
  }

  void insert(const Table& aside, Step& step) const {
    const Table& table = writer_.table;
    Rows rows{.source = ddl_.rows_of(aside), .wanted = left_out(aside)};
    if (rows.wanted.empty()) return;
    for (const Column& column : table.columns) {
      const Column* source = dialect_.find_column(aside, column.name);
      if (source == nullptr || column.generation == Generation::computed) continue;
      if (source->type != column.type && !fits(source->type, column.type)) return;
      rows.columns.push_back(column.name);
      rows.values.push_back(ddl_.convert(writer_.quote(source->name), source->type, column.type));
    }
    Table keyed = table;
    const Need& need = writer_.site.need;
    if (!need.keeps_versions) keyed.unique_keys.push_back({.columns = need.key});
    const Names identity = key_within(keyed, shared_columns(table, aside, dialect_));
    if (!identity.empty())
      step.actions.append_range(insert_missing(writer_, table, rows, identity));
  }

  Writer& writer_;
  const Ddl& ddl_;
  const Dialect& dialect_;
  std::vector<Changed> changed_;
  /// The columns that take NULL again, and those for whose sake a rollback removes whole rows.
  Names emptied_;
  std::vector<Column> outgrown_;
  bool created_ = false;
};

}  // namespace

void put_back(Writer& writer, std::span<const Gap> gaps) {
  if (writer.site.set_aside.empty()) return;
  Restorer restorer(writer);
  for (const Gap& gap : gaps) restorer.note(gap.edit);
  restorer.write();
}

}  // namespace drumlin::plan

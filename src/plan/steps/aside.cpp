// How an undo takes columns away without losing their values.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "plan/steps/writer.h"

namespace drumlin::plan {
namespace {

// The view lasts once it is made, since readers may have turned to it.
Action renew_masking_view(const Writer& writer, std::span<const Column> masked) {
  const Dialect& dialect = writer.dialect;
  const TableName view = writer.masking_view();
  std::vector<std::string> names;
  for (const Column& column : masked) names.push_back(dialect.literal(column.name));
  return {.sql = fmt::format("CREATE OR REPLACE VIEW {} AS\nSELECT * FROM {}", dialect.quote(view),
                             writer.ddl.rows_of(writer.table)),
          .unless = fmt::format(
              "SELECT CASE WHEN count(*) = 0 THEN 1 ELSE 0 END FROM information_schema.columns\n"
              "WHERE table_schema = {} AND (table_name = {} OR table_name = {} AND column_name IN "
              "({}))",
              dialect.literal(view.schema), dialect.literal(view.name),
              dialect.literal(writer.table.name.name), fmt::join(names, ", "))};
}

// Only a column that holds nothing worth keeping is dropped.
Actions mask(const Writer& writer, Column column, const std::string& count_kept) {
  const Fact gone = writer.lacks(column.name);
  Actions actions = writer.alter_inwards(writer.ddl.drop_column(column.name), gone);
  for (Action& action : actions) action.unless = count_kept;
  column.generation = Generation::computed;
  column.expression = writer.ddl.blank(column);
  actions.append_range(writer.alter(writer.ddl.set_expression(column), gone));
  return actions;
}

}  // namespace

TableName Writer::masking_view() const {
  return sibling(table.name, dialect.suffixed(table.name.name, masked_suffix));
}

// Without a transaction, renaming the columns first stops writers, whose values would otherwise
// fall between the copy and the drop. A masked column is copied too, as a later version of its row
// would replace it.
void Writer::set_aside(Step& step, std::span<const Column> columns,
                       const std::function<std::string(const Column&)>& worth_keeping,
                       bool may_mask) {
  const bool masks = may_mask && ddl.abilities().masks;
  const std::string suffix = masks ? fmt::format("{}_{}", masked_suffix, site.tag) : "__aside";
  const TableName aside = new_copy("aside");
  std::vector<Column> leaving(columns.begin(), columns.end());
  std::vector<std::string> before;
  std::vector<std::string> after;
  if (step.atomic) step.undo.append_range(lock());
  for (Column& column : leaving) {
    after.push_back(worth_keeping(column));
    if (!step.atomic) {
      const std::string name = std::exchange(column.name, free_name(column.name, suffix));
      step.undo.append_range(alter_inwards(ddl.rename_column(name, column.name), lacks(name)));
    }
    before.push_back(worth_keeping(column));
  }
  const Fact gone = lacks(leaving.front().name);
  step.undo.push_back(change(ddl.copy_rows(table, aside, fmt::to_string(fmt::join(before, " OR "))),
                             {{aside}, gone}));
  for (const auto& [was, now] : std::views::zip(columns, leaving)) {
    if (was.name == now.name) continue;
    step.undo.push_back(change(ddl.alter({}, aside, ddl.rename_column(now.name, was.name)),
                               {{aside, now.name, false}}));
  }
  for (const auto& [column, kept] : std::views::zip(leaving, after)) {
    step.undo.append_range(
        masks ? mask(*this, column,
                     fmt::format("SELECT count(*) FROM {} WHERE {}", dialect.quote(aside), kept))
              : alter_inwards(ddl.drop_column(column.name), lacks(column.name)));
  }
  if (masks) step.undo.push_back(renew_masking_view(*this, leaving));
  step.undo.push_back(drop_if_none(aside, fmt::to_string(fmt::join(after, " OR "))));
  step.undone = {gone};
  step.aside = aside;
}

}  // namespace drumlin::plan

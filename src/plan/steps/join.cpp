// A rename that is confirmed after both names have had columns of their own.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "plan/steps/writer.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

class Joiner {
 public:
  Joiner(Writer& writer, const JoinColumns& join)
      : writer_(writer),
        ddl_(writer.ddl),
        from_(join.from),
        to_(join.to),
        cleared_(join.cleared),
        old_(writer.quote(from_.name)),
        new_(writer.quote(to_.name)) {}

  void write() {
    if (!fits(from_.type, to_.type)) {
      writer_.add({.title = fmt::format("check that every value of {} converts", from_.name),
                   .actions = {writer_.check_converts(from_, to_.type)}});
    }
    fill();
    writer_.layout.kept.push_back({from_.name, to_.name, true});
    ddl_.abilities().following == Following::trigger ? follow_by_trigger() : show_in_a_view();
  }

 private:
  // Rows are dealt into slices by `source`, the column that is read.
  Action backfill(std::string_view column, std::string_view value, std::string_view rows,
                  const Column& source) const {
    Action action = writer_.update(column, value, rows);
    action.kind = Action::Kind::backfill;
    if (!ddl_.abilities().mutations) action.bucket = bucket_of({&source.name, 1}, writer_.dialect);
    return action;
  }

  // The old column stays as it is, so the undo can tell which values came from it.
  void fill() {
    const std::string value = ddl_.convert(old_, from_.type, to_.type);
    std::string lacking = fmt::format("{} IS NULL AND {} IS NOT NULL", new_, old_);
    if (!cleared_.empty()) lacking += fmt::format(" AND NOT ({})", cleared_);
    Step step{.title = fmt::format("fill {} from {} where it has no value", to_.name, from_.name),
              .actions = {backfill(to_.name, value, lacking, from_)},
              .rewrites = true};
    step.actions.push_back(
        writer_.check(lacking, "migrate.copy-differs",
                      fmt::format("values of {} that {} lacks", from_.name, to_.name)));
    const std::string same =
        fmt::format("{} IS NOT NULL AND NOT ({})", old_, ddl_.differ(new_, value, to_.type));
    step.aside = writer_.new_copy("aside");
    step.undo = {change(ddl_.copy_rows(writer_.table, *step.aside, same), {{*step.aside}}),
                 writer_.drop_if_none(*step.aside, same), writer_.update(to_.name, "NULL", same)};
    writer_.add(std::move(step));
  }

  void show_in_a_view() {
    const TableName view = compatibility_view(writer_.table.name, from_.name, writer_.dialect);
    const std::string name = writer_.dialect.quote(view);
    Step step{.title = fmt::format("keep {} readable in {}", from_.name, to_string(view)),
              .actions = {change(
                  fmt::format("CREATE OR REPLACE VIEW {} AS\nSELECT * REPLACE ({} AS {}) FROM {}",
                              name, new_, old_, writer_.name()))},
              .undo = {change("DROP VIEW IF EXISTS " + name)}};
    step.hazards.push_back(fmt::format("{} gets no new values; its readers should use {}",
                                       from_.name, to_string(view)));
    writer_.warn_of_readers(step);
    writer_.add(std::move(step));
  }

  // The old column is written over, so a third keeps what it had.
  void follow_by_trigger() {
    const Column kept{writer_.free_name(from_.name, "__old"), from_.type};
    const std::string was = writer_.quote(kept.name);
    Step keep = writer_.atomic_step(fmt::format("add {} beside {}", kept.name, from_.name));
    keep.done = {writer_.has(kept.name)};
    keep.undone = {writer_.lacks(kept.name)};
    keep.actions = writer_.alter(ddl_.add_columns(std::span(&kept, 1), from_.name));
    keep.undo = writer_.alter(ddl_.drop_column(kept.name));
    writer_.warn_of_new_column(keep);
    writer_.add(std::move(keep));
    writer_.table.columns.push_back(kept);
    writer_.layout.kept.push_back({kept.name, to_.name, false});
    const std::string apart = ddl_.differ(was, old_, from_.type);
    writer_.add({.title = fmt::format("keep the old values in {}", kept.name),
                 .actions = {backfill(kept.name, old_, apart, from_)},
                 .rewrites = true});

    const std::string value = ddl_.convert_exactly(new_, to_.type, from_.type);
    // A column that takes no NULL keeps its value where the new one has none.
    const auto unless_null = [&](const std::string& rows, const std::string& source) {
      return from_.nullable ? rows : fmt::format("{} AND {} IS NOT NULL", rows, source);
    };
    Step step{
        .title = fmt::format("keep {} in step with {}", from_.name, to_.name),
        .actions = changes(ddl_.create_trigger(writer_.table.name, {from_.name, from_, to_, true})),
        .undo = changes(ddl_.drop_trigger(writer_.table.name, from_.name)),
        .hazards = {"the table's own update triggers fire for each row"},
        .rewrites = true};
    // The trigger comes last, or it would carry a value that does not convert back as NULL.
    step.actions.insert(
        step.actions.begin(),
        backfill(from_.name, value, unless_null(ddl_.differ(old_, value, from_.type), value), to_));
    step.undo.push_back(writer_.update(from_.name, was, unless_null(apart, was)));
    writer_.add(std::move(step));
  }

  Writer& writer_;
  const Ddl& ddl_;
  const Column& from_;
  const Column& to_;
  const std::string& cleared_;
  std::string old_;
  std::string new_;
};

}  // namespace

void join_columns(Writer& writer, const JoinColumns& join) { Joiner(writer, join).write(); }

}  // namespace drumlin::plan

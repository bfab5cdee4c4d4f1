#include "load/scd/first_load.h"

#include <fmt/format.h>

#include "load/scd/hash.h"

namespace drumlin::load {

using namespace clauses;

bool allows_first_load(const Layout& layout) {
  // Without transactions, an INSERT is whole only per partition.
  const bool whole =
      layout.dialect->traits().transactions || layout.table.storage.partition_key.empty();
  // With @updated_at a key may have several rows.
  if (!whole || layout.updated_at) return false;
  // Other tools' ways to mark a version, and the journal that dates need, come from the comparison.
  const auto& audit = layout.audit;
  return !audit || (audit->is_active.type.kind == TypeKind::boolean && audit->end.nullable &&
                    audit->start.type.kind == TypeKind::timestamp && !audit->dbt_id &&
                    !audit->dbt_updated_at && !audit->dbt_is_deleted);
}

FirstLoad first_load(const Terms& terms, const Snapshot& snapshot, std::string_view now) {
  const Layout& layout = terms.layout;
  std::vector<std::string> names;
  Select rows{.from = enclosed(typed_rows(terms, snapshot).text()) + " AS s"};
  const auto add = [&](const Column& column, std::string_view value) {
    names.push_back(column.name);
    rows.items.push_back(as(value, terms.of("", column)));
  };
  for (const Column& part : layout.key) add(part, terms.of("", part));
  for (const Attribute& attribute : layout.attributes) {
    const std::string value = terms.of("", attribute.column);
    add(attribute.column, value);
    if (attribute.previous) add(*attribute.previous, terms.dml.null(attribute.previous->type));
    if (attribute.current) add(*attribute.current, value);
  }
  if (const auto& audit = layout.audit) {
    add(audit->hash, row_hash(terms, "", compared_prefix(terms)));
    add(audit->is_active, "TRUE");
    add(audit->start, now);
    add(audit->end, terms.dml.null(audit->end.type));
  }

  const std::string any_row = Select{{"1"}, terms.dialect.quote(layout.table.name)}.text();
  const Select guarded{{"*"},
                       enclosed(terms.dml.settled(rows.text())) + " AS first_rows",
                       {"NOT EXISTS " + enclosed(any_row)}};
  return {terms.dml.settled(any_row + " LIMIT 1"),
          terms.dml.append(layout.table, names,
                           "-- An empty table takes every row, which leaves nothing to compare\n" +
                               guarded.text())};
}

}  // namespace drumlin::load

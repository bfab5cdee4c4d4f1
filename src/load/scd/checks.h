// What a load makes sure of before it writes.
#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "load/scd/staged.h"
#include "warehouse/warehouse.h"

namespace drumlin::load {

struct Check {
  /// Gives a few rows that break the rule, if any do: their keys, if the table has one.
  std::string query;
  std::vector<std::string> key;
  Diagnostic refusal;
  /// It can find nothing if census() counts as many keys as rows.
  bool of_keys = false;
};

/// Throws the refusal, with examples, if the query finds any.
void enforce(Warehouse& warehouse, const Check& check);

/// "id = 7", or "(org, id) = (acme, NULL)". Cells after the key's are left out.
std::string example_of(const std::vector<std::string>& key, const Row& row);

/// A query of the first few keys for which a group of `from`'s rows meets `having`.
std::string keys_having(const Terms& terms, std::string from, const clauses::Items& having,
                        const clauses::Items& also_grouped = {});

/// Counts the model's rows and then, if the key is one column, its different values. That is one
/// scan, and on Postgres a third of the time that the checks of keys take.
clauses::Select census(const Terms& terms, const Snapshot& snapshot);

/// That the model's rows can all be stored, and can be told apart.
std::vector<Check> source_checks(const Terms& terms, const Snapshot& snapshot);

/// That no two stored rows are in one place. `rows` is touched_versions() for a table of versions,
/// and else the changes.
Check target_check(const Terms& terms, const TableName& rows);

/// That a flag which is text says only Y or N. None for any other table.
std::optional<Check> flag_check(const Terms& terms);

/// That no touched version is later than `at`.
Check time_check(const Terms& terms, const TableName& touched, Instant at);

}  // namespace drumlin::load

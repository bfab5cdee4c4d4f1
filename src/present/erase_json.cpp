#include "present/erase_json.h"

#include "present/json_parts.h"

namespace drumlin::present {

std::string to_json(const app::Erasure& erasure) {
  const auto rows_json = [](const app::ErasedRows& each) {
    return Json{{"table", to_string(each.table)}, {"rows", each.rows}};
  };
  return document({{"table", to_string(erasure.table)},
                   {"dry_run", erasure.dry_run},
                   {"key_columns", erasure.key_columns},
                   {"tables", list(erasure.tables, rows_json)},
                   {"dead_letters", erasure.dead_letters},
                   {"samples", erasure.samples},
                   {"not_reached", erasure.not_reached}});
}

std::string to_json(const app::Readmission& readmission) {
  return document(
      {{"table", to_string(readmission.table)}, {"was_erased", readmission.was_erased}});
}

}  // namespace drumlin::present

#include "present/doctor_json.h"

#include "present/json_parts.h"

namespace drumlin::present {

std::string to_json(std::span<const app::Examined> checks) {
  const auto examined_json = [](const app::Examined& each) {
    return Json{{"subject", each.subject},
                {"passed", !has_error(each.problems)},
                {"detail", or_null(each.detail)},
                {"diagnostics", list(each.problems, diagnostic_json)}};
  };
  return document({{"checks", list(checks, examined_json)}});
}

}  // namespace drumlin::present

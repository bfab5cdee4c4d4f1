// The results that `drumlin --server` asks for as text, so that it prints what it would locally.
#pragma once

#include <variant>

#include "present/results.h"

namespace drumlin::server {

struct Shown {
  std::variant<app::StatusReport, app::PlanReport, state::StoredPlan, app::ApplyReport,
               migrate::Rollback, present::Ledger>
      result;
};

}  // namespace drumlin::server

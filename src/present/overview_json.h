// What only the dashboard shows, as JSON. server/routes/overview.cpp gives the shapes.
#pragma once

#include <string>
#include <vector>

#include "app/overview/affected.h"
#include "app/overview/column_diff.h"
#include "app/overview/plan_review.h"
#include "app/overview/queue.h"
#include "app/overview/tables.h"

namespace drumlin::present {

std::string to_json(const app::Queue& queue);
std::string to_json(const std::vector<app::DayOfChanges>& days);
std::string to_json(const app::TableList& tables);
std::string to_json(const app::TableDetail& detail);
std::string to_json(const app::Timeline& timeline);
std::string to_json(const app::VersionPage& page);
std::string to_json(const app::PlanReview& review);
std::string to_json(const app::ColumnDiff& diff);
std::string to_json(const app::Affected& affected);

}  // namespace drumlin::present

// The results of `alerts`, as JSON.
#pragma once

#include <string>
#include <vector>

#include "app/monitor/delivery.h"

namespace drumlin::present {

std::string to_json(const app::AlertList& alerts);
std::string to_json(const std::vector<app::ReceiverTest>& tests);

}  // namespace drumlin::present

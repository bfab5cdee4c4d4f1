// Figures and alerts, as text.
#pragma once

#include <string>
#include <vector>

#include "app/monitor/delivery.h"
#include "app/monitor/figures.h"

namespace drumlin::cli {

/// Empty while nothing has been counted.
std::string figures_text(const app::Figures& figures);

std::string to_text(const app::AlertList& list);
std::string to_text(const std::vector<app::ReceiverTest>& tests);

}  // namespace drumlin::cli

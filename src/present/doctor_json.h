// The results of `doctor`, as JSON.
#pragma once

#include <span>
#include <string>

#include "app/doctor/doctor.h"

namespace drumlin::present {

std::string to_json(std::span<const app::Examined> checks);

}  // namespace drumlin::present

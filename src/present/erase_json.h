// The results of `erase`, as JSON.
#pragma once

#include <string>

#include "app/erase/erase.h"

namespace drumlin::present {

std::string to_json(const app::Erasure& erasure);
std::string to_json(const app::Readmission& readmission);

}  // namespace drumlin::present

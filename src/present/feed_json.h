// The JSON of declared feeds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "app/feed/feeds.h"

namespace drumlin::present {

struct Discarded {
  int64_t letters = 0;
};

std::string to_json(const app::FeedStatus& feed);
std::string to_json(const std::vector<app::FeedStatus>& feeds);
std::string to_json(const Discarded& discarded);

}  // namespace drumlin::present

// Declared feeds as text.
#pragma once

#include <string>
#include <vector>

#include "app/feed/feeds.h"

namespace drumlin::cli {

std::string to_text(const std::vector<app::FeedStatus>& feeds);

}  // namespace drumlin::cli

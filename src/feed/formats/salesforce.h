// Salesforce's change events, from the Pub/Sub API or CometD, and the records of its queries.
#pragma once

#include <memory>

#include "feed/format.h"

namespace drumlin::feed {

std::unique_ptr<Format> make_salesforce(const FeedSettings& settings);

}  // namespace drumlin::feed

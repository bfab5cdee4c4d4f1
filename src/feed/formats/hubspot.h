// HubSpot's CRM objects, alone or in pages, and its webhook events.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "feed/format.h"

namespace drumlin::feed {

std::unique_ptr<Format> make_hubspot(const FeedSettings& settings);

/// A property's field: its name, unless an object has a member of its own by that name.
std::string hubspot_field(std::string_view property);
/// The type of object that a file's name speaks of, as webhooks name it. Empty if none.
std::string_view hubspot_type_in(std::string_view file_name);

}  // namespace drumlin::feed

// How Salesforce names fields: in a change event's lists, and the parts of compound ones.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/fields.h"
#include "feed/formats/json_object.h"

namespace drumlin::feed {

bool is_bitmap(const Value& item);

/// The paths, such as "BillingAddress.City", in a list of paths or of bitmaps. `fields` are those
/// of the event's Avro schema, in order. Throws feed.needs-schema for a bit that is none of them.
std::vector<std::string> listed_paths(std::span<const Value> list,
                                      std::span<const contract::DeclaredField> fields);

/// The name that exports and describe() give a part: "BillingCity", "LastName",
/// "Site__Latitude__s".
std::string flat_name(std::string_view compound, std::string_view part);
/// The parts that a field of this name has in every org. Empty unless it is a standard address.
std::span<const std::string_view> address_parts(std::string_view field);

Error needs_schema();

}  // namespace drumlin::feed

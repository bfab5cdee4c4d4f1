// What sources declare beside their records, in the forms that each has for it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feed/declared.h"
#include "feed/formats/json_object.h"

namespace drumlin::feed {

/// Reads Salesforce's describe(), HubSpot's property definitions, Singer and Airbyte catalogues,
/// JSON Schemas and Avro schemas. Throws feed.bad-metadata, or what read_file does.
std::vector<DeclaredPtr> read_metadata(std::span<const std::string> paths);

/// The last for that stream, or else the last that names none. It may be null.
DeclaredPtr find_stream(std::span<const DeclaredPtr> all, std::string_view stream);

/// One stream of a catalogue, or a Singer SCHEMA message. Throws what contract::read_schema does.
DeclaredPtr declared_stream(const JsonObject& stream, JsonSplitter& json);
/// Singer's name for a stream, or Airbyte's with its namespace.
std::string stream_name(const JsonObject& holder, std::string_view member);

}  // namespace drumlin::feed

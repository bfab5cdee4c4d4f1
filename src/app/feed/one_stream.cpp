#include "app/feed/one_stream.h"

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "feed/formats/hubspot.h"

namespace drumlin::app {

bool reject_other_streams(FeedTable& table, const FeedSettings& settings,
                          const feed::Records& records, Part& part) {
  // Salesforce's ids are unique across objects, and Debezium's streams are chosen by topic.
  const bool ids_repeat =
      settings.format == "hubspot" || settings.format == "singer" || settings.format == "airbyte";
  if (!ids_repeat || table.keeping().mode == FeedMode::append) return false;
  // HubSpot's objects do not say what type they are, but their table's name may.
  const std::string unnamed(settings.format == "hubspot" ? feed::hubspot_type_in(table.name().name)
                                                         : "");
  const size_t rejected = part.rejects.size();
  for (const feed::Record& record : std::exchange(part.records, {})) {
    const std::string& stream = records.schemas[record.schema]->stream;
    if (stream.empty()) table.claim(unnamed);
    if (stream.empty() || settings.tables.contains(stream) || table.claim(stream) == stream) {
      part.records.push_back(record);
      continue;
    }
    part.rejects.push_back(
        {record.raw, record.line, "feed.other-stream",
         fmt::format("the record is of '{}', and the table keeps '{}' by key: put {{stream}} in "
                     "the table's name",
                     first_characters(stream, 80), first_characters(table.claim(stream), 80))});
  }
  return part.rejects.size() > rejected;
}

}  // namespace drumlin::app

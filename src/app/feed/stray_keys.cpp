#include "app/feed/stray_keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.h"
#include "feed/declared.h"
#include "feed/targeting.h"

namespace drumlin::app {
namespace {

bool has_value(const feed::Record& record, const std::string& field, const feed::Records& records,
               const feed::Target& target) {
  return std::ranges::any_of(records.entries_of(record), [&](const feed::Entry& entry) {
    return entry.kind != ValueKind::null &&
           feed::holder_of(target, records.fields[entry.field]) == field;
  });
}

}  // namespace

std::vector<feed::Reject> take_keyless(std::vector<feed::Record>& part,
                                       const feed::Records& records, const feed::Target& target) {
  std::vector<feed::Reject> rejects;
  for (const std::string& key : target.key) {
    const auto has_key = [&](const feed::Record& record) {
      return has_value(record, key, records, target);
    };
    const bool has_column =
        target.by_field.contains(key) ||
        std::ranges::any_of(target.destinations, [&](const feed::Destination& destination) {
          return equal_ignoring_case(destination.column.name, key);
        });
    if (has_column || std::ranges::any_of(part, has_key)) continue;
    for (const feed::Record& record : std::exchange(part, {})) {
      // With no such column there are no rows to truncate.
      if (records.event_of(record).operation == feed::Operation::truncate) continue;
      rejects.push_back({record.raw, record.line, "feed.bad-key",
                         fmt::format("the record has no value for the key '{}'", key)});
    }
  }
  return rejects;
}

std::vector<feed::Reject> take_rekeyed(std::vector<feed::Record>& part,
                                       const feed::Records& records, const feed::Target& target) {
  std::vector<feed::Reject> rejects;
  if (target.key.empty()) return rejects;
  const auto held = [&](const std::string& field) { return feed::holder_of(target, field); };
  std::vector<bool> differs;
  differs.reserve(records.schemas.size());
  for (const feed::DeclaredPtr& schema : records.schemas) {
    differs.push_back(!schema->key.empty() &&
                      !std::ranges::is_permutation(schema->key, target.key, {}, held, held));
  }
  if (!std::ranges::contains(differs, true)) return rejects;
  std::erase_if(part, [&](const feed::Record& record) {
    const auto is_given = [&](const std::string& field) {
      return has_value(record, field, records, target);
    };
    if (record.schema == feed::no_index || !differs[record.schema] ||
        !std::ranges::all_of(target.key, is_given)) {
      return false;
    }
    rejects.push_back({record.raw, record.line, "feed.key-changed",
                       fmt::format("the source's key is now ({}), but the table is kept by ({})",
                                   fmt::join(records.schemas[record.schema]->key, ", "),
                                   fmt::join(target.key, ", "))});
    return true;
  });
  return rejects;
}

}  // namespace drumlin::app

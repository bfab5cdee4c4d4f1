#include "feed/formats/entities.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/text.h"
#include "batch/moment.h"
#include "batch/number.h"
#include "contract/json_writer.h"
#include "feed/formats/metadata.h"

namespace drumlin::feed {
namespace {

constexpr int64_t milliseconds_per_day = 86'400'000;

// A date that is not at midnight gives a timestamp, which its column will not take.
Value from_milliseconds(Value value, TypeKind kind, RecordBuilder& out) {
  const std::optional<int64_t> ticks = integer_of(value);
  if (!ticks) return value;
  std::string text;
  contract::JsonWriter json(text);
  const bool is_date = kind == TypeKind::date && *ticks % milliseconds_per_day == 0;
  const bool written = kind == TypeKind::time ? json.time(*ticks, 3)
                       : is_date              ? json.date(*ticks / milliseconds_per_day)
                                              : json.timestamp(*ticks, 3, true);
  return written ? Value{ValueKind::text, out.keep(text.substr(1, text.size() - 2))} : value;
}

}  // namespace

Value Entity::typed(std::string_view field, Value value, RecordBuilder& out) const {
  const auto found = types.find(field);
  if (found == types.end() || value.kind == ValueKind::null) return value;
  const Type& type = *found->second;
  if (type.kind == TypeKind::text || type.kind == TypeKind::json) return value;
  if (value.text.empty()) return {};
  if (type.is_number()) return is_number(value.text) ? Value{ValueKind::number, value.text} : value;
  if (type.kind == TypeKind::boolean) {
    const bool truth = value.text == "true" || value.text == "false";
    return truth ? Value{ValueKind::boolean, value.text} : value;
  }
  // Salesforce writes a time of day as if it were in UTC.
  if (type.kind == TypeKind::time && value.text.ends_with('Z')) value.text.remove_suffix(1);
  constexpr std::string_view midnight = "T00:00:00Z";
  if (type.kind == TypeKind::date && value.text.ends_with(midnight)) {
    value.text.remove_suffix(midnight.size());
  }
  return from_milliseconds(value, type.kind, out);
}

const Entity& Entities::find(std::string_view stream, const std::vector<std::string>& key) {
  const std::scoped_lock lock(mutex_);
  const auto [place, added] = made_.try_emplace({std::string(stream), key});
  Entity& entity = place->second;
  if (!added) return entity;
  std::vector<DeclaredPtr> keyed = metadata_;
  std::erase_if(keyed, [](const DeclaredPtr& declared) { return declared->key.empty(); });
  const DeclaredPtr given =
      stream.empty() && keyed.size() == 1 ? keyed.front() : find_stream(metadata_, stream);
  Declared declared = given ? *given : Declared();
  if (!stream.empty()) declared.stream = stream;
  declared.key = key;
  entity.schema = std::make_shared<const Declared>(std::move(declared));
  for (const auto& field : entity.schema->fields) entity.types[field.name] = &field.type;
  return entity;
}

std::optional<Instant> instant_of(Value value) {
  using std::chrono::milliseconds;
  // The end of the year 9999.
  constexpr int64_t last = 253'402'300'799'999;
  if (const std::optional<int64_t> ticks = integer_of(value)) {
    return *ticks >= 0 && *ticks <= last ? std::optional(Instant(milliseconds(*ticks)))
                                         : std::nullopt;
  }
  const std::optional<Moment> moment = parse_moment(value.text);
  if (!moment || !moment->days || *moment->days < 0) return std::nullopt;
  return Instant(std::chrono::days(*moment->days)) -
         std::chrono::seconds(moment->offset_seconds.value_or(0)) +
         std::chrono::microseconds(moment->nanoseconds.value_or(0) / 1000);
}

Value as_timestamp(Value value, RecordBuilder& out) {
  value = from_milliseconds(value, TypeKind::timestamp, out);
  value.untyped = value.untyped || value.kind == ValueKind::text;
  return value;
}

std::string order_of(Instant at) {
  const auto ticks = std::chrono::floor<std::chrono::milliseconds>(at).time_since_epoch();
  return fmt::format("{:015}", ticks.count());
}

Error bad_message(std::string reason) { return {"feed.bad-message", std::move(reason)}; }

void warn_of_others(const JsonObject& object, std::initializer_list<std::string_view> known,
                    std::string_view holder, RecordBuilder& out) {
  for (const Member& member : object) {
    if (member.value.kind == ValueKind::null || std::ranges::contains(known, member.name)) continue;
    out.warn("feed.not-loaded", fmt::format("{} has the member '{}', which is not loaded", holder,
                                            first_characters(member.name, 80)));
  }
}

}  // namespace drumlin::feed

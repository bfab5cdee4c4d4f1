#include "feed/shaping.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "feed/coercion.h"
#include "feed/entries.h"
#include "feed/nested.h"

namespace drumlin::feed {
namespace {

// Gives each record the entries that `rewrite` appends for it.
void rewrite_entries(Records& records, const auto& rewrite) {
  std::vector<Entry> entries;
  entries.reserve(records.entries.size());
  for (Record& record : records.records) {
    const auto first = static_cast<uint32_t>(entries.size());
    rewrite(records.entries_of(record), entries);
    record.first_entry = first;
    record.end_entry = static_cast<uint32_t>(entries.size());
  }
  records.entries.assign_range(entries);
}

Value value_of(const std::optional<Inner>& inner, Records& records) {
  if (!inner) return {};
  if (inner->kind != ValueKind::text) return {inner->kind, inner->json};
  if (!inner->json.contains('\\')) {
    return {ValueKind::text, inner->json.substr(1, inner->json.size() - 2)};
  }
  return {ValueKind::text, records.unescaped.emplace_back(unquoted(inner->json))};
}

const contract::DeclaredField* declared_at(const contract::DeclaredFields& fields,
                                           std::span<const std::string> steps) {
  const auto found = std::ranges::find(fields, steps.front(), &contract::DeclaredField::name);
  if (found == fields.end()) return nullptr;
  if (steps.size() == 1) return &*found;
  // An array's members are those of its elements.
  const bool indexed = std::ranges::all_of(steps[1], is_digit) && steps.size() > 2;
  return declared_at(found->members, steps.subspan(indexed ? 2 : 1));
}

}  // namespace

Shaping::Shaping(const FeedSettings& settings) : shape_(settings.shape), exclusion_(shape_) {
  for (const std::string& path : shape_.promote) {
    if (!exclusion_.covers(path) && !std::ranges::contains(promotions_, path, &Promotion::name)) {
      promotions_.push_back({path, steps_of(path)});
    }
  }
  for (const auto& [old_name, last] : shape_.renames) {
    if (shape_.types.contains(last)) shape_.types[old_name] = shape_.types.at(last);
  }
}

void Shaping::apply(Records& records) const {
  if (excludes()) exclude(records);
  if (!promotions_.empty()) promote(records);
  if (!shape_.types.empty()) coerce(records);
}

void Shaping::exclude(Records& records) const {
  enum class Fate : uint8_t { stays, stripped, goes };
  std::vector<Fate> fates;
  for (const std::string& field : records.fields) {
    fates.push_back(exclusion_.covers(field)         ? Fate::goes
                    : exclusion_.reaches_into(field) ? Fate::stripped
                                                     : Fate::stays);
  }
  if (std::ranges::count(fates, Fate::stays) == std::ssize(fates)) return;
  rewrite_entries(records, [&](std::span<const Entry> entries, std::vector<Entry>& out) {
    for (const Entry& entry : entries) {
      if (fates[entry.field] == Fate::goes) continue;
      out.push_back(entry);
      if (fates[entry.field] == Fate::stays || entry.kind != ValueKind::nested) continue;
      if (auto rest = exclusion_.strip(records.fields[entry.field], entry.value().text)) {
        set_value(out.back(),
                  {ValueKind::nested, records.unescaped.emplace_back(std::move(*rest))});
      }
    }
  });
}

void Shaping::promote(Records& records) const {
  struct Wanted {
    uint32_t parent;
    uint32_t field;
    std::span<const std::string> steps;
  };
  std::vector<Wanted> wanted;
  for (const auto& [name, steps] : promotions_) {
    const uint32_t parent = find_field(records, steps.front());
    if (parent != no_index)
      wanted.push_back({parent, add_field(records, name), std::span(steps).subspan(1)});
  }
  if (wanted.empty()) return;
  rewrite_entries(records, [&](std::span<const Entry> entries, std::vector<Entry>& out) {
    out.append_range(entries);
    for (const Wanted& path : wanted) {
      const Entry* parent = nullptr;
      bool taken = false;
      for (const Entry& entry : entries) {
        if (entry.field == path.parent) parent = &entry;
        taken |= entry.field == path.field;
      }
      if (parent == nullptr || taken) continue;
      // A parent that is sent replaces all that it held, so a path that it lacks is null.
      const auto inner = parent->kind == ValueKind::nested
                             ? follow(parent->value().text, path.steps)
                             : std::nullopt;
      out.push_back(entry_of(path.field, value_of(inner, records)));
    }
  });
}

void Shaping::coerce(Records& records) const {
  std::vector<const Coercion*> coercions;
  for (const std::string& field : records.fields) {
    const auto found = shape_.types.find(field);
    coercions.push_back(found == shape_.types.end() ? nullptr : &found->second);
  }
  for (Entry& entry : records.entries) {
    const Coercion* coercion = coercions[entry.field];
    if (coercion == nullptr || entry.repeated) continue;
    if (const auto value = coerced(entry.value(), *coercion, records.unescaped)) {
      set_value(entry, *value);
    }
  }
}

contract::DeclaredFields Shaping::fields_of(const Declared& declared) const {
  contract::DeclaredFields fields = declared.fields;
  for (const auto& [name, steps] : promotions_) {
    const auto* found = declared_at(declared.fields, steps);
    if (found && !exclusion_.reaches_into(steps.front())) fields.push_back({name, found->type});
  }
  std::erase_if(fields, [&](const auto& field) { return exclusion_.covers(field.name); });
  for (contract::DeclaredField& field : fields) {
    if (shape_.types.contains(field.name)) field.type = shape_.types.at(field.name).type;
  }
  return fields;
}

}  // namespace drumlin::feed

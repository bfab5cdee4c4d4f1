#include "feed/renames.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "feed/drift/likeness.h"
#include "feed/entries.h"

namespace drumlin::feed {
namespace {

bool has_field(std::span<const Entry> entries, uint32_t field, bool held) {
  return std::ranges::any_of(
      entries, [&](const Entry& entry) { return entry.field == field && entry.held == held; });
}

bool rename(Records& records, std::span<Record> part, uint32_t from, uint32_t to) {
  bool changed = false;
  for (Record& record : part) {
    const auto entries = std::span(records.entries)
                             .subspan(record.first_entry, record.end_entry - record.first_entry);
    const auto old = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.field == from && !entry.repeated && !entry.held;
    });
    if (old == entries.end()) continue;
    changed = true;
    const auto other = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.field == to && !entry.repeated && !entry.held;
    });
    if (other == entries.end()) {
      old->field = to;
    } else if (other->kind == ValueKind::null || old->kind == ValueKind::null ||
               (old->kind == other->kind && old->value().text == other->value().text)) {
      // They do not disagree, so one entry will do.
      if (other->kind == ValueKind::null) set_value(*other, old->value());
      std::shift_left(old, entries.end(), 1);
      --record.end_entry;
    } else {
      old->held = true;
    }
  }
  return changed;
}

bool mark_nulls(Records& records, std::span<Record> part, uint32_t field) {
  bool changed = false;
  for (Record& record : part) {
    const std::span<const Entry> entries = records.entries_of(record);
    const auto is_null = [&](const Entry& entry) {
      return entry.field == field && entry.kind == ValueKind::null && !entry.repeated;
    };
    if (std::ranges::none_of(entries, is_null) || has_field(entries, field, true)) continue;
    const std::vector<Entry> copy(entries.begin(), entries.end());
    record.first_entry = static_cast<uint32_t>(records.entries.size());
    records.entries.append_range(copy);
    records.entries.push_back(entry_of(field, {}, true));
    record.end_entry = static_cast<uint32_t>(records.entries.size());
    changed = true;
  }
  return changed;
}

bool has_value(const Records& records, std::span<const Record> part, uint32_t field) {
  return std::ranges::any_of(part, [&](const Record& record) {
    return std::ranges::any_of(records.entries_of(record), [&](const Entry& entry) {
      return entry.field == field && entry.kind != ValueKind::null;
    });
  });
}

// No rename is suspected until its new name has a value. These are the fields with no value and no
// column that the last record sends, and that are named like one that it leaves out.
std::vector<uint32_t> early_successors(const Records& records, std::span<const Record> part,
                                       const Target& target) {
  std::vector<uint32_t> found;
  if (target.key.empty() || !target.extra || part.empty()) return found;
  const std::span<const Entry> last = records.entries_of(part.back());
  std::set<std::string_view> sent;
  for (const Entry& entry : last) sent.insert(records.fields[entry.field]);
  std::vector<std::string_view> left_out;
  for (const std::string& field : std::views::keys(target.by_field)) {
    if (!sent.contains(field)) left_out.push_back(field);
  }
  for (const Entry& entry : last) {
    const std::string& name = records.fields[entry.field];
    if (entry.kind != ValueKind::null || target.by_field.contains(name)) continue;
    const auto is_alike = [&](std::string_view old) { return of_names(old, name).points > 1; };
    if (std::ranges::any_of(left_out, is_alike) && !has_value(records, part, entry.field))
      found.push_back(entry.field);
  }
  return found;
}

}  // namespace

bool meets_renames(const Records& records, std::span<const Record> part, const Target& target) {
  return !target.renamed.empty() || !target.withdrawn.empty() || !target.twins.empty() ||
         !early_successors(records, part, target).empty();
}

bool follow_renames(Records& records, std::span<Record> part, const Target& target) {
  bool changed = false;
  for (const auto& [from, to] : target.renamed) {
    const uint32_t old = find_field(records, from);
    if (old != no_index) changed |= rename(records, part, old, add_field(records, to));
  }
  if (target.key.empty() || !target.extra) return changed;
  for (const std::string& column : std::views::values(target.twins)) {
    const auto found = std::ranges::find_if(
        target.destinations, [&](const Destination& it) { return it.column.name == column; });
    if (found == target.destinations.end() || !found->field) continue;
    const uint32_t field = find_field(records, *found->field);
    if (field != no_index) changed |= mark_nulls(records, part, field);
  }
  for (const uint32_t field : early_successors(records, part, target))
    changed |= mark_nulls(records, part, field);
  for (const std::string& name : target.withdrawn) {
    const uint32_t field = find_field(records, name);
    if (field != no_index) changed |= mark_nulls(records, part, field);
  }
  return changed;
}

}  // namespace drumlin::feed

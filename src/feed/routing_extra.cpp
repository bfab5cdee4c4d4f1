// The part of routing that concerns `_extra`.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/diagnostic.h"
#include "feed/extra.h"
#include "feed/routing.h"

namespace drumlin::feed {

// Leaves in `stored` the rows that keep anything. The result has a record for each, and points into
// `cells`.
Records Routing::decode_stored(std::map<size_t, std::string>& stored,
                               std::vector<std::string>& cells) const {
  std::erase_if(stored, [&](const auto& cell) { return rows_[cell.first].fresh; });
  cells.assign_range(std::views::values(stored) | std::views::as_rvalue);
  Records earlier = decode_extras(cells);
  if (!earlier.rejects.empty()) {
    throw Error("feed.foreign-extra",
                fmt::format("a row of {} has something other than a JSON object in {}",
                            to_string(target_->table->name), target_->extra->column.name),
                "Drumlin keeps parked values in that column: give other data a column of its own");
  }
  return earlier;
}

BatchColumn Routing::extra_column(std::map<size_t, std::string> stored) const {
  std::vector<std::string> cells;
  const Records earlier = decode_stored(stored, cells);
  const Column& extra = target_->extra->column;
  BatchColumn column(extra.name, extra.type, extra.nullable, rows_.size());
  ExtraText text;
  auto parked = parked_.begin();
  auto kept = earlier.records.begin();
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (; parked != parked_.end() && parked->row == row; ++parked) {
      text.add(records_.fields[parked->entry->field], *parked->entry);
    }
    if (stored.contains(row)) {
      const auto* spared = rows_[row].spared;
      std::unordered_set<std::string_view> sent;
      for (const Entry& entry : entries_of(rows_[row])) sent.insert(records_.fields[entry.field]);
      for (const Entry& entry : earlier.entries_of(*kept++)) {
        const std::string& field = earlier.fields[entry.field];
        const bool replaced = field == repeated_member ? text.has_repeats() : sent.contains(field);
        if (!replaced && (spared == nullptr || spared->contains(field))) text.add(field, entry);
      }
    }
    text.move_to(column, row, target_->extra->rules);
  }
  return column;
}

std::vector<bool> Routing::changes_parked(std::map<size_t, std::string> stored) const {
  std::vector<std::string> cells;
  const Records earlier = decode_stored(stored, cells);
  std::vector<bool> changes(rows_.size());
  std::unordered_map<std::string_view, Value> before;
  auto parked = parked_.begin();
  auto kept = earlier.records.begin();
  for (size_t row = 0; row < rows_.size(); ++row) {
    const bool first = row == 0 || rows_[row].key != rows_[row - 1].key;
    if (first || rows_[row - 1].removes) before.clear();
    if (stored.contains(row)) {
      for (const Entry& entry : earlier.entries_of(*kept++)) {
        if (first) before[earlier.fields[entry.field]] = entry.value();
      }
    }
    for (const Entry& entry : entries_of(rows_[row])) {
      if (before.empty()) break;
      const auto was = before.find(records_.fields[entry.field]);
      if (was == before.end() || entry.repeated) continue;
      if (was->second.kind != entry.kind || was->second.text != entry.value().text)
        changes[row] = true;
      before.erase(was);
    }
    for (; parked != parked_.end() && parked->row == row; ++parked) {
      if (!parked->entry->repeated)
        before[records_.fields[parked->entry->field]] = parked->entry->value();
    }
  }
  return changes;
}

}  // namespace drumlin::feed

#include "feed/sequence.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace drumlin::feed {

Sequence::Sequence(const Records& records, std::span<const KeyedRecord> changes, size_t keys,
                   std::vector<bool> is_key, bool versions, Recollection earlier)
    : records_(records),
      is_key_(std::move(is_key)),
      versions_(versions),
      earlier_(std::move(earlier)),
      taken_in_(records.fields.size()) {
  std::vector<size_t> ends(keys + 1);
  for (const KeyedRecord& change : changes) ++ends[change.key + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Placed> by_key(changes.size());
  for (const KeyedRecord& change : changes) by_key[ends[change.key]++].change = &change;

  const bool has_events = !records.events.empty();
  if (has_events) earlier_.orders.resize(keys);
  steps_.reserve(keys);
  for (size_t key = 0, begin = 0; key < keys; begin = ends[key++]) {
    const std::span<Placed> own = std::span(by_key).subspan(begin, ends[key] - begin);
    if (!has_events && own.size() == 1) {
      steps_.push_back({own.front().change->record, static_cast<uint32_t>(key)});
      continue;
    }
    KeyOrder unordered;
    KeyOrder& order = has_events ? earlier_.orders[key] : unordered;
    // Positions are compared, and the order changed, only once all have theirs.
    std::string_view latest = positions_.emplace_back(std::max(order.latest, earlier_.floor));
    size_t kept = 0;
    for (const Placed& one : own) {
      const std::string_view position = place(records_.event_of(one.change->record), order, latest);
      if (!earlier_.seen.empty() && earlier_.seen[one.change - changes.data()]) {
        ++repeats_;
      } else {
        own[kept++] = {one.change, position};
      }
    }
    fold(own.first(kept), order);
    positions_.clear();
  }
}

std::span<const Entry> Sequence::entries_of(const Step& step) const {
  if (!step.merged) return records_.entries_of(step.record);
  return std::span(merged_).subspan(step.record.first_entry,
                                    step.record.end_entry - step.record.first_entry);
}

// A change without a position comes after all others. But a delete without one is a tombstone,
// which stands with the message before it: when that is replayed, so is the tombstone.
std::string_view Sequence::place(const Event& event, KeyOrder& order, std::string_view& latest) {
  std::string_view position = event.order;
  if (position.empty()) {
    const bool follows = event.operation == Operation::remove && !order.last.empty();
    position = follows ? positions_.emplace_back(order.last) : latest;
  } else if (event.follows_snapshot) {
    // A row that is created was not in the snapshot, unless it has been deleted since.
    const std::string_view snapshot =
        std::string_view(order.last).substr(0, order.last.find(snapshot_mark) + 1);
    if (position < snapshot && (event.label != "c" || order.last != snapshot))
      position = positions_.emplace_back(fmt::format("{}{}", snapshot, position));
  }
  latest = std::max(latest, position);
  order.last = position;
  return position;
}

void Sequence::fold(std::span<Placed> changes, KeyOrder& order) {
  if (!std::ranges::is_sorted(changes, {}, &Placed::position))
    std::ranges::stable_sort(changes, {}, &Placed::position);
  row_ = {};
  cells_.clear();
  for (const Placed& change : changes) {
    const Record& record = change.change->record;
    const Event& event = records_.event_of(record);
    row_.key = change.change->key;
    const bool outlived = change.position < earlier_.floor || change.position < order.whole ||
                          change.position < order.removed;
    if (outlived ||
        !(event.operation == Operation::remove ? remove(change, order) : put(change, order))) {
      if (!event.order.empty()) late_.push_back(record);
      continue;
    }
    if (change.position > order.latest) order.latest = change.position;
    if (versions_) emit();
  }
  emit();
}

bool Sequence::put(const Placed& change, KeyOrder& order) {
  const Record& record = change.change->record;
  const std::string_view position = change.position;
  const bool is_latest = position >= order.latest;
  const auto wins = [&](const Entry& entry) {
    if (is_latest) return true;
    const auto set = order.fields.find(records_.fields[entry.field]);
    return set == order.fields.end() || position >= set->second;
  };
  const auto is_news = [&](const Entry& entry) { return !is_key_[entry.field] && wins(entry); };
  const std::span<const Entry> entries = records_.entries_of(record);
  const bool counts = is_latest || std::ranges::any_of(entries, is_news);
  if (counts) take(record, wins);

  if (records_.event_of(record).whole) {
    order.whole = position;
    order.removed.clear();
    std::erase_if(order.fields, [&](const auto& field) { return field.second <= position; });
  } else if (position > order.whole) {
    for (const Entry& entry : entries) {
      if (is_news(entry)) order.fields[records_.fields[entry.field]] = position;
    }
  }
  order.present = true;
  return counts;
}

bool Sequence::remove(const Placed& change, KeyOrder& order) {
  const Record& record = change.change->record;
  const std::string_view position = change.position;
  const bool outlived = position < order.latest;
  if (outlived && position == order.removed) return false;
  order.removed = position;
  order.whole.clear();
  std::erase_if(order.fields, [&](const auto& field) { return field.second <= position; });

  cells_.clear();
  take(record, [&](const Entry& entry) { return is_key_[entry.field]; });
  if (outlived) {
    // The row was made again since, by changes that gave only some of its fields.
    row_.spared = &spared_.emplace_back(std::from_range, std::views::keys(order.fields));
    return true;
  }
  order.present = false;
  row_.spared = nullptr;
  if (versions_ || !row_.fresh) {
    row_.removes = true;
    emit();
  }
  pending_ = row_.removes = false;
  row_.fresh = true;
  cells_.clear();
  return true;
}

void Sequence::take(const Record& record, const std::function<bool(const Entry&)>& wins) {
  ++takes_;
  const auto earlier = std::ssize(cells_);
  for (const Entry& entry : records_.entries_of(record)) {
    if (!wins(entry)) continue;
    taken_in_[entry.field] = takes_;
    cells_.push_back(entry);
  }
  const auto replaced = [&](const Entry& entry) { return taken_in_[entry.field] == takes_; };
  cells_.erase(std::remove_if(cells_.begin(), cells_.begin() + earlier, replaced),
               cells_.begin() + earlier);
  row_.record = record;
  row_.merged = earlier > 0 || cells_.size() != record.end_entry - record.first_entry;
  pending_ = true;
}

void Sequence::emit() {
  if (!std::exchange(pending_, false)) return;
  Step& step = steps_.emplace_back(row_);
  if (!step.merged) return;
  step.record.first_entry = static_cast<uint32_t>(merged_.size());
  merged_.append_range(cells_);
  step.record.end_entry = static_cast<uint32_t>(merged_.size());
}

}  // namespace drumlin::feed

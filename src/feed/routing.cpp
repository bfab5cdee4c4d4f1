#include "feed/routing.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/diagnostic.h"
#include "feed/chunk.h"
#include "feed/extra.h"

namespace drumlin::feed {
namespace {

constexpr size_t nowhere = SIZE_MAX;

BatchColumn empty_column(const Destination& destination, size_t rows) {
  const Column& column = destination.column;
  return {column.name, column.type, column.nullable, rows};
}

// A column that takes no NULL is cleared to its default, which a batch cannot hold for every type.
bool can_be_cleared(const BatchColumn& column) {
  return column.nullable() || !(column.type().is_nested() || column.type().kind == TypeKind::other);
}

// Equal for exactly those cells that the engine takes for equal, such as 1 and 1.0.
void append_identity(std::string& key, const BatchColumn& column, size_t row) {
  const auto append = [&](auto value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  if (column.layout() == Layout::text) {
    append(static_cast<uint32_t>(column.text(row).size()));
    key += column.text(row);
  } else if (column.layout() == Layout::boolean) {
    append(column.boolean(row));
  } else if (column.layout() == Layout::decimal) {
    append(column.decimal(row));
  } else if (column.layout() == Layout::floating) {
    append(column.floating(row) + 0.0);  // -0 becomes 0.
  } else {
    append(column.integer(row));
  }
}

}  // namespace

std::string explain(ValueKind kind, Misfit misfit, std::string_view type) {
  constexpr std::array kinds{"null", "a boolean", "a number", "text", "an object or array"};
  const std::string_view value = kinds.at(static_cast<size_t>(kind));
  switch (misfit) {
    case Misfit::none: return "an earlier value of a key that the record repeats";
    case Misfit::kind: return fmt::format("{} in {}", value, type);
    case Misfit::null: return fmt::format("null in {}, which takes none", type);
    case Misfit::range: return fmt::format("a value beyond the range of {}", type);
    case Misfit::precision: return fmt::format("a value that {} would round", type);
    case Misfit::length: return fmt::format("text that {} would cut or pad", type);
    case Misfit::form: return fmt::format("text that is not a value of {}", type);
    case Misfit::nul_byte: return fmt::format("text with U+0000, which {} cannot hold", type);
    case Misfit::altered_json: return fmt::format("JSON that {} would alter", type);
  }
  std::unreachable();
}

Routing::Routing(const Records& records, std::span<const Record> part,
                 std::shared_ptr<const Target> target, FeedMode /*mode*/)
    : records_(records),
      part_(part),
      target_(std::move(target)),
      finding_of_(records.fields.size(), nowhere),
      columns_(target_->destinations.size()) {
  for (const std::string& field : records.fields) {
    const auto found = target_->by_field.find(field);
    destination_of_.push_back(found == target_->by_field.end() ? nowhere : found->second);
  }
  choose_rows();
  fill_columns();
}

bool Routing::is_key(const Destination& destination) const {
  return destination.field && std::ranges::contains(target_->key, *destination.field);
}

std::span<const Entry> Routing::entries_of(const Record& row) const {
  if (merged_.empty()) return records_.entries_of(row);
  return std::span(merged_).subspan(row.first_entry, row.end_entry - row.first_entry);
}

void Routing::note(const Entry& entry, Misfit misfit, uint32_t line, bool parked) {
  size_t& index = finding_of_[entry.field];
  const bool first = index == nowhere;
  if (first) {
    index = findings_.size();
    findings_.push_back({.field = records_.fields[entry.field]});
  }
  Finding& finding = findings_[index];
  if (first || (parked && finding.parked == 0)) {
    finding.kind = entry.kind;
    finding.misfit = misfit;
    finding.line = line;
  }
  finding.parked += parked ? 1 : 0;
  if (!entry.repeated && !entry.held) finding.evidence.add(entry.value(), misfit);
}

// Stores the record's values for the `checked` destinations in `cells`, or says why it cannot.
std::optional<Reject> Routing::check(const Record& record, size_t index,
                                     std::span<const size_t> checked,
                                     std::span<BatchColumn> cells) {
  const std::span<const Entry> entries = records_.entries_of(record);
  std::optional<Reject> reject;
  for (const auto& [at, cell] : std::views::zip(checked, cells)) {
    const Destination& destination = target_->destinations[at];
    const auto entry = std::ranges::find_if(entries, [&](const Entry& candidate) {
      return destination_of_[candidate.field] == at && !candidate.repeated;
    });
    const bool keyed = is_key(destination);
    // An update need not repeat what its row has already.
    if (entry == entries.end() && !keyed && !target_->key.empty()) continue;

    const bool missing = entry == entries.end() || entry->kind == ValueKind::null;
    const Misfit misfit =
        missing ? Misfit::null : store(cell, index, entry->value(), destination.rules);
    if (misfit == Misfit::none) continue;
    if (entry != entries.end() && !(keyed && missing)) note(*entry, misfit, record.line, false);
    reject = Reject{
        record.raw, record.line, keyed ? "feed.bad-key" : "feed.required-value",
        fmt::format("the {} '{}' is {}", keyed ? "key" : "required field", *destination.field,
                    missing ? "missing or null" : "a value that its column cannot hold")};
  }
  return reject;
}

void Routing::choose_rows() {
  std::vector<size_t> checked;
  std::vector<BatchColumn> cells;
  for (const auto& [index, destination] : std::views::enumerate(target_->destinations)) {
    if (!destination.field || (!destination.required && !is_key(destination))) continue;
    checked.push_back(index);
    cells.push_back(empty_column(destination, part_.size()));
  }
  // Until the key has its columns, the records serve only as evidence for them.
  const auto has_column = [&](const std::string& key) { return target_->by_field.contains(key); };
  if (checked.empty() || !std::ranges::all_of(target_->key, has_column)) {
    return rows_.assign_range(part_);
  }

  std::unordered_map<std::string, size_t> row_of;
  row_of.reserve(target_->key.empty() ? 0 : part_.size());
  for (const auto& [index, record] : std::views::enumerate(part_)) {
    if (auto reject = check(record, index, checked, cells)) {
      rejects_.push_back(std::move(*reject));
      continue;
    }
    if (!target_->key.empty()) {
      std::string key;
      for (const auto& [at, cell] : std::views::zip(checked, cells)) {
        if (is_key(target_->destinations[at])) append_identity(key, cell, index);
      }
      const auto [known, added] = row_of.emplace(std::move(key), rows_.size());
      if (!added) {
        superseded_[known->second].push_back(std::exchange(rows_[known->second], record));
        continue;
      }
    }
    rows_.push_back(record);
  }
  if (!superseded_.empty()) merge_rows();
}

// The last first.
std::vector<Record> Routing::records_of(size_t row) const {
  std::vector<Record> records{rows_[row]};
  if (const auto found = superseded_.find(row); found != superseded_.end()) {
    records.append_range(std::views::reverse(found->second));
  }
  return records;
}

void Routing::merge_rows() {
  // By field: the latest row that has it, and the line that gave it to that row.
  std::vector<std::pair<size_t, uint32_t>> giver(records_.fields.size(), {nowhere, 0});
  for (size_t row = 0; row < rows_.size(); ++row) {
    const auto first = static_cast<uint32_t>(merged_.size());
    for (const Record& record : records_of(row)) {
      for (const Entry& entry : records_.entries_of(record)) {
        if (giver[entry.field].first != row) giver[entry.field] = {row, record.line};
        if (giver[entry.field].second == record.line) merged_.push_back(entry);
      }
    }
    rows_[row].first_entry = first;
    rows_[row].end_entry = static_cast<uint32_t>(merged_.size());
  }
}

std::vector<Reject> Routing::reject_new_rows(std::span<const size_t> rows) const {
  std::vector<Reject> rejects;
  for (const size_t row : rows) {
    for (const Record& record : records_of(row)) {
      rejects.push_back({record.raw, record.line, "feed.required-value",
                         "the key is new, and a field that a new row requires is missing"});
    }
  }
  return rejects;
}

// Estimates from a sample of the rows, which saves moving the text as it grows.
void Routing::reserve_text() {
  constexpr size_t stride = 32;
  std::vector<size_t> bytes(records_.fields.size());
  for (size_t row = stride - 1; row < rows_.size(); row += stride) {
    for (const Entry& entry : entries_of(rows_[row])) bytes[entry.field] += entry.size;
  }
  for (const auto& [at, sampled] : std::views::zip(destination_of_, bytes)) {
    if (at == nowhere || columns_[at]->layout() != Layout::text) continue;
    columns_[at]->reserve_text(std::min(sampled * (stride + 4), max_chunk_bytes));
  }
}

void Routing::fill_columns() {
  for (const size_t at : destination_of_) {
    if (at != nowhere) columns_[at] = empty_column(target_->destinations[at], rows_.size());
  }
  reserve_text();
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (const Entry& entry : entries_of(rows_[row])) {
      const size_t at = destination_of_[entry.field];
      const bool has_cell = at != nowhere && !entry.repeated && !entry.held;
      Misfit misfit = Misfit::none;
      if (has_cell) {
        misfit = store(*columns_[at], row, entry.value(), target_->destinations[at].rules);
        if (misfit == Misfit::none) [[likely]]
          continue;
        // The row must not show an older value, or a default, while this one waits.
        if (can_be_cleared(*columns_[at])) columns_[at]->set_null(row);
      }
      const bool parked =
          at != nowhere || entry.kind != ValueKind::null || entry.repeated || entry.held;
      note(entry, misfit, rows_[row].line, parked);
      if (parked) parked_.push_back({row, &entry});
    }
  }
}

Batch Routing::take_batch() {
  Batch batch(rows_.size());
  for (std::optional<BatchColumn>& column : columns_) {
    if (column && column->sent_count() > 0) batch.put(std::move(*column));
  }
  if (target_->extra) batch.put(extra_column({}));
  // Rows that send nothing still need a column to travel in.
  if (batch.columns().empty() && !target_->destinations.empty()) {
    batch.put(empty_column(target_->destinations.front(), rows_.size()));
  }
  return batch;
}

BatchColumn Routing::extra_column(std::map<size_t, std::string> stored) const {
  auto cells = std::views::values(stored) | std::views::as_rvalue | std::ranges::to<std::vector>();
  const Records earlier = decode_extras(cells);
  if (!earlier.rejects.empty()) {
    throw Error("feed.foreign-extra",
                fmt::format("a row of {} has something other than a JSON object in {}",
                            to_string(target_->table->name), target_->extra->column.name),
                "Drumlin keeps parked values in that column: give other data a column of its own");
  }

  BatchColumn column = empty_column(*target_->extra, rows_.size());
  ExtraText text;
  auto parked = parked_.begin();
  auto kept = earlier.records.begin();
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (; parked != parked_.end() && parked->row == row; ++parked) {
      text.add(records_.fields[parked->entry->field], *parked->entry);
    }
    if (stored.contains(row)) {
      std::unordered_set<std::string_view> sent;
      for (const Entry& entry : entries_of(rows_[row])) sent.insert(records_.fields[entry.field]);
      for (const Entry& entry : earlier.entries_of(*kept++)) {
        const std::string& field = earlier.fields[entry.field];
        const bool replaced = field == repeated_member ? text.has_repeats() : sent.contains(field);
        if (!replaced) text.add(field, entry);
      }
    }
    text.move_to(column, row, target_->extra->rules);
  }
  return column;
}

}  // namespace drumlin::feed

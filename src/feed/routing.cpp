#include "feed/routing.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "batch/filler.h"
#include "feed/chunk.h"
#include "feed/record_key.h"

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
                 std::shared_ptr<const Target> target, FeedMode mode, Routing* earlier)
    : records_(records),
      part_(part),
      target_(std::move(target)),
      versions_(mode == FeedMode::history),
      finding_of_(records.fields.size(), nowhere),
      taken_over_(records.fields.size()),
      columns_(target_->destinations.size()) {
  for (const std::string& field : records.fields) {
    const auto found = target_->by_field.find(field);
    destination_of_.push_back(found == target_->by_field.end() ? nowhere : found->second);
  }
  choose_rows();
  if (earlier != nullptr) take_columns_of(*earlier);
  fill_columns();
}

void Routing::take_columns_of(Routing& earlier) {
  const auto is_same_record = [](const Step& a, const Step& b) {
    return a.record.first_entry == b.record.first_entry &&
           a.record.end_entry == b.record.end_entry && !a.merged && !b.merged &&
           a.spared == nullptr && b.spared == nullptr;
  };
  if (earlier.destination_of_.size() != destination_of_.size() ||
      !std::ranges::equal(rows_, earlier.rows_, is_same_record)) {
    return;
  }
  for (size_t field = 0; field < destination_of_.size(); ++field) {
    const size_t from = earlier.destination_of_[field];
    const size_t to = destination_of_[field];
    if (from == nowhere || to == nowhere || earlier.finding_of_[field] != nowhere) continue;
    const Destination& was = earlier.target_->destinations[from];
    const Destination& is = target_->destinations[to];
    if (was.column != is.column || was.rules != is.rules) continue;
    columns_[to] = std::move(earlier.columns_[from]);
    taken_over_[field] = 1;
  }
}

bool Routing::is_key(const Destination& destination) const {
  return destination.field && std::ranges::contains(target_->key, *destination.field);
}

std::span<const Entry> Routing::entries_of(const Step& row) const {
  return row.merged ? sequence_->entries_of(row) : records_.entries_of(row.record);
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
  const bool removes = records_.event_of(record).operation == Operation::remove;
  std::optional<Reject> reject;
  for (const auto& [at, cell] : std::views::zip(checked, cells)) {
    const Destination& destination = target_->destinations[at];
    const auto entry = std::ranges::find_if(entries, [&](const Entry& candidate) {
      return destination_of_[candidate.field] == at && !candidate.repeated;
    });
    const bool keyed = is_key(destination);
    // An update need not repeat what its row has already, and a delete needs only its key.
    if (!keyed && !target_->key.empty() && (entry == entries.end() || removes)) continue;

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
  // Until the key has its columns, the records serve only as evidence for them.
  const auto has_column = [&](const std::string& key) { return target_->by_field.contains(key); };
  const bool ready = std::ranges::all_of(target_->key, has_column);
  const size_t key_size = ready ? target_->key.size() : 0;
  std::vector<size_t> checked;
  for (size_t at = 0; at < key_size; ++at)
    checked.push_back(target_->by_field.at(target_->key[at]));
  for (const auto& [index, destination] : std::views::enumerate(target_->destinations)) {
    if (ready && destination.field && destination.required && !is_key(destination))
      checked.push_back(index);
  }
  std::vector<BatchColumn> cells;
  cells.reserve(checked.size());
  for (const size_t at : checked)
    cells.push_back(empty_column(target_->destinations[at], part_.size()));
  const std::span<const BatchColumn> key_cells = std::span(cells).first(key_size);

  std::unordered_map<std::string, uint32_t> number_of;
  number_of.reserve(key_size == 0 ? 0 : part_.size());
  rows_.reserve(part_.size());
  for (const auto& [index, record] : std::views::enumerate(part_)) {
    if (!target_->key.empty() && records_.event_of(record).operation == Operation::truncate) {
      needless_ += ready ? 0 : 1;
      continue;
    }
    if (auto reject = checked.empty() ? std::nullopt : check(record, index, checked, cells)) {
      rejects_.push_back(std::move(*reject));
    } else if (key_size == 0) {
      rows_.push_back({record});
    } else {
      std::string identity;
      for (const BatchColumn& cell : key_cells) append_identity(identity, cell, index);
      const auto [known, added] = number_of.emplace(std::move(identity), number_of.size());
      if (added && !records_.events.empty()) keys_.push_back(record_key(key_cells, index));
      changes_.push_back({record, known->second});
    }
  }
  key_count_ = number_of.size();
  if (key_size > 0) fold({});
}

void Routing::fold(Recollection earlier) {
  std::vector<bool> of_key;
  for (const size_t at : destination_of_)
    of_key.push_back(at != nowhere && is_key(target_->destinations[at]));
  sequence_.emplace(records_, changes_, key_count_, std::move(of_key), versions_,
                    std::move(earlier));
  rows_.assign_range(sequence_->steps() | std::views::filter([&](const Step& step) {
                       return versions_ || !step.removes;
                     }));
}

void Routing::recall(Recollection earlier) {
  fold(std::move(earlier));
  parked_.clear();
  findings_.clear();
  std::ranges::fill(finding_of_, nowhere);
  std::ranges::fill(taken_over_, 0);
  std::ranges::fill(columns_, std::nullopt);
  fill_columns();
}

Batch Routing::removed_keys() const {
  std::vector<const Step*> removing;
  for (const Step& step : sequence_->steps()) {
    if (step.removes) removing.push_back(&step);
  }
  Batch batch(removing.size());
  for (const std::string& field : target_->key) {
    const size_t at = target_->by_field.at(field);
    BatchColumn column = empty_column(target_->destinations[at], removing.size());
    for (const auto& [row, step] : std::views::enumerate(removing)) {
      const std::span<const Entry> entries = entries_of(*step);
      const auto entry = std::ranges::find_if(entries, [&](const Entry& candidate) {
        return destination_of_[candidate.field] == at && !candidate.repeated;
      });
      store(column, row, entry->value(), target_->destinations[at].rules);
    }
    batch.put(std::move(column));
  }
  return batch;
}

std::vector<Reject> Routing::reject_new_rows(std::span<const size_t> rows) const {
  std::vector<bool> rejected(key_count_);
  for (const size_t row : rows) rejected[rows_[row].key] = true;
  std::vector<Reject> rejects;
  for (const auto& [record, key] : changes_) {
    if (!rejected[key] || records_.event_of(record).operation != Operation::put) continue;
    rejects.push_back({record.raw, record.line, "feed.required-value",
                       "the key is new, and a field that a new row requires is missing"});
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
    if (at != nowhere && !columns_[at])
      columns_[at] = empty_column(target_->destinations[at], rows_.size());
  }
  reserve_text();
  std::vector<std::optional<Filler>> fillers(destination_of_.size());
  for (auto&& [at, filled, filler] : std::views::zip(destination_of_, taken_over_, fillers)) {
    if (at != nowhere && filled == 0)
      filler.emplace(*columns_[at], target_->destinations[at].rules);
  }
  for (size_t row = 0; row < rows_.size(); ++row) {
    fill_row(row, fillers);
    if (rows_[row].spared != nullptr) clear_unsent(row);
  }
}

[[gnu::flatten]] void Routing::fill_row(size_t row,
                                        std::span<const std::optional<Filler>> fillers) {
  for (const Entry& entry : entries_of(rows_[row])) {
    const std::optional<Filler>& filler = fillers[entry.field];
    if (!filler || entry.repeated || entry.held) [[unlikely]] {
      if (taken_over_[entry.field] == 0) leave_out(row, entry, Misfit::none);
      continue;
    }
    const Misfit misfit = filler->store(row, entry.kind, {entry.data, entry.size}, entry.untyped);
    if (misfit != Misfit::none) [[unlikely]]
      leave_out(row, entry, misfit);
  }
}

[[gnu::noinline]] void Routing::leave_out(size_t row, const Entry& entry, Misfit misfit) {
  const size_t at = destination_of_[entry.field];
  // The row must not show an older value, or a default, while this one waits.
  if (misfit != Misfit::none && can_be_cleared(*columns_[at])) columns_[at]->set_null(row);
  const bool parked =
      at != nowhere || entry.kind != ValueKind::null || entry.repeated || entry.held;
  note(entry, misfit, rows_[row].record.line, parked);
  if (parked) parked_.push_back({row, &entry});
}

void Routing::clear_unsent(size_t row) {
  for (auto&& [destination, column] : std::views::zip(target_->destinations, columns_)) {
    if (!destination.field || destination.required ||
        rows_[row].spared->contains(*destination.field))
      continue;
    if (!column) column = empty_column(destination, rows_.size());
    if (!column->is_sent(row) && can_be_cleared(*column)) column->set_null(row);
  }
}

Batch Routing::take_batch() {
  Batch batch(rows_.size());
  for (auto&& [destination, column] : std::views::zip(target_->destinations, columns_)) {
    if (column && column->sent_count() > 0) {
      batch.put(std::move(*column));
    } else if (destination.defaulted) {
      batch.put(empty_column(destination, rows_.size()));
    }
  }
  if (target_->extra) batch.put(extra_column({}));
  // Rows that send nothing still need a column to travel in.
  if (batch.columns().empty() && !target_->destinations.empty()) {
    batch.put(empty_column(target_->destinations.front(), rows_.size()));
  }
  return batch;
}

}  // namespace drumlin::feed

#include "feed/record_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "feed/memory.h"

namespace drumlin::feed {

RecordBuilder::RecordBuilder(Records& out) : out_(out) {
  out.fields.clear();
  out.entries.clear();
  out.records.clear();
  out.rejects.clear();
  out.unescaped.clear();
  out.events.clear();
  out.schemas.clear();
  out.warnings.clear();
  out.checkpoints.clear();
}

void RecordBuilder::begin(std::string_view raw, uint32_t line) {
  discard_pending();
  raw_ = raw;
  line_ = line;
  set_aside_ = false;
  first_record_ = out_.records.size();
}

std::string_view RecordBuilder::begin_line(std::string_view& rest, uint32_t& number,
                                           const Chunk& chunk) {
  if (number == 0) {
    // Pages that are never written cost nothing, and growing would hold two copies.
    out_.entries.reserve(max_chunk_bytes / sizeof(Entry));
    prefer_huge_pages(out_.entries.data(), max_chunk_bytes);
  }
  std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  if (chunk.fragment || line.size() > max_line_bytes) {
    begin(line, number++);
    reject("feed.too-large", fmt::format("the line is longer than {} MiB", max_line_bytes >> 20));
    return {};
  }
  // Files that were joined have a mark at each joint.
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (chunk.untyped && line.starts_with(bad_row_mark)) {
    const size_t end = line.find(bad_row_mark, 1);
    begin(line.substr(end + 1), number++);
    reject("feed.bad-row", std::string(line.substr(1, end - 1)));
    return {};
  }
  begin(line, number++);
  return std::ranges::all_of(line, is_blank) ? "" : line;
}

Entry* RecordBuilder::pending(std::string_view name) {
  const auto found = index_.find(name);
  if (found == index_.end() || known_[found->second].last_serial != serial_) return nullptr;
  return &out_.entries[known_[found->second].last_entry];
}

void RecordBuilder::discard_pending() {
  out_.entries.resize(first_entry_);
  ++serial_;
}

void RecordBuilder::finish(const DeclaredPtr& schema, const Event& event) {
  finish(schema);
  out_.records.back().event = static_cast<uint32_t>(out_.events.size());
  out_.events.push_back(event);
}

void RecordBuilder::reject(std::string code, std::string reason) {
  if (out_.records.size() > first_record_) first_entry_ = out_.records[first_record_].first_entry;
  out_.records.resize(first_record_);
  discard_pending();
  set_aside(std::move(code), std::move(reason));
}

void RecordBuilder::set_aside(std::string code, std::string reason) {
  if (std::exchange(set_aside_, true)) return;
  out_.rejects.push_back({raw_, line_, std::move(code), std::move(reason)});
}

void RecordBuilder::warn(std::string code, std::string message, std::string next_step) {
  // A source that goes wrong in a new way on every line must not fill the screen.
  constexpr size_t most = 20;
  const auto same = [&](const Diagnostic& given) {
    return given.code == code && given.message == message;
  };
  if (std::ranges::any_of(out_.warnings, same) ||
      std::cmp_greater_equal(std::ranges::count(out_.warnings, code, &Diagnostic::code), most)) {
    return;
  }
  out_.warnings.push_back({.code = std::move(code),
                           .message = std::move(message),
                           .next_step = std::move(next_step),
                           .severity = Severity::warning});
}

uint32_t RecordBuilder::field_named(std::string_view name) {
  auto found = index_.find(name);
  if (found == index_.end()) {
    known_.emplace_back(out_.fields.emplace_back(name));
    found = index_.emplace(known_.back().name, known_.size() - 1).first;
  }
  return found->second;
}

uint32_t RecordBuilder::find_or_add(const DeclaredPtr& schema) {
  const auto index = std::ranges::find(out_.schemas, schema) - out_.schemas.begin();
  if (index == std::ssize(out_.schemas)) out_.schemas.push_back(schema);
  return static_cast<uint32_t>(index);
}

}  // namespace drumlin::feed

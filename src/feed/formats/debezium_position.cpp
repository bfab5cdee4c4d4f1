#include "feed/formats/debezium_position.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <optional>

#include "base/text.h"

namespace drumlin::feed {
namespace {

void add_number(std::string& order, int64_t number) {
  fmt::format_to(std::back_inserter(order), FMT_COMPILE("{:016X}."), static_cast<uint64_t>(number));
}

// Hex digits of a fixed width, with whatever separates them.
void add_digits(std::string& order, std::string_view text, size_t width) {
  std::string digits;
  for (const char c : upper(text)) {
    if (is_digit(c) || (c >= 'A' && c <= 'F')) digits += c;
  }
  fmt::format_to(std::back_inserter(order), "{:0>{}}.", digits, width);
}

std::optional<int64_t> first_number(std::string_view text) {
  int64_t number = 0;
  const auto* start = std::ranges::find_if(text, is_digit);
  if (std::from_chars(start, text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

// A change is logged before its transaction commits, so its own LSN can lie before that of a
// snapshot which does not have it. `sequence` starts with the commit before its own, which cannot;
// but the first transaction after a snapshot has null there.
void add_postgres(std::string& order, const JsonObject& source, int64_t lsn, bool snapshot,
                  Event& event) {
  const std::string_view sequence = source.text("sequence");
  const std::optional<int64_t> commit = first_number(sequence.substr(0, sequence.find(',')));
  add_number(order, snapshot ? lsn : commit.value_or(lsn));
  add_number(order, lsn);
  event.follows_snapshot = !snapshot && !sequence.empty() && !commit;
}

void add_position(std::string& order, const JsonObject& source, bool snapshot, Event& event) {
  const auto add = [&](std::string_view name) {
    add_number(order, source.integer(name).value_or(0));
  };
  if (const auto lsn = source.integer("lsn")) {
    add_postgres(order, source, *lsn, snapshot, event);
  } else if (const std::string_view file = source.text("file"); !file.empty()) {
    add_number(order, first_number(file.substr(file.rfind('.') + 1)).value_or(0));
    add("pos");
    add("row");
  } else if (const std::string_view commit = source.text("commit_lsn"); !commit.empty()) {
    add_digits(order, commit, 32);
    add_digits(order, source.text("change_lsn"), 32);
    add("event_serial_no");
  } else if (const auto scn = source.integer("scn")) {
    add_number(order, source.integer("commit_scn").value_or(*scn));
    add("scn");
    add_digits(order, source.text("rs_id"), 20);
    add("ssn");
  } else if (source.integer("ord") >= 0 && source.integer("ts_ms")) {
    add("ts_ms");
    add("ord");
  }
}

std::optional<Instant> time_of(const JsonObject& source) {
  using std::chrono::microseconds;
  if (const auto time = source.integer("ts_us")) return Instant(microseconds(*time));
  const auto time = source.integer("ts_ms");
  if (!time || *time < 0 || *time > INT64_MAX / 1000) return std::nullopt;
  return Instant(microseconds(*time * 1000));
}

}  // namespace

Event read_debezium_source(const JsonObject& source, std::string_view op, std::string& order) {
  const std::string_view phase = source["snapshot"].text;
  const bool snapshot = phase != "incremental" && (op == "r" || phase == "true" || phase == "last");
  Event event{.label = op, .at = time_of(source)};
  order.clear();
  add_position(order, source, snapshot, event);
  // The mark sorts before the dot, so a snapshot comes before the change that has its position.
  if (snapshot && !order.empty()) order.back() = snapshot_mark;
  return event;
}

}  // namespace drumlin::feed

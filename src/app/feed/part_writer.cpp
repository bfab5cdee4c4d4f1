#include "app/feed/part_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>
#include <vector>

#include "app/feed/key_change.h"
#include "app/feed/key_memory.h"
#include "base/diagnostic.h"
#include "contract/json.h"
#include "feed/column_names.h"
#include "feed/record_key.h"
#include "load/feed/history.h"

namespace drumlin::app {
namespace {

using feed::Operation;

// A log says of each row what it did, where that stands at the source, and when.
void put_events(const Dialect& dialect, const feed::Routing& routing, Batch& batch) {
  constexpr auto words = std::to_array<std::string_view>({"upsert", "delete", "truncate"});
  const auto put = [&](std::string_view word, const auto& set) {
    const Column* column = dialect.find_column(*routing.target()->table, dialect.own_name(word));
    if (column == nullptr) return;
    BatchColumn cells(column->name, column->type, column->nullable, batch.rows());
    for (const auto& [row, step] : std::views::enumerate(routing.rows()))
      set(cells, row, routing.records().event_of(step.record));
    batch.put(std::move(cells));
  };
  const auto put_text = [](BatchColumn& cells, size_t row, std::string_view text) {
    if (!text.empty()) store(cells, row, {ValueKind::text, text}, {.text_holds_nul = false});
  };
  put(load::operation_word, [&](BatchColumn& cells, size_t row, const feed::Event& event) {
    put_text(cells, row,
             event.label.empty() ? words.at(std::to_underlying(event.operation)) : event.label);
  });
  put(load::position_word, [&](BatchColumn& cells, size_t row, const feed::Event& event) {
    put_text(cells, row, event.order);
  });
  put(load::time_word, [&](BatchColumn& cells, size_t row, const feed::Event& event) {
    if (event.at) put_text(cells, row, format_instant(*event.at));
  });
  put(load::given_word, [&](BatchColumn& cells, size_t row, const feed::Event& event) {
    if (event.whole || event.operation != Operation::put) return;
    std::vector<std::string> names;
    for (const feed::Entry& entry : routing.records().entries_of(routing.rows()[row].record))
      names.push_back(contract::json_string(routing.records().fields[entry.field]));
    put_text(cells, row, fmt::format("[{}]", fmt::join(names, ",")));
  });
}

class PartWriter {
 public:
  PartWriter(Warehouse& warehouse, std::shared_ptr<const feed::Target> target,
             const Delivery& delivery)
      : warehouse_(warehouse),
        target_pointer_(std::move(target)),
        target_(*target_pointer_),
        table_(*target_.table),
        delivery_(delivery),
        versions_(delivery.keeping.mode == FeedMode::history),
        keys_(warehouse, table_.name) {}

  Written write(feed::Routing& routing) {
    if (routing.accepted() == 0) {
      load::write(warehouse_, table_, Batch(0), {.position = delivery_.position});
      return {};
    }
    require_suitable_table();
    if (target_.key.empty()) {
      Batch batch = routing.take_batch();
      if (!routing.records().events.empty()) put_events(warehouse_.dialect(), routing, batch);
      load::write(warehouse_, table_, std::move(batch), how(delivery_.position));
      return {};
    }
    if (!routing.records().events.empty()) keys_.create();
    write_in_pieces(routing);
    return written_;
  }

 private:
  using Position = std::optional<load::Checkpoint>;

  void require_suitable_table() const {
    const Dialect& dialect = warehouse_.dialect();
    if (load::lacks_writer_columns(dialect, table_, delivery_.keeping)) {
      throw Error("feed.no-place",
                  fmt::format("{} lacks the columns that say {}, so the load stopped",
                              to_string(table_.name),
                              versions_ ? "when each version held" : "what each change did"),
                  "approve the plan that `drumlin status` shows, then load again");
    }
    const auto is_start = [&](const feed::Destination& to) {
      return !to.field && to.column.name == dialect.own_name("scd_effective_start");
    };
    if (!versions_ && !target_.key.empty() && std::ranges::any_of(target_.destinations, is_start)) {
      throw Error(
          "scd.keeps-versions",
          fmt::format("{} keeps versions, which a feed with one row per key would overwrite",
                      to_string(table_.name)),
          "load it with --mode history, or load another table");
    }
  }

  load::Write how(const Position& position) const {
    load::Write how{.extra = target_.extra ? &target_.extra->column : nullptr,
                    .position = position,
                    .slot = delivery_.slot};
    for (const std::string& field : target_.key)
      how.key.push_back(target_.destinations[target_.by_field.at(field)].column.name);
    for (const feed::Destination& destination : target_.destinations) {
      if (destination.required) how.required.push_back(destination.column.name);
    }
    return how;
  }

  load::Versioning versioning() const {
    const load::Keeping& keeping = delivery_.keeping;
    load::Versioning versioning{.twins = target_.twins};
    for (const feed::Destination& to : target_.destinations) {
      if (!to.field) continue;
      versioning.columns.push_back(to.column);
      const bool chosen = keeping.track.empty() || std::ranges::contains(keeping.track, *to.field);
      if (!chosen || std::ranges::contains(keeping.ignore, *to.field))
        versioning.untracked.push_back(to.column.name);
    }
    if (target_.extra) {
      versioning.columns.push_back(target_.extra->column);
      versioning.untracked.push_back(target_.extra->column.name);
    }
    return versioning;
  }

  // A truncate, or a move to another key, acts on the table as the changes before it leave it.
  void write_in_pieces(feed::Routing& routing) {
    const feed::Records& records = routing.records();
    const auto order_of = [&](const feed::Record& record) {
      return records.event_of(record).order;
    };
    const auto cuts = std::views::filter([&](const feed::Record& record) {
      const feed::Event& event = records.event_of(record);
      return event.operation == Operation::truncate || event.inherits;
    });
    if ((routing.part() | cuts).empty()) return write_keyed(routing, delivery_.position);

    std::vector<feed::Record> rest(std::from_range, routing.part());
    while (!(rest | cuts).empty()) {
      auto left = rest | cuts;
      const feed::Record& cut = *std::ranges::min_element(left, {}, order_of);
      const feed::Event& event = records.event_of(cut);
      std::vector<feed::Record> before;
      std::vector<feed::Record> after;
      for (const feed::Record& record : rest) {
        const std::string_view order = order_of(record);
        const bool placed = !order.empty() && !event.order.empty();
        const bool earlier = placed ? order < event.order : &record < &cut;
        if (&record != &cut) (earlier ? before : after).push_back(record);
      }
      if (versions_ || event.inherits) write_some(records, before, std::nullopt);
      event.inherits ? move(routing, cut) : truncate(event);
      rest = std::move(after);
    }
    write_some(records, rest, delivery_.position);
  }

  void write_some(const feed::Records& records, std::span<const feed::Record> some,
                  const Position& position) {
    feed::Routing routing(records, some, target_pointer_, delivery_.keeping.mode);
    write_keyed(routing, position);
  }

  void move(const feed::Routing& routing, const feed::Record& creation) {
    const feed::Records& records = routing.records();
    const std::string position(records.event_of(creation).order);
    const auto key_of = [&](const auto& is_it) {
      const auto found = std::ranges::find_if(routing.changes(), is_it, &feed::KeyedRecord::record);
      return found == routing.changes().end() ? std::string() : routing.keys()[found->key];
    };
    const load::KeyRow own{
        key_of([&](const feed::Record& it) { return it.event == creation.event; }), position};
    const std::string former = key_of([&](const feed::Record& it) {
      const feed::Event& event = records.event_of(it);
      return event.operation == Operation::remove && event.order == position && !position.empty();
    });
    // Its replay must not take the values of a row that has the old key by now.
    if (own.key.empty() || !keys_.find({&own, 1}).empty()) return;
    std::string text;
    if (!former.empty()) {
      const std::string only = versions_ ? "t.scd_effective_end IS NULL" : "TRUE";
      if (const auto moved = with_former_values(warehouse_, routing, creation, former, only, text))
        return write_some(*moved, moved->records, std::nullopt);
    }
    const feed::Reject lacking{creation.raw, creation.line, "feed.unavailable-value",
                               "the row has a new key, and is stored without a large value that "
                               "the source did not send again"};
    delivery_.keep({&lacking, 1});
    write_some(records, {&creation, 1}, std::nullopt);
  }

  void truncate(const feed::Event& event) {
    const load::KeyRow floor{std::string(load::every_key), std::string(event.order)};
    load::Write closing = how(std::nullopt);
    std::vector<std::string> survivors;
    if (!event.order.empty()) {
      if (!keys_.find({&floor, 1}).empty()) return;
      closing.orders = {floor};
      survivors = keys_.changed_after(floor.position);
    }
    Batch kept = feed::key_batch(target_, survivors);
    if (!versions_)
      return load::truncate(warehouse_, table_, std::move(kept), floor.position, closing);
    load::close_versions(warehouse_, table_, std::move(kept), event.at.value_or(system_now()),
                         floor.position, versioning(), closing);
  }

  void write_keyed(feed::Routing& routing, const Position& position) {
    load::Write keyed = how(position);
    if (!routing.keys().empty()) keyed.orders = recall_keys(keys_, routing, versions_);
    if (routing.parks() && !target_.extra) {
      throw Error("feed.no-place",
                  fmt::format("{} has no usable {} column for the values that do not fit",
                              to_string(table_.name), feed::extra_word));
    }
    keyed.merge_extra = [&](auto stored) { return routing.extra_column(std::move(stored)); };
    const feed::Sequence& sequence = *routing.sequence();
    written_.deleted += std::ranges::count(sequence.steps(), true, &feed::Step::removes);
    written_.late += std::ssize(sequence.late()) + sequence.repeats();
    if (versions_) return write_history(routing, keyed);

    for (const auto& [row, step] : std::views::enumerate(routing.rows())) {
      if (step.fresh) keyed.fresh.push_back(row);
    }
    bool reported = false;
    keyed.report_incomplete = [&](std::span<const size_t> rows) {
      if (!std::exchange(reported, true)) delivery_.keep(routing.reject_new_rows(rows));
    };
    load::write(warehouse_, table_, routing.take_batch(), keyed, routing.removed_keys());
  }

  void write_history(feed::Routing& routing, const load::Write& keyed) {
    std::vector<feed::Reject> late;
    for (const feed::Record& record : routing.sequence()->late()) {
      late.push_back({record.raw, record.line, "feed.late-change",
                      "the history of its key has gone past this change"});
    }
    if (!late.empty()) delivery_.keep(late);

    const Instant now = system_now();
    const std::vector<feed::Step>& rows = routing.rows();
    std::vector<load::VersionStep> steps;
    steps.reserve(rows.size());
    for (const auto& [row, step] : std::views::enumerate(rows)) {
      steps.push_back({.first = row == 0 || rows[row - 1].key != step.key,
                       .removes = step.removes,
                       .fresh = step.fresh,
                       .at = routing.records().event_of(step.record).at.value_or(now)});
    }
    load::Versioning kept = versioning();
    kept.changes_parked = [&](auto stored) { return routing.changes_parked(std::move(stored)); };
    load::write_versions(warehouse_, table_, routing.take_batch(), steps, kept, keyed);
  }

  Warehouse& warehouse_;
  std::shared_ptr<const feed::Target> target_pointer_;
  const feed::Target& target_;
  const Table& table_;
  const Delivery& delivery_;
  bool versions_;
  load::KeyTable keys_;
  Written written_;
};

}  // namespace

Written write_part(Warehouse& warehouse, feed::Routing& routing, const Delivery& delivery) {
  return PartWriter(warehouse, routing.target(), delivery).write(routing);
}

bool resume_writing(Warehouse& warehouse, const TableName& name, const std::optional<Table>& live) {
  if (live) load::finish_versions(warehouse, *live);
  const std::string any_row =
      fmt::format("SELECT 1 FROM {} LIMIT 1", warehouse.dialect().quote(name));
  if (live && !warehouse.query(any_row).empty()) return true;
  load::KeyTable keys(warehouse, name);
  if (!keys.exists()) return false;
  if (live && !keys.has_present_keys()) return true;
  keys.drop();
  return false;
}

}  // namespace drumlin::app

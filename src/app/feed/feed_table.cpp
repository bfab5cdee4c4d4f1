#include "app/feed/feed_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <thread>

#include "app/feed/ingest.h"
#include "app/feed/part_writer.h"
#include "app/recovery.h"
#include "base/text.h"
#include "feed/column_names.h"

namespace drumlin::app {
namespace {

using std::chrono::steady_clock;

// By TextUse.
constexpr auto use_words = std::to_array<std::string_view>({"text", "json", "any"});

Diagnostic not_applied(const state::StoredPlan& stored) {
  return {.code = "feed.change-not-applied",
          .message = fmt::format(
              "plan {} for {} was not applied: {}", stored.plan.id, to_string(stored.plan.table),
              stored.problem                             ? stored.problem->message
              : stored.status == state::Status::rejected ? "it was rejected"
                                                         : stored.plan.verdict.rule),
          .severity = Severity::warning};
}

// Sizes and mutations under way do not bear on where a value goes.
bool same_shape(std::optional<Table> a, const std::optional<Table>& b) {
  if (a && b) {
    a->rows = b->rows;
    a->bytes = b->bytes;
    a->pending_mutations = b->pending_mutations;
  }
  return a == b;
}

}  // namespace

FeedTable::FeedTable(Session& session, TableName name, FeedSettings settings)
    : session_(session),
      name_(std::move(name)),
      settings_(std::move(settings)),
      lease_(session.store().lease(name_)),
      state_(session.store(), session.dialect().name_key(name_)),
      saved_(stored_fields()) {
  for (const std::string& field : settings_.key) {
    if (!std::ranges::contains(key_, field)) key_.push_back(field);
  }
  live_ = session.warehouse().describe_table(name_);
  start_from(live_);
}

feed::FieldColumns FeedTable::stored_fields() {
  feed::FieldColumns fields;
  for (state::StoredField& stored : state_.fields()) {
    feed::FieldColumn& field = fields[std::move(stored.field)];
    field.column = std::move(stored.column);
    field.text_use =
        static_cast<TextUse>(std::ranges::find(use_words, stored.text_use) - use_words.begin());
    if (!stored.awaited.empty())
      field.awaited = session_.dialect().types().parse(stored.awaited).type;
  }
  return fields;
}

void FeedTable::start_from(std::optional<Table> live) {
  drift_.start_over();
  evolution_.emplace(session_.dialect(), load::writer_need(session_.dialect(), name_, keeping_),
                     keeping_.mode == FeedMode::append ? std::vector<std::string>() : key_, saved_,
                     std::move(live), drift_.guidance());
}

void FeedTable::expect_records(const std::vector<std::string>& declared_key) {
  const bool learns_key = key_.empty() && !declared_key.empty();
  if (expects_records_ && !learns_key) return;
  if (learns_key) key_ = declared_key;
  keeping_ = load::keeping_of(settings_, !key_.empty());
  const Dialect& dialect = session_.dialect();
  const bool is_log =
      live_ && dialect.find_column(*live_, dialect.own_name(load::operation_word)) != nullptr;
  // Whether changes come with a key must not turn a log into current state, or the reverse.
  if (keeping_.changes && !settings_.mode && live_) {
    if (key_.empty() && !is_log) key_ = erasures_.key_fields();
    keeping_ = load::keeping_of(settings_, !key_.empty() && !is_log);
  }
  if (is_log && keeping_.mode != FeedMode::append) {
    throw Error("feed.keeps-log",
                fmt::format("{} is a log of changes, which a feed by key would overwrite",
                            to_string(name_)),
                "load it with --mode append, or load another table");
  }
  expects_records_ = true;
  if (keeping_.mode != FeedMode::append) erasures_.set_key_fields(key_);
  start_from(live_);
}

void FeedTable::read_erased() {
  const int64_t revision = erasures_.revision();
  if (std::exchange(erased_revision_, revision) == revision) return;
  erased_ = feed::ErasedKeys(session_.store().id());
  for (state::ErasedKey& key : erasures_.all()) erased_.add(key.fields, std::move(key.digest));
}

void FeedTable::open(bool adopt) {
  read_erased();
  if (live_ && live_->kind != TableKind::table) {
    throw Error("feed.not-a-table", fmt::format("{} is a view", to_string(name_)),
                "load into the table that it reads");
  }
  Warehouse& warehouse = session_.warehouse();
  if (log_) {
    log_->read_again();
  } else {
    log_.emplace(warehouse, name_);
  }
  if (!offsets_) offsets_.emplace(warehouse, name_);
  offsets_settled_ = false;
  const std::string& writer = log_->state();
  const std::string any_row = "SELECT 1 FROM " + session_.dialect().quote(name_) + " LIMIT 1";
  if (live_ && !writer.empty() && writer != session_.store().id() && !adopt &&
      !warehouse.query(any_row).empty()) {
    throw Error("feed.other-state",
                fmt::format("{} is fed with state {}, which holds its field names and approvals, "
                            "but this is state {}",
                            to_string(name_), writer, session_.store().id()),
                "use that state, with --state URL and the same --env; if it is lost for good, run "
                "once with --adopt, which matches fields to columns by name");
  }
  // What was loaded into a table that has since been dropped or emptied is no longer there.
  if (!resume_writing(warehouse, name_, live_)) log_->forget(std::nullopt);
  if (!live_) {
    // Once the table is made again, nothing would tell that its marks are those of the old one.
    if (!writer.empty()) offsets();
    state_.forget_fields();
    drift_.forget();
    saved_.clear();
    return start_from(std::nullopt);
  }
  log_->claim(session_.store().id());
  apply_approved();
}

load::OffsetLog& FeedTable::offsets() {
  if (!std::exchange(offsets_settled_, true)) {
    if (const int64_t rows = offsets_->settle(live_); rows > 0)
      warnings_.push_back(rows_in_doubt(settings_.name, rows, name_));
  }
  return *offsets_;
}

void FeedTable::release() {
  if (std::exchange(released_, false)) unpark(session_, name_);
  lease_.reset();
  lease_changed_ = steady_clock::now();
}

void FeedTable::hold() {
  // Those who wait for a lease ask every 20 ms, and would never get one that is retaken at once.
  constexpr auto gap = std::chrono::milliseconds(30);
  constexpr auto between_gaps = std::chrono::milliseconds(500);
  if (lease_) return;
  if (steady_clock::now() - gave_way_ > between_gaps) {
    std::this_thread::sleep_until(lease_changed_ + gap);
    gave_way_ = steady_clock::now();
  }
  lease_.emplace(session_.store().lease(name_));
  lease_changed_ = steady_clock::now();
  recover(session_);
  drift_.reload();
  feed::FieldColumns fields = stored_fields();
  std::optional<Table> live = session_.warehouse().describe_table(name_);
  if (fields != saved_ || !same_shape(live_, live)) {
    saved_ = std::move(fields);
    live_ = std::move(live);
    start_from(live_);
  } else {
    evolution_->guide(drift_.guidance());
  }
  open(false);
}

steady_clock::duration FeedTable::held_for() const { return steady_clock::now() - lease_changed_; }

void FeedTable::confirm_lease() { session_.store().connection().run("SELECT 1", {}); }

std::optional<std::string> FeedTable::ask_for_batch_column() {
  const Dialect& dialect = session_.dialect();
  Need need = load::writer_need(dialect, name_, keeping_);
  const std::string column = dialect.own_name(load::batch_word);
  std::erase_if(need.columns, [&](const NeededColumn& each) { return each.name != column; });
  if (need.columns.empty() || !live_ || dialect.find_column(*live_, column) != nullptr)
    return std::nullopt;
  if (!std::exchange(asked_for_batch_column_, true)) {
    need.inserts = false;
    take_in(session_.reconciler().reconcile({.need = std::move(need)}, live_));
  }
  for (const plan::Plan& plan : waiting_plans(session_, name_)) {
    if (std::ranges::contains(plan.changes, column, &plan::Change::column)) return plan.id;
  }
  return std::nullopt;
}

// A need describes the columns as they are, so it must be made after these have changed them.
void FeedTable::apply_approved() {
  for (const state::StoredPlan& stored : session_.store().current_plans(name_)) {
    if (stored.status != state::Status::approved || stored.plan.origin.kind != Origin::Kind::feed)
      continue;
    take_in(session_.reconciler().apply(stored.plan.id));
  }
}

void FeedTable::save_fields() {
  std::vector<state::StoredField> changed;
  for (const auto& [name, field] : evolution_->fields()) {
    if (std::exchange(saved_[name], field) == field) continue;
    changed.push_back({name, field.column,
                       std::string(use_words.at(static_cast<size_t>(field.text_use))),
                       field.awaited ? session_.dialect().types().name(*field.awaited) : ""});
  }
  state_.save(changed);
}

void FeedTable::declare(const Sighting& sighting) {
  versions_.note(drift_.declare(*evolution_, sighting));
}

void FeedTable::review(const Sighting& sighting, const feed::Routing& routing) {
  suspicions_ = drift_.review(*evolution_, sighting, routing);
}

void FeedTable::record(const Sighting& sighting) {
  if (sighting.part.empty()) return;
  warnings_.append_range(versions_.record(*evolution_, sighting, drift_.departed(*evolution_)));
  drift_.save();
  refresh_view();
}

void FeedTable::refresh_view() {
  if (auto failure = drift_.refresh_view(*evolution_)) warnings_.push_back(std::move(*failure));
}

void FeedTable::observe(const feed::Routing& routing, std::string_view file, int64_t first_line) {
  evolution_->observe(routing, file, first_line);
  versions_.note(routing.findings());
  save_fields();
}

void FeedTable::reconcile() {
  apply_approved();
  for (plan::Suspicion& suspicion : std::exchange(suspicions_, {})) {
    Need need = load::writer_need(session_.dialect(), name_, keeping_);
    take_in(
        session_.reconciler().reconcile({.need = {.table = name_, .origin = std::move(need.origin)},
                                         .suspicion = std::move(suspicion)},
                                        live_));
  }
  plan::Request request{.need = evolution_->take_need()};
  request.need.storage = load::writer_storage(session_.dialect(), keeping_, request.need.key);
  take_in(session_.reconciler().reconcile(request));
}

void FeedTable::take_in(migrate::Outcome outcome) {
  versions_.note(outcome);
  for (state::StoredPlan& stored : outcome.applied) {
    released_ |= !stored.decided_by.empty();
    untried_.push_back(stored.plan);
    applied_.push_back(std::move(stored.plan));
  }
  for (const auto* plans : {&outcome.waiting, &outcome.refused, &outcome.failed}) {
    for (const state::StoredPlan& stored : *plans) {
      if (plans == &outcome.waiting && !stored.problem) continue;
      if (!std::ranges::contains(warnings_, not_applied(stored)))
        warnings_.push_back(not_applied(stored));
    }
  }
  if (outcome.live) log_->claim(session_.store().id());
  live_ = std::move(outcome.live);
  evolution_->set_table(live_);
  evolution_->guide(drift_.guidance());
  save_fields();
}

std::vector<plan::Plan> waiting_plans(Session& session, const TableName& table) {
  std::vector<plan::Plan> plans;
  for (state::StoredPlan& stored : session.store().current_plans(table)) {
    const bool open =
        stored.status == state::Status::pending || stored.status == state::Status::approved;
    if (open && stored.plan.origin.kind == Origin::Kind::feed &&
        stored.plan.verdict.decision != plan::Decision::refuse) {
      plans.push_back(std::move(stored.plan));
    }
  }
  return plans;
}

Diagnostic rows_in_doubt(std::string_view source, int64_t rows, const TableName& table) {
  return {.code = "feed.batch-in-doubt",
          .message = fmt::format(
              "an earlier load of {} broke off while writing {}, which may now be in {} twice",
              source, counted(rows, "row"), to_string(table)),
          .next_step =
              fmt::format("load with a key, or approve the plan that adds {}", load::batch_word),
          .severity = Severity::warning};
}

void FeedTable::require_place(const feed::Routing& routing) {
  const feed::Target& now = *target();
  const auto stop = [&](std::string_view problem) {
    Diagnostic stopped{.code = "feed.no-place",
                       .message = fmt::format("{} {}, so the load stopped before them",
                                              to_string(name_), problem)};
    const std::vector<plan::Plan> plans = waiting_plans(session_, name_);
    const auto refused =
        std::ranges::find_last(warnings_, "feed.change-not-applied", &Diagnostic::code);
    if (!refused.empty()) {
      stopped.evidence = refused.front().message;
    } else if (!plans.empty()) {
      stopped.next_step =
          fmt::format("run `drumlin approve {}`, then load again", plans.front().id);
    }
    return Error(std::move(stopped));
  };
  if (!now.table) throw stop("has not been created for these records");
  if (routing.parks() && !now.extra) {
    throw stop(
        fmt::format("has no usable {} column for the values in these records that do not fit",
                    feed::extra_word));
  }
  if (load::lacks_writer_columns(session_.dialect(), *now.table, keeping_))
    throw stop("lacks the columns that say which change or version each of these records is");
  for (const std::string& field : now.key) {
    if (!now.by_field.contains(field))
      throw stop(fmt::format("has no column for '{}', the key of these records", field));
  }
}

}  // namespace drumlin::app

// Versions cannot be written twice without doubling. So where there are no transactions a batch is
// first worked out in full, then noted as pending, then committed by recording its position, and
// only then written. Whoever finds a note whose position is recorded writes the rest.
#include "load/feed/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/diagnostic.h"
#include "dialect/types.h"
#include "load/scd/apply.h"
#include "load/scd/checks.h"
#include "load/scd/strategies.h"

namespace drumlin::load {
namespace {

using namespace clauses;

constexpr std::chrono::microseconds tick{1};

struct HistoryTables {
  HistoryTables(const Dialect& dialect, const TableName& table)
      : prefix(work_table(dialect, table, "scd_")),
        staged(work_table(dialect, table, "scd_staged")),
        touched(work_table(dialect, table, "scd_touched")),
        pending(work_table(dialect, table, "scd_pending")),
        applied{work_table(dialect, table, "scd_changes"),
                work_table(dialect, table, "scd_lookup")} {}

  // The note goes first, as it speaks of the others.
  Items removal(const Dml& dml) const {
    Items statements;
    if (const auto probes = dml.probes(prefix))
      statements = {probes->cancel, dml.drop_work_table(pending)};
    for (const TableName& table : {staged, touched, applied.changes, applied.scratch})
      statements.push_back(dml.drop_work_table(table));
    return statements;
  }

  TableName prefix;
  TableName staged;
  TableName touched;
  TableName pending;
  ChangeTables applied;
};

Layout layout_of(const Dialect& dialect, const Table& table, const std::vector<std::string>& key,
                 const Versioning& versioning) {
  const Model model{
      .name = "the feed",
      .target = table.name,
      .strategy = {.mode = WriteMode::scd2, .key = key, .ignore = versioning.untracked},
      .columns = versioning.columns};
  Layout layout = std::move(layouts(dialect, model, {table, std::nullopt}).front());
  require_needs_met(layout, table);
  const Column& start = layout.audit->start;
  if (start.type.kind != TypeKind::timestamp || start.type.scale < 6) {
    throw Error("scd.audit-column-type",
                fmt::format("{} in {} is {}, so it cannot tell apart changes that come together",
                            start.name, to_string(table.name), dialect.types().name(start.type)),
                "make it, and the end, a timestamp with microseconds");
  }
  layout.streamed = true;
  for (Attribute& attribute : layout.attributes) {
    for (const auto& [old_name, new_name] : versioning.twins) {
      const auto old_column = std::ranges::find(versioning.columns, old_name, &Column::name);
      if (new_name == attribute.column.name && old_column != versioning.columns.end())
        attribute.twin = *old_column;
    }
  }
  return layout;
}

Instant within_range(Instant at) {
  return at >= far_future ? system_now() : std::max(at, Instant());
}

class HistoryWrite {
 public:
  HistoryWrite(Warehouse& warehouse, const Table& table, Batch& batch, const Versioning& versioning,
               const Write& how)
      : warehouse_(warehouse),
        dialect_(warehouse.dialect()),
        batch_(batch),
        versioning_(versioning),
        how_(how),
        layout_(layout_of(dialect_, table, how.key, versioning)),
        terms_(layout_),
        tables_(dialect_, table.name),
        stage_(warehouse, table, batch, how.slot),
        orders_(warehouse, table.name, how.orders) {}

  void write(const std::vector<VersionStep>& steps) {
    commit([&] { stage_steps(steps); }, changes_query(), {});
  }

  void close(Instant at, const std::string& until) {
    const Select closed{
        joined({terms_.items("", layout_.key),
                terms_.items("", layout_.values()),
                {"'delete' AS _drumlin_operation", "'' AS _drumlin_new",
                 as(terms_.dml.time(within_range(at), layout_.audit->start.type), "_drumlin_at")}}),
        terms_.dml.read(layout_.table, ""),
        joined({terms_.has_key(""), terms_.is_current(""), {stage_.lacks_key(how_.key)}})};
    commit([&] { stage_.fill(); }, closed.text(),
           {KeyTable(warehouse_, layout_.table.name).forget_until(until)});
  }

 private:
  template <class Set>
  void put_column(std::string_view word, const Type& type, const Set& set) {
    BatchColumn column(dialect_.own_name(word), type, true, batch_.rows());
    for (size_t row = 0; row < batch_.rows(); ++row) set(column, row);
    batch_.put(std::move(column));
  }

  // `stored` has, by row, the last time in its key's history.
  void put_times(const std::vector<VersionStep>& steps, const std::map<size_t, Instant>& stored) {
    const Type& type = layout_.audit->start.type;
    Instant at;
    put_column("_drumlin_at", type, [&](BatchColumn& column, size_t row) {
      const auto latest = stored.find(row);
      if (steps[row].first) at = latest == stored.end() ? Instant() - tick : latest->second;
      at = std::max(at + tick, within_range(steps[row].at));
      column.set_integer(row, at.time_since_epoch().count() * (type.scale > 6 ? 1000 : 1));
    });
  }

  void put_openings(std::map<size_t, std::string> stored) {
    const std::vector<bool> opens = how_.extra != nullptr
                                        ? versioning_.changes_parked(std::move(stored))
                                        : std::vector<bool>(batch_.rows());
    put_column("_drumlin_new", Type::text(), [&](BatchColumn& column, size_t row) {
      column.set_text(row, opens[row] ? "opens" : "");
    });
  }

  std::map<size_t, Instant> times_reached() {
    const AuditColumns& audit = *layout_.audit;
    const std::string latest =
        fmt::format("MAX(COALESCE({}, {}, {}))",
                    choice({{"NOT " + terms_.is_open("t."), terms_.of("t.", audit.end)}}),
                    terms_.of("t.", audit.start), terms_.dml.time(Instant(), audit.start.type));
    const Select select{
        .items = {stage_.row_number(),
                  terms_.dml.convert_time(latest, audit.start.type, terms_.dml.time_type())},
        .from = stage_.joined_on(how_.key),
        .group_by = {stage_.row_number()},
        .tail = fmt::format("HAVING {} >= MIN(s._drumlin_at)", latest)};
    std::map<size_t, Instant> times;
    for (const Row& row : warehouse_.query(terms_.dml.settled(select.text())))
      times[std::stoul(*row[0])] = *parse_instant(*row[1]);
    return times;
  }

  void stage_steps(const std::vector<VersionStep>& steps) {
    put_column("_drumlin_operation", Type::text(), [&](BatchColumn& column, size_t row) {
      column.set_text(row, steps[row].removes ? "delete" : "upsert");
    });
    put_column("_drumlin_fresh", Type::boolean(),
               [&](BatchColumn& column, size_t row) { column.set_boolean(row, steps[row].fresh); });
    put_times(steps, {});
    put_openings({});
    stage_.fill();

    const std::map<size_t, Instant> times = times_reached();
    std::map<size_t, std::string> extras;
    if (how_.extra != nullptr)
      extras = stage_.stored_extras(how_.key, *how_.extra, all_of(terms_.is_current("t.")));
    if (times.empty() && extras.empty()) return;
    put_times(steps, times);
    put_openings(extras);
    if (!extras.empty()) batch_.put(how_.merge_extra(std::move(extras)));
    stage_.fill();
  }

  // Each staged row, laid over its key's current version.
  std::string changes_query() const {
    const Select current{
        joined({terms_.items("", layout_.key), terms_.items("", layout_.values())}),
        stage_.rows_with(how_.key) + " AS c", terms_.is_current("")};
    Select rows{terms_.items("s.", layout_.key),
                fmt::format("{} AS s\nLEFT JOIN {} AS t {}", dialect_.quote(stage_.name()),
                            enclosed(current.text()), terms_.on_key("t.", "s."))};
    for (const Column& column : layout_.values()) {
      const std::string kept =
          choice({{terms_.present("t.") + " AND NOT s._drumlin_fresh", terms_.of("t.", column)}},
                 default_of(dialect_, column));
      rows.items.push_back(as(stage_.laid_over(column, kept), terms_.of("", column)));
    }
    for (const char* word : {"_drumlin_operation", "_drumlin_new", "_drumlin_at"})
      rows.items.push_back(as(fmt::format("s.{}", word), word));
    return rows.text();
  }

  void run(const Items& statements) {
    for (const std::string& statement : statements) warehouse_.execute(statement);
  }

  Tally compare(const std::string& staged) {
    const Dml& dml = terms_.dml;
    const std::string now = dml.time(system_now(), layout_.audit->start.type);
    const auto create = [&](const TableName& table, const std::string& query) {
      run(dml.create_work_table(table, dml.settled(query), layout_.key));
    };
    run(tables_.removal(dml));
    create(tables_.staged, staged);
    create(tables_.touched, touched_versions(terms_, tables_.staged, now));
    enforce(warehouse_, target_check(terms_, tables_.touched));
    create(tables_.applied.changes, version_changes(terms_, tables_.staged, tables_.touched, now));
    return tally(warehouse_, tables_.applied.changes);
  }

  void commit(const std::function<void()>& fill, const std::string& staged, const Items& also) {
    const Items position =
        how_.position
            ? how_.position->statements(static_cast<int64_t>(batch_.rows()), BatchStatus::stored)
            : Items();
    const Items removal =
        joined({tables_.removal(terms_.dml), stage_.removal(), orders_.removal()});
    Tally changes;
    const auto prepare = [&] {
      orders_.fill();
      fill();
      changes = compare(staged);
    };
    const auto apply = [&] {
      run_steps(warehouse_, terms_.dml.apply(row_target(layout_), tables_.applied), changes);
      run(joined({also, orders_.statements()}));
    };
    if (dialect_.traits().transactions) {
      const auto apply_and_record = [&] {
        apply();
        run(position);
      };
      return run_staged(warehouse_, prepare, apply_and_record, removal);
    }
    prepare();
    note_pending();
    // The next writer waits for the statements that name the table's stages.
    for (const std::string& statement : position)
      warehouse_.execute(fmt::format("/* {} */ {}", stage_word(layout_.table.name), statement));
    apply();
    run(removal);
  }

  void note_pending() {
    Items key;
    for (const std::string& name : how_.key) key.push_back(dialect_.literal(name));
    run(terms_.dml.create_work_table(
        tables_.pending,
        fmt::format("SELECT arrayJoin([{}]) AS key_column, toInt64({}) AS batch_id, {} AS has_keys",
                    fmt::join(key, ", "), how_.position ? how_.position->batch_id : 0,
                    !how_.orders.empty()),
        {}));
  }

  Warehouse& warehouse_;
  const Dialect& dialect_;
  Batch& batch_;
  const Versioning& versioning_;
  const Write& how_;
  Layout layout_;
  Terms terms_;
  HistoryTables tables_;
  Stage stage_;
  KeyUpdate orders_;
};

// In the log of files, or in that of brokers.
bool is_stored(Warehouse& warehouse, const TableName& table, int64_t batch_id) {
  return std::ranges::any_of(Items{"_drumlin_batches", "_drumlin_offsets"}, [&](const auto& word) {
    const TableName log = sibling(table, warehouse.dialect().own_name(word));
    const std::string select =
        fmt::format("SELECT 1 FROM {} WHERE batch_id = {} AND status = 'stored'",
                    warehouse.dialect().quote(log), batch_id);
    return warehouse.describe_table(log) && !warehouse.query(select).empty();
  });
}

// The changes have the columns that the feed wrote, then the audit columns, then others.
Versioning written_in(const Dialect& dialect, const Table& table, const Table& changes) {
  Versioning versioning;
  for (const Column& column : changes.columns) {
    if (column.name == dialect.own_name("scd_hash")) break;
    const Column* live = dialect.find_column(table, column.name);
    if (live != nullptr) versioning.columns.push_back(*live);
  }
  return versioning;
}

}  // namespace

void write_versions(Warehouse& warehouse, const Table& table, Batch batch,
                    const std::vector<VersionStep>& steps, const Versioning& versioning,
                    const Write& how) {
  if (batch.rows() == 0) return write(warehouse, table, std::move(batch), how);
  HistoryWrite(warehouse, table, batch, versioning, how).write(steps);
}

void close_versions(Warehouse& warehouse, const Table& table, Batch kept, Instant at,
                    const std::string& until, const Versioning& versioning, const Write& how) {
  HistoryWrite(warehouse, table, kept, versioning, how).close(at, until);
}

void finish_versions(Warehouse& warehouse, const Table& table) {
  const Dialect& dialect = warehouse.dialect();
  if (dialect.traits().transactions || !dialect.find_column(table, dialect.own_name("scd_hash")))
    return;
  HistoryTables tables(dialect, table.name);
  if (!warehouse.describe_table(tables.pending)) return;
  const std::vector<Row> note = warehouse.query("SELECT key_column, batch_id, has_keys FROM " +
                                                dialect.quote(tables.pending));
  const int64_t batch_id = note.empty() ? 0 : std::stoll(*note[0][1]);
  if (!note.empty() && (batch_id == 0 || is_stored(warehouse, table.name, batch_id))) {
    if (const auto changes = warehouse.describe_table(tables.applied.changes)) {
      std::vector<std::string> key;
      key.reserve(note.size());
      for (const Row& row : note) key.push_back(*row[0]);
      warehouse.execute(dialect.dml().probes(tables.prefix)->cancel);
      warehouse.execute(dialect.dml().drop_work_table(tables.applied.scratch));
      tables.applied.resumed = true;
      finish_changes(warehouse,
                     layout_of(dialect, table, key, written_in(dialect, table, *changes)),
                     tables.applied);
    }
    const Items keys = KeyTable(warehouse, table.name).update_statements();
    for (const std::string& statement : note[0][2] == "true" ? keys : Items())
      warehouse.execute(statement);
  }
  for (const std::string& statement : tables.removal(dialect.dml())) warehouse.execute(statement);
}

}  // namespace drumlin::load

#include "migrate/stand_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "migrate/rehearsal.h"

namespace drumlin::migrate {
namespace {

/// A clone costs nothing to make, but its checksums and rewrites do: a larger table is sampled.
constexpr int64_t clone_rows_per_sample_row = 10;
/// In place of a database, marks the leftovers that are in the staging environment.
constexpr std::string_view in_staging = "@staging";

}  // namespace

StandIns::StandIns(const Bench& bench)
    : real_(bench),
      bench_{bench.staging != nullptr ? bench.staging->connect() : bench.warehouse, bench.store,
             bench.policy, bench.actor, bench.observer} {}

// Each connection's own schema answers to the other's, if the table is there.
TableName StandIns::source_name(const TableName& table) const {
  if (real_.staging == nullptr) return table;
  Warehouse& staging = bench_.warehouse;
  const TableName usual = real_.warehouse.qualify({.name = table.name});
  TableName name = table;
  if (name.database == usual.database) name.database.clear();
  for (const auto& [ours, theirs] : real_.staging->schemas) {
    if (!staging.dialect().same_name(ours, table.schema)) continue;
    name.schema = theirs;
    return staging.qualify(name);
  }
  TableName in_own_schema = staging.qualify({.name = table.name});
  if (table == usual && staging.describe_table(in_own_schema)) return in_own_schema;
  return staging.qualify(name);
}

const StandIn* StandIns::find(const TableName& table) const {
  const auto found = stand_ins_.find(bench_.warehouse.dialect().name_key(table));
  return found == stand_ins_.end() ? nullptr : &found->second;
}

const StandIn& StandIns::of(const TableName& table, std::span<const std::string> key) {
  if (const StandIn* made = find(table)) return *made;
  Warehouse& warehouse = bench_.warehouse;
  const Dialect& dialect = warehouse.dialect();
  state::Store& store = bench_.store;
  leases_.push_back(store.lease(table));
  if (!filed_under_) {
    filed_under_ = table;
    if (real_.staging != nullptr) {
      filed_under_->database = in_staging;
      leases_.push_back(store.lease(*filed_under_));
    }
    const std::vector<std::string> earlier = store.leftovers()[*filed_under_];
    for (const std::string& sql : earlier) warehouse.execute(sql);
  }
  const TableName source = source_name(table);
  StandIn& stand_in = stand_ins_[dialect.name_key(table)];
  stand_in.name = sibling(source, dialect.own_name("_drumlin_rehearsal_" +
                                                   digest(store.id() + table.name).substr(0, 8)));
  stand_in.source = warehouse.describe_table(source);
  if (stand_in.source && stand_in.source->kind == TableKind::table) {
    const std::string drop = dialect.ddl().drop_table(stand_in.name);
    will_make(std::span(&drop, 1));
    // A run that died may have filed it under another of its tables.
    if (store.leftovers().size() > 1) warehouse.execute(drop);
    copy(stand_in, key);
  }
  return stand_in;
}

void StandIns::copy(StandIn& stand_in, std::span<const std::string> key) const {
  Warehouse& warehouse = bench_.warehouse;
  const Dialect& dialect = warehouse.dialect();
  const Table& source = stand_in.source.value();
  const int64_t most = bench_.policy.rehearsal_rows;
  const int64_t rows = source.rows.value_or(0);
  const std::string clone = dialect.ddl().clone(source, stand_in.name);
  if (!clone.empty() && rows <= most * clone_rows_per_sample_row) {
    warehouse.execute(clone);
    return;
  }
  std::vector<std::string> columns(key.begin(), key.end());
  std::erase_if(columns,
                [&](const std::string& name) { return !dialect.find_column(source, name); });
  if (columns.empty()) columns = {source.columns.at(0).name};
  std::string filter = fmt::format("LIMIT {}", most);
  if (rows > most) {
    filter = fmt::format("WHERE {} <= {} {}", plan::bucket_of(columns, dialect), most * 200 / rows,
                         filter);
  }
  std::optional<int64_t> copied;
  for (const std::string& sql : dialect.ddl().copy_sample(source, stand_in.name, filter)) {
    copied = warehouse.execute(sql);
  }
  stand_in.sampled = rows > most || copied >= most;
}

void StandIns::will_make_view(const TableName& view) {
  const std::string drop = "DROP VIEW IF EXISTS " + bench_.warehouse.dialect().quote(view);
  will_make(std::span(&drop, 1));
}

void StandIns::will_make(std::span<const std::string> removals) {
  if (removals.empty()) return;
  // A trigger's removal names its table, and a view must go before what it reads.
  removals_.insert_range(removals_.begin(), removals);
  std::ranges::stable_partition(
      removals_, [](const std::string& sql) { return sql.starts_with("DROP VIEW"); });
  bench_.store.set_leftovers(filed_under_.value(), removals_);
}

void StandIns::remove(bool surely) {
  if (!filed_under_) return;
  for (const std::string& sql : removals_) {
    surely ? static_cast<void>(bench_.warehouse.execute(sql)) : bench_.warehouse.clean_up(sql);
  }
  if (surely) bench_.store.set_leftovers(*filed_under_, {});
}

void remove_leftovers(const Bench& bench) {
  for (const auto& [table, statements] : bench.store.leftovers()) {
    const bool staged = table.database == in_staging;
    const auto lease = bench.store.try_lease(table);
    if (!lease || (staged && bench.staging == nullptr)) continue;
    Warehouse& warehouse = staged ? bench.staging->connect() : bench.warehouse;
    for (const std::string& sql : statements) warehouse.clean_up(sql);
    bench.store.set_leftovers(table, {});
  }
}

}  // namespace drumlin::migrate

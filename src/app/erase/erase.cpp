#include "app/erase/erase.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "app/erase/kept_records.h"
#include "app/erase/key_choice.h"
#include "app/feed/drift_keeper.h"
#include "app/feed/part_writer.h"
#include "app/gitops/sandbox.h"
#include "app/inspect/lineage.h"
#include "app/model/known_tables.h"
#include "app/model/models.h"
#include "app/recovery.h"
#include "base/text.h"
#include "dialect/ddl.h"
#include "dialect/dml.h"
#include "feed/erased_keys.h"
#include "load/feed/keys.h"
#include "load/feed/stage.h"
#include "load/scd/procedure.h"
#include "migrate/copies.h"
#include "state/erasures.h"
#include "state/feeds.h"
#include "state/sandboxes.h"

namespace drumlin::app {
namespace {

std::string_view remains(Engine engine) {
  switch (engine) {
    case Engine::duckdb:
      return "backups, and freed blocks of the file: COPY FROM DATABASE to a new one";
    case Engine::postgres: return "backups, the write-ahead log, and deleted rows until a VACUUM";
    case Engine::clickhouse:
      return "backups, the query log, and replaced rows until a merge or APPLY DELETED MASK";
    case Engine::snowflake: return "other clones, the query history, Time Travel and Fail-safe";
  }
  std::unreachable();
}

// A UUID is one key in either case, but a column of text has it in one of them.
std::vector<Key> spellings_of(const Key& key) {
  std::vector<Key> spellings{key};
  for (const bool capitals : {false, true}) {
    Key other = key;
    for (KeyPart& part : other) {
      std::string text = capitals ? upper(part.text) : lower(part.text);
      if (!part.is_number &&
          feed::key_text({ValueKind::text, text}) == feed::key_text(part.value()))
        part.text = std::move(text);
    }
    if (!std::ranges::equal(other, key, {}, &KeyPart::text, &KeyPart::text))
      spellings.push_back(std::move(other));
  }
  return spellings;
}

class Eraser {
 public:
  Eraser(Session& session, const EraseRequest& request)
      : session_(session),
        warehouse_(session.warehouse()),
        dialect_(session.dialect()),
        name_(session.table_named(request.table)),
        lease_(session.store().lease(name_)),
        erasures_(session.store(), dialect_.name_key(name_)),
        result_{.table = name_, .dry_run = request.dry_run} {
    if (!request.dry_run) recover(session);
    copies_ = migrate::copies_of(warehouse_, name_);
    live_ = warehouse_.describe_table(name_);
    if (live_ ? live_->kind != TableKind::table : copies_.empty()) {
      throw Error("erase.unknown-table", fmt::format("there is no table {}", to_string(name_)),
                  live_ ? "it is a view: name the table that it reads" : "");
    }
    find_model();
    key_ = choose_key(session, live_ ? *live_ : copies_.front(), model_ ? &*model_ : nullptr,
                      request.key);
    std::vector<std::string> texts;
    for (const KeyPart& part : key_) {
      result_.key_columns.push_back(part.column);
      entry_.fields.push_back(part.field);
      texts.push_back(feed::key_text(part.value()));
    }
    entry_.digest = feed::key_digest(session.store().id(), texts);
  }

  // The key is barred first, so that nothing brings it back if this is cut off.
  Erasure erase() && {
    if (!result_.dry_run) {
      erasures_.add(entry_);
      resume_writing(warehouse_, name_, live_);
    }
    erase_family(live_, copies_);
    if (live_ && !result_.dry_run) {
      for (const Key& spelling : spellings_of(key_)) {
        if (const auto key = record_key_of(dialect_, *live_, spelling))
          load::KeyTable(warehouse_, name_).erase(*key);
      }
    }
    for (const TableName& name : relatives()) {
      const state::Lease lease = session_.store().lease(name);
      erase_family(warehouse_.describe_table(name), migrate::copies_of(warehouse_, name));
    }
    feed::ErasedKeys erased(session_.store().id());
    erased.add(entry_.fields, entry_.digest);
    erase_kept_records(session_, key_, erased, result_);

    note_twins();
    note_work_tables();
    note_readers();
    note_sources();
    result_.not_reached.emplace_back(remains(dialect_.engine()));
    if (!result_.dry_run) record("erased");
    return std::move(result_);
  }

  Readmission readmit() && {
    const bool was_erased = erasures_.remove(entry_);
    if (was_erased) record("readmitted");
    return {name_, was_erased};
  }

 private:
  void find_model() {
    for (sql::Model& model : read_models(session_, {}).models) {
      if (model.tags.target && is_it(*model.tags.target)) model_ = std::move(model);
    }
  }

  bool is_it(const TableName& table) {
    return dialect_.name_key(session_.qualify(table)) == dialect_.name_key(name_);
  }

  // A type 4 model's history, and the clones of both in sandboxes.
  std::vector<TableName> relatives() {
    std::vector<TableName> tables{name_};
    if (model_) {
      for (const TableName& table : written_tables(dialect_, *model_)) {
        if (!is_it(table)) tables.push_back(session_.qualify(table));
      }
    }
    std::vector<TableName> relatives(tables.begin() + 1, tables.end());
    for (const std::string& sandbox : state::Sandboxes(session_.store()).names()) {
      const sql::SchemaMap schemas = sandbox_schemas(session_, sandbox);
      for (const TableName& table : tables) {
        if (schemas.contains(table.schema))
          relatives.push_back({table.database, schemas.at(table.schema), table.name});
      }
    }
    return relatives;
  }

  void erase_family(const std::optional<Table>& table, const std::vector<Table>& copies) {
    if (table) erase_rows(*table);
    for (const Table& copy : copies) erase_rows(copy);
  }

  void erase_rows(const Table& table) {
    clauses::Items ways;
    for (const Key& spelling : spellings_of(key_)) {
      if (auto way = rows_with(warehouse_, table, spelling)) ways.push_back(std::move(*way));
    }
    if (ways.empty()) {
      result_.not_reached.push_back(fmt::format(
          "{} lacks the key's columns: look at it by hand, or drop it", to_string(table.name)));
      return;
    }
    const std::string predicate = clauses::any_of(ways);
    const std::string count = dialect_.dml().settled(
        fmt::format("SELECT count(*) FROM {} WHERE {}", dialect_.quote(table.name), predicate));
    const int64_t rows = std::stoll(*warehouse_.query(count).at(0).at(0));
    if (rows > 0 || is_it(table.name)) result_.tables.push_back({table.name, rows});
    if (rows > 0 && !result_.dry_run)
      warehouse_.execute(dialect_.ddl().delete_rows(table, predicate));
  }

  // Until a person says that two columns are one, the other's rows may be someone else's.
  void note_twins() {
    for (const auto& [from, to] : DriftKeeper(session_, name_, {}).guidance().twins) {
      for (const KeyPart& part : key_) {
        if (part.column != from && part.column != to) continue;
        result_.not_reached.push_back(fmt::format(
            "rows with the value in {}: decide the rename of {} to {}, then erase again",
            part.column == from ? to : from, from, to));
      }
    }
  }

  void note_work_tables() {
    const std::string stages = dialect_.own_name(load::stage_word(name_));
    const TableName loads = load::WorkTables(dialect_, name_, "").of_target();
    for (const Row& row : warehouse_.query(dialect_.ddl().neighbours(name_))) {
      const std::string& name = *row.at(0);
      if (!name.starts_with(stages) && (loads.schema.empty() || !name.starts_with(loads.name)))
        continue;
      result_.not_reached.push_back(
          fmt::format("{} is left from a load that was cut off: load the table, then erase again",
                      to_string(sibling(name_, name))));
    }
  }

  // Their keys may be other ones, and their rows may sum up many keys.
  void note_readers() {
    std::set<TableName> filled;
    for (const sql::Impact& impact : session_.lineage().impact({name_, ""})) {
      for (const ColumnName& column : impact.feeds) filled.insert(column.table);
    }
    for (const TableName& name : filled) {
      const Table* table = session_.lineage().find(name);
      if (is_it(name) || (table != nullptr && table->kind == TableKind::view)) continue;
      result_.not_reached.push_back(
          fmt::format("{} is filled from it: erase the key there too", to_string(name)));
    }
  }

  void note_sources() {
    if (!state::FeedState(session_.store(), dialect_.name_key(name_)).fields().empty())
      result_.not_reached.emplace_back("the files or topics that its feed has read");
    if (!model_) return;
    for (const TableName& source : model_->tables.reads) {
      if (is_it(source)) continue;
      result_.not_reached.push_back(
          fmt::format("{}, which the model {} reads: erase the key there, or the next run loads it",
                      to_string(source), model_->name));
    }
  }

  void record(std::string event) {
    int64_t rows = 0;
    for (const ErasedRows& each : result_.tables) rows += each.rows;
    const std::string key = "key " + entry_.digest.substr(0, 12);
    session_.store().record(
        {.actor = session_.actor(),
         .event = std::move(event),
         .table = name_,
         .why = result_.tables.empty() ? key : key + ", " + counted(rows, "row")});
  }

  Session& session_;
  Warehouse& warehouse_;
  const Dialect& dialect_;
  TableName name_;
  state::Lease lease_;
  state::Erasures erasures_;
  Erasure result_;
  std::optional<Table> live_;
  std::vector<Table> copies_;
  std::optional<sql::Model> model_;
  Key key_;
  state::ErasedKey entry_;
};

}  // namespace

Erasure erase(Session& session, const EraseRequest& request) {
  return Eraser(session, request).erase();
}

Readmission readmit(Session& session, const EraseRequest& request) {
  return Eraser(session, request).readmit();
}

}  // namespace drumlin::app

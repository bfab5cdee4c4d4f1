#include "app/model/task.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/model/query_columns.h"
#include "app/model/statement_subject.h"
#include "base/text.h"
#include "load/scd/needs.h"
#include "schema/fit.h"

namespace drumlin::app {
namespace {

using Effect = plan::Effect;

Error statement_error(const Place& place, std::string code, std::string message, std::string next) {
  return Error({std::move(code), std::move(message), std::move(next), {place.file, place.line}});
}

Effect effect_of(const sql::Alteration& alteration) {
  using enum sql::Alteration::Kind;
  const std::string& column = alteration.column;
  const Column& result = alteration.result;
  switch (alteration.kind) {
    case add_column: return {Effect::Kind::add_column, result.name, "", result.type};
    case drop_column: return {Effect::Kind::drop_column, column};
    case rename_column: return {Effect::Kind::rename_column, column, result.name};
    case retype_column: return {Effect::Kind::retype_column, column, "", result.type};
    case rename_table: return {Effect::Kind::rename_table, "", alteration.renamed_to.name};
    case set_not_null:
    case drop_not_null:
    case other: break;
  }
  return {Effect::Kind::other, column};
}

Effect effect_of(const sql::Declaration& declaration) {
  using enum Effect::Kind;
  if (declaration.table.kind == TableKind::table) {
    return {declaration.or_replace ? replace_table : create_table};
  }
  return {declaration.or_replace ? replace_view : create_view};
}

// A change of type that passes for a harmless one, or for none, although it also computes new
// values or changes whether the column takes NULL.
bool hides_more(const sql::StatementAnalysis& analysis, const sql::ast::Statement& statement,
                const Table& live, const Dialect& dialect) {
  const auto* alter = statement.as<sql::ast::AlterTable>();
  const bool computes =
      alter != nullptr && std::ranges::any_of(alter->actions, [](const auto& action) {
        const auto* column = std::get_if<sql::ast::AlterColumn>(&action.node);
        return column != nullptr && column->conversion != nullptr;
      });
  return std::ranges::any_of(analysis.alterations, [&](const sql::Alteration& each) {
    const Column* before = dialect.find_column(live, each.column);
    if (each.kind != sql::Alteration::Kind::retype_column || before == nullptr) return false;
    const Column& after = each.result;
    const bool widens = fits(before->type, after.type) && !fits(after.type, before->type);
    return before->nullable != after.nullable || (computes && widens);
  });
}

// Widens `need` to cover `more` too. Where nothing holds both of a column's types, it is unknown.
void absorb(Need& need, const Need& more, const Dialect& dialect) {
  need.inserts = need.inserts || more.inserts;
  for (const NeededColumn& column : more.columns) {
    const auto same = std::ranges::find_if(need.columns, [&](const NeededColumn& each) {
      return dialect.same_name(each.name, column.name);
    });
    if (same == need.columns.end()) {
      need.columns.push_back(column);
      continue;
    }
    same->type = join(same->type, column.type).value_or(Type{});
    same->nullable = same->nullable || column.nullable;
    same->holds_null = same->holds_null || column.holds_null;
  }
}

// The statement says in so many words that it writes them.
void forget_identities(Need& need, const KnownTables& tables) {
  const sql::Catalog& catalog = tables.catalog();
  const Table* live = catalog.find(need.table);
  std::erase_if(need.columns, [&](const NeededColumn& needed) {
    const Column* column = live ? catalog.dialect().find_column(*live, needed.name) : nullptr;
    return column != nullptr && column->generation == Generation::identity_always;
  });
}

// Whether the script drops the table, and ends with it made again.
bool remakes(Session& session, const sql::Model& model, const TableName& table) {
  const Dialect& dialect = session.dialect();
  bool dropped = false;
  bool there = true;
  for (const sql::ast::Statement& statement : model.script.statements()) {
    const auto* other = statement.as<sql::ast::OtherStatement>();
    const bool drops =
        other != nullptr && other->words.starts_with("DROP") && !other->tables.empty();
    if (!drops && statement.as<sql::ast::CreateTable>() == nullptr &&
        statement.as<sql::ast::CreateView>() == nullptr) {
      continue;
    }
    const std::vector<TableName> written = sql::tables_used(dialect, statement).writes;
    if (written.empty() ||
        dialect.name_key(session.qualify(written.front())) != dialect.name_key(table))
      continue;
    dropped |= drops;
    there = !drops;
  }
  return dropped && there;
}

bool starts_with_any(std::string_view words, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return words.starts_with(start); });
}

}  // namespace

Task TaskMaker::make(const sql::StatementAnalysis& analysis, const sql::ast::Statement& statement) {
  using enum sql::StatementKind;
  switch (analysis.kind) {
    case select:
      if (model_.tags.target && &statement == &model_.script.statements().back()) {
        return tagged_select(analysis);
      }
      throw statement_error(analysis.place, "run.no-target", "this SELECT has nowhere to go",
                            "add the tags `-- @target schema.table`, `-- @scd 2` and `-- @key id`");
    case insert:
    case merge:
    case update:
    case delete_rows: return data_statement(analysis);
    case create_table:
    case create_table_as:
    case create_view:
    case create_materialized_view:
    case alter_table: return definition(analysis, statement);
    case other:
    case invalid: break;
  }
  return other_statement(analysis, statement);
}

Task TaskMaker::tagged_select(const sql::StatementAnalysis& analysis) {
  const Dialect& dialect = session_.dialect();
  const QueryColumns query(session_, tables_, analysis, analysis.text);
  load::Model model{.name = model_.name,
                    .target = session_.qualify(*model_.tags.target),
                    .strategy = *model_.tags.strategy,
                    .select = analysis.text,
                    .columns = query.output(),
                    .renames = model_.tags.renames};
  load::LiveTables live{.target = tables_.find(model.target)};
  if (live.target) model.target = live.target->name;
  if (const auto history = load::history_table(dialect, model))
    live.history = tables_.find(*history);

  Task task;
  for (Need& need : load::needs(dialect, model, live)) {
    need.origin = origin(need.table);
    query.settle_nulls(need, [&](size_t at) -> std::optional<size_t> {
      const auto source = std::ranges::find(model.columns, need.columns[at].name, &Column::name);
      if (source == model.columns.end()) return std::nullopt;
      return source - model.columns.begin();
    });
    task.requests.push_back({.need = std::move(need)});
  }
  task.load = std::move(model);
  task.live = std::move(live);
  return task;
}

Task TaskMaker::data_statement(const sql::StatementAnalysis& analysis) {
  Task task{.statement = analysis.text};
  std::vector<Need> needs;
  for (const sql::Write& write : analysis.writes) {
    const QueryColumns query(session_, tables_, analysis, write.query);
    if (is_temporary(write.target)) continue;
    Need need = sql::need_of(write, {}, query.described());
    need.table = session_.qualify(write.target);
    query.settle_nulls(need, [&](size_t at) { return write.columns[at].described_by; });
    if (write.overrides_identity) forget_identities(need, tables_);

    // The clauses of a MERGE write to one table, which gets one plan.
    const auto same = std::ranges::find(needs, need.table, &Need::table);
    if (same == needs.end()) {
      needs.push_back(std::move(need));
    } else {
      absorb(*same, need, session_.dialect());
    }
  }
  for (Need& need : needs) {
    need.origin = origin(need.table);
    task.requests.push_back({.need = std::move(need)});
  }
  if (!task.requests.empty()) task.requests.back().dml = {analysis.text};
  return task;
}

Task TaskMaker::definition(const sql::StatementAnalysis& analysis,
                           const sql::ast::Statement& statement) {
  // An ALTER that ran before no longer binds. Its plan then finds that there is nothing left to do.
  const std::optional<Table> live = analysis.target ? tables_.find(*analysis.target) : std::nullopt;
  if (analysis.alterations.empty() || !live) throw_first_error(analysis.diagnostics);
  if (analysis.declares && analysis.declares->temporary)
    return temporary_definition(analysis, statement);
  if (analysis.declares) {
    forget_temporary(*analysis.target);
    const bool plain = !analysis.declares->or_replace && !analysis.declares->if_not_exists;
    if (plain && analysis.kind == sql::StatementKind::create_table_as &&
        tables_.find(*analysis.target)) {
      return create_over_existing(analysis);
    }
  }
  for (const sql::Alteration& each : analysis.alterations) {
    if (each.kind == sql::Alteration::Kind::rename_table) forget_temporary(each.renamed_to);
  }
  if (is_temporary(*analysis.target)) return {.statement = analysis.text};

  plan::Statement ddl{.text = analysis.text};
  if (analysis.declares) ddl.effects.push_back(effect_of(*analysis.declares));
  for (const sql::Alteration& each : analysis.alterations) ddl.effects.push_back(effect_of(each));
  if (live && hides_more(analysis, statement, *live, session_.dialect()))
    ddl.effects.emplace_back();
  ddl.only_columns = !analysis.declares &&
                     !std::ranges::contains(analysis.alterations, sql::Alteration::Kind::other,
                                            &sql::Alteration::kind);
  return governed(*analysis.target, std::move(ddl), analysis.place);
}

// The engine would refuse it, and to pass it over would leave stale rows. Its gaps are still shown.
Task TaskMaker::create_over_existing(const sql::StatementAnalysis& analysis) {
  Task task = data_statement(analysis);
  task.statement.clear();
  for (plan::Request& request : task.requests) {
    request.need.inserts = false;
    request.dml.clear();
  }
  const std::string table = to_string(session_.qualify(*analysis.target));
  task.obstacle = {
      .code = "run.table-exists",
      .message = fmt::format("{} exists already, so this statement cannot run", table),
      .next_step =
          "replace the table, add IF NOT EXISTS, or write to it with INSERT or a tagged SELECT",
      .place = {analysis.place.file, analysis.place.line},
      .severity = Severity::warning};
  return task;
}

// Statements on a temporary table skip policy, so its name must not be able to mean another table.
Task TaskMaker::temporary_definition(const sql::StatementAnalysis& analysis,
                                     const sql::ast::Statement& statement) {
  const TableName table = session_.qualify(*analysis.target);
  if (session_.dialect().engine() == Engine::clickhouse) {
    throw statement_error(analysis.place, "run.no-temporary-tables",
                          "on ClickHouse, a temporary table would not outlast this statement",
                          "use WITH, or a table of its own");
  }
  if (!session_.offline() && session_.warehouse().describe_table(table)) {
    throw statement_error(analysis.place, "run.temporary-hides-table",
                          fmt::format("this temporary table would hide {}", to_string(table)),
                          "give it another name");
  }
  const Dialect& dialect = session_.dialect();
  const TableName written = sql::tables_used(dialect, statement).writes.front();
  const bool is_view = analysis.declares->table.kind != TableKind::table;
  forget_temporary(table);
  temporary_.push_back(
      {dialect.name_key(table),
       fmt::format("DROP {} IF EXISTS {}", is_view ? "VIEW" : "TABLE", dialect.quote(written))});
  return {.statement = analysis.text};
}

Task TaskMaker::other_statement(const sql::StatementAnalysis& analysis,
                                const sql::ast::Statement& statement) {
  const auto* other = statement.as<sql::ast::OtherStatement>();
  const std::string_view words = other != nullptr ? other->words : "";
  if (starts_with_any(words, {"BEGIN", "START", "COMMIT", "END"})) {
    in_transaction_ = starts_with_any(words, {"BEGIN", "START"});
    return {};  // The statements between two changes of schema are one transaction anyway.
  }
  if (starts_with_any(words, {"USE", "SET", "RESET", "ALTER SESSION", "ROLLBACK", "SAVEPOINT"})) {
    throw statement_error(
        analysis.place, "run.session-statement",
        fmt::format("{} would change the connection that other models share", words),
        "name tables with their schema, and give settings in the warehouse's URL");
  }

  const std::vector<TableName> tables = sql::tables_used(session_.dialect(), statement).writes;
  if (!tables.empty() && std::ranges::all_of(tables, [&](auto& t) { return is_temporary(t); })) {
    for (const TableName& table : tables) {
      if (words.starts_with("DROP")) forget_temporary(table);
    }
    return {.statement = analysis.text};
  }
  const bool cascades = !tables.empty() && words.starts_with("TRUNCATE") &&
                        upper(analysis.text).ends_with("CASCADE") &&
                        other->tables.back().back().span.end < statement.span.end;
  if (tables.size() > 1 || cascades ||
      starts_with_any(words, {"DROP SCHEMA", "DROP DATABASE", "TRUNCATE DATABASE"})) {
    throw statement_error(
        analysis.place, "run.several-tables",
        fmt::format("this {} reaches several tables, but each has its own policy and backup",
                    words),
        "write one statement for each table; to empty tables that refer to each other, use DELETE");
  }
  if (tables.empty()) return unanalysed(analysis, words);
  const Effect effect{words.starts_with("DROP") ? Effect::Kind::drop_table
                                                : Effect::Kind::truncate};
  return governed(tables.front(), {analysis.text, {effect}}, analysis.place);
}

Task TaskMaker::unanalysed(const sql::StatementAnalysis& analysis, std::string_view words) {
  if (session_.options().sandbox && !starts_with_any(words, {"CREATE SCHEMA", "CREATE DATABASE"})) {
    throw statement_error(
        analysis.place, "run.outside-sandbox",
        fmt::format("{} is not analysed, so it cannot be kept to the sandbox", words),
        "run it on the clones by hand");
  }
  return governed(subject_of(session_, tables_, model_, analysis.text), {analysis.text, {Effect{}}},
                  analysis.place);
}

Task TaskMaker::governed(const TableName& table, plan::Statement statement, const Place& place) {
  if (in_transaction_) {
    throw statement_error(place, "run.ddl-in-transaction",
                          "this statement is a migration of its own, so it cannot be part of the "
                          "script's transaction",
                          "move it before BEGIN; to empty a table, use DELETE");
  }
  const TableName qualified = session_.qualify(table);
  statement.remakes = remakes(session_, model_, qualified);
  return {.requests = {{.need = {.table = qualified, .origin = origin(qualified)},
                        .statement = std::move(statement)}}};
}

Origin TaskMaker::origin(const TableName& table) {
  const TableName key = session_.dialect().name_key(table);
  written_.insert(key);
  const size_t nth = written_.count(key);
  return {Origin::Kind::model, nth == 1 ? model_.name : fmt::format("{} #{}", model_.name, nth)};
}

bool TaskMaker::is_temporary(const TableName& table) const {
  const TableName key = session_.dialect().name_key(session_.qualify(table));
  return std::ranges::contains(temporary_, key, &Temporary::key);
}

void TaskMaker::forget_temporary(const TableName& table) {
  const TableName key = session_.dialect().name_key(session_.qualify(table));
  if (std::erase_if(temporary_, [&](const Temporary& each) { return each.key == key; }) > 0) {
    tables_.suppose(key, std::nullopt);
  }
}

std::vector<Task> TaskMaker::clean_up() {
  std::vector<Task> tasks;
  while (!temporary_.empty()) {
    tasks.push_back({.statement = temporary_.back().drop});
    forget_temporary(temporary_.back().key);
  }
  return tasks;
}

}  // namespace drumlin::app

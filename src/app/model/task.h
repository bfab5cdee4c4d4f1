// One statement of a model, turned into what must be true of its tables and what then runs.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/model/known_tables.h"
#include "app/session.h"
#include "load/scd/model.h"
#include "sql/analysis.h"

namespace drumlin::app {

struct Task {
  /// Each goes through policy first. A user's DDL is a request, and is run by the migration.
  std::vector<plan::Request> requests;
  /// Then this runs as written, if it is not empty.
  std::string statement;
  /// Or this is loaded, into tables that are now as `live` has them.
  std::optional<load::Model> load;
  load::LiveTables live;
  /// Why it can be planned but not run.
  std::optional<Diagnostic> obstacle;
};

/// Makes the tasks of one model's statements, which must be given in order.
class TaskMaker {
 public:
  TaskMaker(Session& session, KnownTables& tables, const sql::Model& model)
      : session_(session), tables_(tables), model_(model) {}

  /// Throws the statement's first error.
  Task make(const sql::StatementAnalysis& analysis, const sql::ast::Statement& statement);
  /// Drops the temporary tables that the statements leave, which later models must not see.
  std::vector<Task> clean_up();

 private:
  Task tagged_select(const sql::StatementAnalysis& analysis);
  Task data_statement(const sql::StatementAnalysis& analysis);
  Task definition(const sql::StatementAnalysis& analysis, const sql::ast::Statement& statement);
  Task create_over_existing(const sql::StatementAnalysis& analysis);
  Task temporary_definition(const sql::StatementAnalysis& analysis,
                            const sql::ast::Statement& statement);
  Task other_statement(const sql::StatementAnalysis& analysis,
                       const sql::ast::Statement& statement);
  Task unanalysed(const sql::StatementAnalysis& analysis, std::string_view words);
  Task governed(const TableName& table, plan::Statement statement, const Place& place);

  /// A name for the model's next plan for `table`, distinct from its earlier ones.
  Origin origin(const TableName& table);
  bool is_temporary(const TableName& table) const;
  void forget_temporary(const TableName& table);

  struct Temporary {
    TableName key;
    std::string drop;
  };

  Session& session_;
  KnownTables& tables_;
  const sql::Model& model_;
  std::multiset<TableName> written_;
  /// In the order in which they are made.
  std::vector<Temporary> temporary_;
  bool in_transaction_ = false;
};

}  // namespace drumlin::app

#include "app/model/audit.h"

#include "app/model/models.h"
#include "app/model/task.h"

namespace drumlin::app {

std::vector<ModelAudit> audit(Session& session, std::span<const std::string> models) {
  const ModelSet set = read_models(session, models);
  throw_first_error(set.errors);

  KnownTables tables(session, set.models);
  std::vector<ModelAudit> audits;
  for (const sql::Model& model : set.models) {
    if (!model.tags.strategy || model.tags.strategy->key.empty()) continue;
    sql::Catalog catalog = tables.catalog().overlay();
    const sql::Analysis analysis = sql::analyze(model.script, catalog);
    const load::Model load =
        *TaskMaker(session, tables, model)
             .make(analysis.statements.back(), model.script.statements().back())
             .load;
    audits.push_back({model.name, load.target, load::audit(session.warehouse(), load)});
  }
  return audits;
}

}  // namespace drumlin::app

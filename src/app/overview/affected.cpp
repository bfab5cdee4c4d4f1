#include "app/overview/affected.h"

#include <algorithm>
#include <map>

#include "app/inspect/lineage.h"

namespace drumlin::app {
namespace {

class GraphBuilder {
 public:
  explicit GraphBuilder(Affected& graph) : graph_(graph) {}

  size_t node(const std::string& name, int depth) {
    const auto [found, is_new] = places_.emplace(name, graph_.nodes.size());
    if (is_new) graph_.nodes.push_back({.name = name, .depth = depth});
    return found->second;
  }

  void add(const sql::Impact& use) {
    const size_t from = node(to_string(use.used.table), use.depth - 1);
    const auto reach = [&](const std::string& name) -> AffectedNode& {
      const size_t to = node(name, use.depth);
      if (from != to) graph_.edges.emplace(from, to);
      graph_.nodes[to].readers.insert(use.reader);
      return graph_.nodes[to];
    };
    for (const ColumnName& fed : use.feeds) {
      const std::string table = to_string(fed.table);
      reach(table).columns.insert(fed.column);
      targets_.emplace(use.reader, table);
    }
    if (use.feeds.empty()) reach(targets_.emplace(use.reader, use.reader).first->second);
  }

 private:
  Affected& graph_;
  std::map<std::string, size_t> places_;
  /// By reader, so that its joins and filters land on the table that it fills.
  std::map<std::string, std::string> targets_;
};

}  // namespace

Affected affected_by(Session& session, std::string_view plan_id) {
  const plan::Plan plan = session.store().find(plan_id).plan;
  Affected graph;
  GraphBuilder builder(graph);
  builder.node(to_string(plan.table), 0);

  std::set<std::string> asked;
  std::set<std::string> seen;
  for (const plan::Change& change : plan.changes) {
    if (!change.column.empty()) graph.nodes.front().columns.insert(change.column);
    if (change.change_class == plan::ChangeClass::additive || !asked.insert(change.column).second)
      continue;
    for (sql::Impact& use : session.lineage().impact({plan.table, change.column})) {
      if (seen.insert(describe(use)).second) graph.uses.push_back(std::move(use));
    }
  }
  if (!asked.empty()) graph.warnings = session.lineage().warnings();
  std::ranges::stable_sort(graph.uses, {}, [](const sql::Impact& use) {
    return std::pair(use.depth, use.feeds.empty());
  });
  for (const sql::Impact& use : graph.uses) builder.add(use);
  return graph;
}

}  // namespace drumlin::app

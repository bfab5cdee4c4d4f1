// What every use case works with: the project, the chosen environment, its warehouse and its state.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "migrate/reconciler.h"
#include "project/config.h"
#include "sql/model/model.h"
#include "state/store.h"
#include "warehouse/warehouse.h"

namespace drumlin::app {

class ProjectLineage;

/// The user's choices. What is not chosen comes from drumlin.toml.
struct SessionOptions {
  std::optional<std::filesystem::path> project;
  std::optional<std::string> environment;
  std::optional<std::string> warehouse;
  std::optional<std::string> state;
  /// Work on this sandbox's clones, with dev's default policy and a state of its own.
  std::optional<std::string> sandbox;
  /// Files of DDL that stand in for the warehouse. With any, the session is offline.
  std::vector<std::filesystem::path> schemas;
  /// Offline: the dialect, if it is not that of the environment's warehouse.
  std::optional<std::string> dialect;
  /// A dbt manifest whose models stand in for the project's.
  std::optional<std::filesystem::path> dbt_manifest;
};

/// Connects to the warehouse and the state on first use. For one thread.
class Session {
 public:
  explicit Session(const SessionOptions& options, Clock clock = system_now);
  ~Session();

  /// One with the same options and the same reading of drumlin.toml, and connections of its own.
  /// Safe on any thread.
  std::unique_ptr<Session> another() const;
  /// For a session that is kept: who acts from now on.
  void act_as(const std::string& actor);
  /// For a session that is kept: models and views are read again when they are next needed.
  void forget_lineage();

  const SessionOptions& options() const { return options_; }
  const project::Config& config() const { return config_; }
  const project::Environment& environment() const { return config_.environment; }
  const plan::Policy& policy() const { return config_.policy; }
  const Clock& clock() const { return clock_; }
  /// Who is acting, for the ledger: DRUMLIN_USER, else the login name.
  const std::string& actor() const { return actor_; }
  bool offline() const { return !options_.schemas.empty(); }

  /// Known without connecting.
  const Dialect& dialect() const;
  sql::SchemaMap schema_map() const;

  Warehouse& warehouse();
  /// Offline, it keeps nothing unless the user named a state.
  state::Store& store();
  bool keeps_state() const { return !offline() || options_.state || options_.sandbox; }
  migrate::Reconciler& reconciler();
  ProjectLineage& lineage();

  /// With its schema filled in, as the warehouse or, offline, the dialect would.
  TableName qualify(TableName table);
  /// A table as the user typed it, in this environment's schema, qualified.
  TableName table_named(std::string_view text);
  /// Throws run.outside-sandbox if the session is in a sandbox and the table is not.
  void require_writable(const TableName& qualified) const;
  std::filesystem::path sandbox_folder(const std::string& name) const;

  /// While one lives, plans go to an empty state that is then thrown away.
  class Scratch {
   public:
    explicit Scratch(Session& session);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

   private:
    Session& session_;
    std::unique_ptr<state::Store> store_;
    std::unique_ptr<migrate::Reconciler> reconciler_;
  };

  /// While one lives, qualify() does not ask the warehouse about these names again. It is for work
  /// that changes no table.
  class SettledNames {
   public:
    SettledNames(Session& session, std::span<const TableName> names);
    SettledNames(const SettledNames&) = delete;
    SettledNames& operator=(const SettledNames&) = delete;
    ~SettledNames();

   private:
    Session& session_;
    std::map<TableName, TableName> outer_;
  };

 private:
  Session(SessionOptions options, project::Config config, Clock clock);

  std::string warehouse_url() const;
  void enter_sandbox(const std::string& name);

  SessionOptions options_;
  project::Config config_;
  Clock clock_;
  std::string actor_;
  mutable const Dialect* dialect_ = nullptr;
  sql::SchemaMap sandbox_schemas_;
  std::map<TableName, TableName> settled_names_;
  std::unique_ptr<Warehouse> warehouse_;
  std::unique_ptr<state::Store> store_;
  std::unique_ptr<migrate::Reconciler> reconciler_;
  std::unique_ptr<ProjectLineage> lineage_;
};

}  // namespace drumlin::app

#include "app/session.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "app/gitops/sandbox.h"
#include "app/inspect/lineage.h"
#include "base/file.h"
#include "base/text.h"

namespace drumlin::app {
namespace {

namespace fs = std::filesystem;

project::Config read_project(const SessionOptions& options) {
  if (options.project && !fs::is_directory(*options.project)) {
    throw Error("usage.no-project", fmt::format("there is no folder {}", options.project->string()),
                "make a project there with `drumlin init`");
  }
  const fs::path root =
      options.project ? fs::absolute(*options.project) : project::find_root(fs::current_path());
  project::Config config = project::read_config(root, options.environment.value_or("dev"));

  const std::string& name = config.environment.name;
  if (!config.environments.empty() && !options.warehouse && name != "dev" &&
      !std::ranges::contains(config.environments, name)) {
    const std::string near = suggestion(name, config.environments);
    throw Error("usage.unknown-environment",
                fmt::format("{} has no [env.{}]", project::config_file, name),
                near.empty() ? "add it, or give --warehouse" : near);
  }
  // A server that nobody called `dev` may well be production.
  if (options.warehouse && !options.environment && !options.warehouse->starts_with("duckdb:")) {
    config.policy.production = true;
  }
  return config;
}

std::string current_user() {
  if (const char* name = std::getenv("DRUMLIN_USER"); name != nullptr && *name != '\0') return name;
  const passwd* account = getpwuid(getuid());
  return account != nullptr ? account->pw_name : fmt::format("user {}", getuid());
}

// The project's own folder for state and the default warehouse, which only its owner can enter.
fs::path private_folder(const fs::path& root) {
  fs::path folder = root / ".drumlin";
  if (!fs::exists(folder / ".gitignore")) {
    write_file(folder / ".gitignore", "*\n");
    std::error_code not_its_owner;  // As with a container's volume.
    fs::permissions(folder, fs::perms::owner_all, not_its_owner);
  }
  return folder;
}

migrate::Staging staging_of(const Session& session) {
  const auto other =
      std::make_shared<Session>(SessionOptions{.project = session.config().root,
                                               .environment = session.environment().rehearse_in},
                                session.clock());
  const Dialect& dialect = session.dialect();
  if (other->dialect().engine() != dialect.engine()) {
    throw Error("config.bad-value",
                fmt::format("rehearse_in names {}, which is on {} and not on {}",
                            other->environment().name, other->dialect().name(), dialect.name()));
  }
  // Each environment has its own name for a schema that the models name.
  const sql::SchemaMap ours = session.schema_map();
  sql::SchemaMap theirs = other->schema_map();
  migrate::Staging staging{other->environment().name,
                           [other]() -> Warehouse& { return other->warehouse(); }};
  for (const auto& [named, own] : ours) {
    staging.schemas[own] = theirs.contains(named) ? theirs[named] : named;
  }
  staging.schemas.merge(theirs);
  return staging;
}

}  // namespace

Session::Session(const SessionOptions& options, Clock clock)
    : Session(options, read_project(options), std::move(clock)) {}

Session::Session(SessionOptions options, project::Config config, Clock clock)
    : options_(std::move(options)),
      config_(std::move(config)),
      clock_(std::move(clock)),
      actor_(current_user()) {
  if (options_.sandbox) enter_sandbox(*options_.sandbox);
}

Session::~Session() = default;

std::unique_ptr<Session> Session::another() const {
  return std::unique_ptr<Session>(new Session(options_, config_, clock_));
}

void Session::act_as(const std::string& actor) {
  if (actor == actor_) return;
  actor_ = actor;
  reconciler_.reset();
}

void Session::forget_lineage() { lineage_.reset(); }

Session::Scratch::Scratch(Session& session)
    : session_(session),
      store_(std::move(session.store_)),
      reconciler_(std::move(session.reconciler_)) {
  session.store_ =
      std::make_unique<state::Store>("sqlite::memory:", session.environment().name, session.clock_);
}

Session::Scratch::~Scratch() {
  session_.reconciler_ = std::move(reconciler_);
  session_.store_ = std::move(store_);
}

Session::SettledNames::SettledNames(Session& session, std::span<const TableName> names)
    : session_(session), outer_(session.settled_names_) {
  if (session.offline()) return;
  const std::vector<TableName> qualified = session.warehouse().qualify_all(names);
  session.settled_names_.insert_range(std::views::zip(names, qualified));
}

Session::SettledNames::~SettledNames() { session_.settled_names_ = std::move(outer_); }

void Session::enter_sandbox(const std::string& name) {
  sandbox_schemas_ = sandbox_schemas(*this, name);
  config_.policy = {};
  store_ = std::make_unique<state::Store>((sandbox_folder(name) / "state.db").string(),
                                          environment().name, clock_);
}

fs::path Session::sandbox_folder(const std::string& name) const {
  return private_folder(config_.root) / "sandboxes" / environment().name / name;
}

void Session::require_writable(const TableName& qualified) const {
  const auto holds_it = [&](const auto& schemas) {
    return qualified.database.empty() && dialect().same_name(schemas.second, qualified.schema);
  };
  if (options_.sandbox && std::ranges::none_of(sandbox_schemas_, holds_it)) {
    throw Error("run.outside-sandbox",
                fmt::format("{} is not in the sandbox {}", to_string(qualified), *options_.sandbox),
                "name the table with its schema, and clone a table of that schema");
  }
}

std::string Session::warehouse_url() const {
  if (options_.warehouse) return *options_.warehouse;
  if (!environment().warehouse.empty()) {
    return project::resolve_url(environment().warehouse, config_.root);
  }
  return "duckdb:" + (private_folder(config_.root) / "warehouse.duckdb").string();
}

const Dialect& Session::dialect() const {
  if (dialect_ != nullptr) return *dialect_;
  if (options_.dialect) return *(dialect_ = &Dialect::named(*options_.dialect));
  // Offline there may be no password to fill in, and the scheme alone tells the dialect.
  const std::string url = options_.warehouse.value_or(environment().warehouse);
  if (url.empty()) return *(dialect_ = &Dialect::of(Engine::duckdb));
  return *(dialect_ = &dialect_of(url.starts_with("${") ? warehouse_url() : url));
}

sql::SchemaMap Session::schema_map() const {
  const auto stored = [&](const std::string& name) {
    return dialect().parse_table_name(name).name;
  };
  sql::SchemaMap map;
  for (const auto& [from, to] : environment().schemas) map[stored(from)] = stored(to);
  for (auto& [from, to] : map) {
    if (sandbox_schemas_.contains(to)) to = sandbox_schemas_.at(to);
  }
  map.insert_range(sandbox_schemas_);
  return map;
}

Warehouse& Session::warehouse() {
  if (!warehouse_) warehouse_ = open_warehouse(warehouse_url());
  return *warehouse_;
}

state::Store& Session::store() {
  if (store_) return *store_;
  std::string url;
  if (options_.state) {
    url = *options_.state;
  } else if (offline()) {
    url = "sqlite::memory:";
  } else if (!environment().state.empty()) {
    url = project::resolve_url(environment().state, config_.root);
  } else {
    url = "sqlite:" + (private_folder(config_.root) / "state.db").string();
  }
  store_ = std::make_unique<state::Store>(url, environment().name, clock_);
  return *store_;
}

migrate::Reconciler& Session::reconciler() {
  if (reconciler_) return *reconciler_;
  migrate::Reconciler::Connect connect;
  if (!offline()) connect = [this]() -> Warehouse& { return warehouse(); };
  reconciler_ =
      std::make_unique<migrate::Reconciler>(dialect(), store(), policy(), actor_, connect);
  reconciler_->explain_impact([this](const ColumnName& column) { return lineage().lines(column); });
  if (!environment().rehearse_in.empty() && !offline() && !options_.sandbox) {
    reconciler_->rehearse_in(staging_of(*this));
  }
  return *reconciler_;
}

ProjectLineage& Session::lineage() {
  if (!lineage_) lineage_ = std::make_unique<ProjectLineage>(*this);
  return *lineage_;
}

TableName Session::qualify(TableName table) {
  if (const auto found = settled_names_.find(table); found != settled_names_.end()) {
    return found->second;
  }
  if (!offline()) return warehouse().qualify(table);
  if (table.schema.empty()) table.schema = dialect().traits().default_schema;
  return table;
}

TableName Session::table_named(std::string_view text) {
  TableName table = dialect().parse_table_name(text);
  for (const auto& [from, to] : schema_map()) {
    if (!dialect().same_name(table.schema, from)) continue;
    table.schema = to;
    break;
  }
  table = qualify(table);
  require_writable(table);
  return table;
}

}  // namespace drumlin::app

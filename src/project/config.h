// drumlin.toml, as it applies to one environment. docs/configuration.md lists its keys.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/policy.h"
#include "project/alerts_section.h"
#include "project/registry_section.h"
#include "project/serve_section.h"

namespace drumlin {
struct FeedSettings;
}

namespace drumlin::project {

constexpr std::string_view config_file = "drumlin.toml";

struct Environment {
  std::string name;
  /// URLs as written, with their ${VARIABLES}. Empty: not set.
  std::string warehouse;
  std::string state;
  /// Kafka's brokers, an outside schema registry, and Kafka Connect.
  std::string kafka;
  std::string registry;
  std::string connect;
  /// The environment in whose warehouse plans are rehearsed. Empty: its own.
  std::string rehearse_in;
  /// This environment's name for each schema that it renames, both as they would be typed in SQL.
  std::map<std::string, std::string> schemas;
};

struct GitOps {
  /// Holds a folder of migration files for each environment.
  std::filesystem::path folder = "migrations";
  std::string remote = "origin";
  std::string base = "main";
  /// "github" or "gitlab". Empty: push the branch, and open no pull request.
  std::string forge;
  /// Empty: the remote's, and the forge's public API.
  std::string repository;
  std::string api_url;
  bool auto_merge = false;
};

struct Config {
  /// The folder that the other paths start from.
  std::filesystem::path root;
  bool has_file = false;
  /// Folders and files of models.
  std::vector<std::filesystem::path> models{"models"};
  /// The names of all the environments that the file defines.
  std::vector<std::string> environments;
  Environment environment;
  plan::Policy policy;
  GitOps gitops;
  RegistrySettings registry;
  ServeSettings serve;
  AlertSettings alerts;
  std::vector<Watch> watches;
  /// By name. project/feed_section.h has their type.
  std::map<std::string, std::shared_ptr<const FeedSettings>> feeds;
};

/// The nearest folder with a drumlin.toml, from `start` upwards; else `start`.
std::filesystem::path find_root(const std::filesystem::path& start);

/// The defaults, if `root` has no drumlin.toml. The whole file is checked, whichever environment is
/// chosen. Throws config.*.
Config read_config(const std::filesystem::path& root, const std::string& environment);

/// Fills in a URL's ${VARIABLES}, and makes a relative path in it start from `root`. A value that
/// lands in the user name, password or query is percent-encoded. Throws config.unset-variable.
std::string resolve_url(std::string_view url, const std::filesystem::path& root);
/// The same for any other text, and with no paths.
std::string expand_variables(std::string_view text);

}  // namespace drumlin::project

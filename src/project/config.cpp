#include "project/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "project/feed_section.h"
#include "project/policy_section.h"

namespace drumlin::project {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_config_bytes = size_t{4} << 20;

Environment read_environment(Section& section, const std::string& name) {
  Environment environment{.name = name,
                          .warehouse = section.text("warehouse").value_or(""),
                          .state = section.text("state").value_or(""),
                          .kafka = section.text("kafka").value_or(""),
                          .registry = section.text("registry").value_or(""),
                          .connect = section.text("connect").value_or("")};
  environment.rehearse_in = section.text("rehearse_in").value_or("");
  section.section("schemas", [&](Section& schemas) {
    for (const std::string& key : schemas.keys()) {
      environment.schemas[key] = schemas.required_text(key);
    }
  });
  return environment;
}

void read_gitops(Section& section, GitOps& gitops) {
  gitops.folder = section.text("folder").value_or(gitops.folder.string());
  gitops.remote = section.text("remote").value_or(gitops.remote);
  gitops.base = section.text("base").value_or(gitops.base);
  gitops.forge = lower(section.text("forge").value_or(""));
  if (!gitops.forge.empty()) section.choice("forge", gitops.forge, {"github", "gitlab"});
  gitops.repository = section.text("repository").value_or("");
  gitops.api_url = section.text("api_url").value_or("");
  gitops.auto_merge = section.flag("auto_merge").value_or(false);
}

void read_top_level(Section& top, Config& config) {
  if (const auto models = top.texts("models")) {
    config.models.assign(models->begin(), models->end());
    for (const fs::path& path : config.models) {
      // Git keeps no empty folder, so the usual one may be missing from a project of feeds.
      if (path != "models" && !fs::exists(config.root / path)) {
        throw top.bad_value("models", fmt::format("names {}, which does not exist", path.string()));
      }
    }
  }
  top.section("env", [&](Section& all) {
    config.environments = all.keys();
    for (const std::string& name : config.environments) {
      all.section(name, [&](Section& section) {
        const Environment environment = read_environment(section, name);
        const std::string& staging = environment.rehearse_in;
        if (!staging.empty() &&
            (staging == name || !std::ranges::contains(config.environments, staging))) {
          throw section.bad_value("rehearse_in", "must name another [env.NAME]",
                                  staging == name ? "" : suggestion(staging, config.environments));
        }
        if (name == config.environment.name) config.environment = environment;
      });
    }
  });
  top.section("registry", [&](Section& section) { read_registry(section, config.registry); });
  top.sections("watch", [&](Section& section) { read_watch(section, config.watches); });
  top.section("serve", [&](Section& section) { read_serve(section, config.serve); });
  top.section("feed", [&](Section& all) { read_feeds(all, config); });
  top.section("gitops", [&](Section& section) { read_gitops(section, config.gitops); });
  // With --warehouse, the chosen environment need not be in the file.
  std::vector<std::string> names = config.environments;
  if (!names.empty()) names.push_back(config.environment.name);
  top.section("policy", [&](Section& section) { read_policy(section, names, config.policy); });
  top.section("alerts", [&](Section& section) {
    read_alerts(section, config.environment.name, names, config.alerts);
  });
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = is_letter(c) || is_digit(c) || std::string_view("-._~").contains(c);
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

}  // namespace

std::string expand_variables(std::string_view text) {
  std::string expanded;
  for (size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const size_t close = text.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string name(text.substr(open + 2, close - open - 2));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
      throw Error("config.unset-variable",
                  fmt::format("{} uses the variable {}, which is not set", config_file, name),
                  fmt::format("export {}=...", name));
    }
    expanded += text.substr(0, open);
    text.remove_prefix(close + 1);
    const bool encode = expanded.contains("://") && (text.contains('@') || expanded.contains('?'));
    expanded += encode ? percent_encoded(value) : value;
  }
  return expanded.append(text);
}

fs::path find_root(const fs::path& start) {
  for (fs::path folder = start;; folder = folder.parent_path()) {
    if (std::error_code unreadable; fs::exists(folder / config_file, unreadable)) return folder;
    if (folder == folder.parent_path()) return start;
  }
}

Config read_config(const fs::path& root, const std::string& environment) {
  Config config{.root = root, .has_file = fs::exists(root / config_file)};
  config.environment.name = config.policy.environment = environment;
  config.policy.production = environment != "dev";
  if (config.has_file) {
    const fs::path file = fs::proximate(root / config_file);
    Section::parse(read_file(file, max_config_bytes), file.string(),
                   [&](Section& top) { read_top_level(top, config); });
  }
  return config;
}

std::string resolve_url(std::string_view url, const fs::path& root) {
  std::string resolved = expand_variables(url);
  if (resolved.contains("://") || resolved.ends_with(":memory:")) return resolved;
  const size_t path = resolved.find(':') + 1;  // 0 if it is a bare path.
  if (path == resolved.size()) return resolved;
  return resolved.substr(0, path) + (root / resolved.substr(path)).string();
}

}  // namespace drumlin::project

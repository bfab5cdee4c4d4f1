// The subjects that a project watches, in whichever registry holds them.
#pragma once

#include <optional>

#include "app/registry/registry.h"
#include "app/registry/registry_client.h"

namespace drumlin::app {

class Subjects {
 public:
  explicit Subjects(Session& session) : session_(session), registry_(session) {}

  Registry& registry() { return registry_; }

  /// An outside registry's new versions are first copied to Drumlin's.
  state::SchemaVersion latest(const project::Watch& watch) {
    const std::string& url = session_.environment().registry;
    if (url.empty() || !watch.follow) return registry_.find(watch.subject);
    if (!outside_) outside_.emplace(project::resolve_url(url, session_.config().root));
    return outside_->follow(watch.subject, registry_);
  }

 private:
  Session& session_;
  Registry registry_;
  std::optional<RegistryClient> outside_;
};

}  // namespace drumlin::app

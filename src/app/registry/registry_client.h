// An outside schema registry that speaks Confluent's REST API, as Apicurio also does.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "app/registry/registry.h"
#include "contract/framing.h"
#include "contract/json.h"

namespace drumlin::app {

/// Every call throws service.unreachable, registry.not-found or registry.bad-answer, which say
/// whether a retry may help. Threads may share it.
class RegistryClient {
 public:
  /// `url` may have a path, a user and a password.
  explicit RegistryClient(std::string url);

  /// The schema that a message's frame names. Each of its references is fetched once.
  contract::Definition definition(const contract::SchemaId& id);

  /// Copies the subject's new versions, at most the last 100, and gives the latest.
  state::SchemaVersion follow(const std::string& subject, Registry& into);

 private:
  struct Fetched {
    int64_t version = 0;
    /// Without its imports.
    state::StoredSchema schema;
  };

  contract::Json get(const std::string& path) const;
  Fetched fetch(const std::string& path) const;
  const Fetched& version(const std::string& subject, int64_t number);
  state::StoredSchema with_imports(state::StoredSchema schema);
  void add_imports(const std::vector<state::Reference>& references, std::set<std::string>& seen,
                   contract::ImportList& imports);

  std::string url_;
  std::mutex mutex_;
  std::map<std::string, Fetched> versions_;
};

}  // namespace drumlin::app

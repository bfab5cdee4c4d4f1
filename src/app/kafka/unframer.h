// Kafka's messages to JSON texts, with the schemas that their frames name.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/feed/intake.h"
#include "app/registry/registry_client.h"
#include "contract/framing.h"

namespace drumlin::app {

/// For one thread at a time. It must outlive the hauls that it fills.
class Unframer {
 public:
  /// It uses the session only within add().
  Unframer(Session& session, const FeedSettings& settings);

  /// Adds the message to the haul's chunk or, if it gives no JSON, to its unreadable ones. A
  /// registry that fails is not the message's fault, so that throws, as does kafka.no-registry.
  void add(Haul& haul, const feed::KafkaMessage& arrived);

 private:
  struct Known {
    /// Null if there is none to be had, and then `problem` says why until `retry_at`.
    std::shared_ptr<const contract::Schema> schema;
    contract::Definition definition;
    std::map<std::vector<int>, feed::DeclaredPtr> declared;
    Diagnostic problem;
    std::chrono::steady_clock::time_point retry_at;
  };
  struct Unframed {
    std::string_view json;
    const feed::DeclaredPtr* schema = nullptr;
    std::optional<Diagnostic> problem;
  };

  Unframed unframe(Haul& haul, const feed::Payload& payload);
  Known& schema_of(const contract::SchemaId& id);
  contract::Definition registered(const contract::SchemaId& id);
  void require_registry(const Diagnostic& problem);

  Session& session_;
  const FeedSettings& settings_;
  bool names_registry_ = false;
  std::optional<RegistryClient> outside_;
  std::map<contract::SchemaId, Known> known_;
  size_t unknown_ = 0;
  /// Some message has been readable, in this run or an earlier one.
  bool proven_ = false;
  std::string decoded_;
};

/// A message's place, as dead letters have it: "topic/partition@offset".
std::string place_of(const feed::KafkaMessage& message);

/// The message whole, so that it can be replayed.
state::DeadLetter letter_of(const feed::KafkaMessage& message, std::string code,
                            std::string reason);

/// And back again. The message points into both arguments.
feed::Partition partition_of(const state::DeadLetter& letter);
feed::KafkaMessage message_of(const state::DeadLetter& letter, const feed::Partition& partition);

}  // namespace drumlin::app

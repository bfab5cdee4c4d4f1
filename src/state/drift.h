// What the state keeps of feeds' drift. docs/drift.md gives the format.
#pragma once

#include <optional>
#include <string>

#include "state/store.h"

namespace drumlin::state {

/// The record that made a feed ask for a plan.
struct Trigger {
  /// Its file and line, or its topic and offset.
  std::string source;
  /// As the registry's samples are: masked, whole or empty.
  std::string sample;
};

class DriftState {
 public:
  explicit DriftState(Store& store);

  /// Tables go by their name keys.
  std::optional<std::string> habits(const TableName& table);
  void set_habits(const TableName& table, const std::string& document);

  std::optional<Trigger> trigger(const std::string& plan_id);
  /// A plan keeps its first.
  void add_trigger(const std::string& plan_id, const TableName& table, const Trigger& trigger);

 private:
  Store& store_;
};

}  // namespace drumlin::state

// Which schemas are sandboxes, and how each clone looked when it was made.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

class Sandboxes {
 public:
  explicit Sandboxes(Store& store);

  /// A table that was cloned, or was yet to be made, with its columns as "name type".
  using Baselines = std::map<TableName, std::vector<std::string>>;

  void add(const std::string& sandbox, const TableName& table,
           const std::vector<std::string>& columns);
  std::vector<std::string> names();
  /// Empty if there is no such sandbox.
  Baselines find(const std::string& sandbox);
  void remove(const std::string& sandbox);

 private:
  Store& store_;
};

}  // namespace drumlin::state

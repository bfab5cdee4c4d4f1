// The keys that were erased from a table, as digests, and the key by which a feed writes it.
// docs/erase.md gives the format.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

struct ErasedKey {
  std::vector<std::string> fields;
  std::string digest;
};

class Erasures {
 public:
  Erasures(Store& store, const TableName& table);

  /// Empty if no feed has written it by a key.
  std::vector<std::string> key_fields();
  void set_key_fields(const std::vector<std::string>& fields);

  /// Grows with each change of all(), and costs less to ask for.
  int64_t revision();
  std::vector<ErasedKey> all();
  void add(const ErasedKey& key);
  /// False if it was not there.
  bool remove(const ErasedKey& key);

 private:
  /// $1 is the environment, and $2 the table.
  std::vector<Values> run(std::string_view sql, Values parameters = {});
  void revise();

  Store& store_;
  std::string table_;
};

/// The patterns, such as raw.{stream}, under which dead letters of no known table are kept.
std::vector<std::string> letter_patterns(Store& store);

/// Shows each sample that the registry or a plan keeps of the table's records, and blanks those for
/// which that gives true.
void sift_samples(Store& store, const TableName& table,
                  const std::function<bool(const std::string&)>& goes);

}  // namespace drumlin::state

// Recognising the records of keys that were erased, by digests of those keys alone.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "feed/records.h"
#include "feed/target.h"

namespace drumlin::feed {

/// The same for 42, 42.0 and "42", and for the spellings of one UUID or one point in time.
std::string key_text(Value value);

/// Of a key's texts. docs/erase.md specifies it.
std::string key_digest(std::string_view salt, std::span<const std::string> texts);

class ErasedKeys {
 public:
  explicit ErasedKeys(std::string salt = {}) : salt_(std::move(salt)) {}

  void add(const std::vector<std::string>& fields, std::string digest);
  bool empty() const { return digests_.empty(); }

  /// Takes their records out of `part`, which are some of `records`, and returns how many.
  int64_t remove_from(std::vector<Record>& part, const Records& records,
                      const Target& target) const;

  /// For JSON that may be broken or in an envelope: whether the record's own members that are
  /// named like a key's fields all spell an erased key.
  bool is_subject_of(std::string_view text) const;

 private:
  std::string salt_;
  /// By the key's fields.
  std::map<std::vector<std::string>, std::unordered_set<std::string>> digests_;
};

}  // namespace drumlin::feed

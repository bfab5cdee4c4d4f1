// How much two fields' names and values suggest that they are one field.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "schema/type.h"

namespace drumlin::feed {

struct Likeness {
  /// 0 for none, 1 for some, 2 for much.
  int points = 0;
  /// For a reviewer. It holds no value.
  std::string words;
};

Likeness of_names(std::string_view a, std::string_view b);

/// Some distinct values of a field, spelled alike whether a record or a warehouse gave them.
class ValueSample {
 public:
  void add(std::string_view text, const Type& type);
  bool empty() const { return values_.empty(); }

  /// Of a later field's values to these.
  Likeness likeness_of(const ValueSample& later) const;
  /// Whether most of a later field's values are written as some of these are. That is weak
  /// evidence: any two fields of plain words or small numbers are.
  bool shares_forms_with(const ValueSample& later) const;

 private:
  std::set<std::string> values_;
  std::set<std::string> forms_;
  bool boolean_ = false;
  bool numeric_ = false;
};

}  // namespace drumlin::feed

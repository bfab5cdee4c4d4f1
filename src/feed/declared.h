// What a source says of its records, as opposed to what their values show.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "contract/fields.h"
#include "contract/schema.h"

namespace drumlin::feed {

/// It never changes once made, so threads may share it, and its address tells one from another.
struct Declared {
  /// The source's name for these records: a captured table, a Singer stream, a CRM object. Empty if
  /// it gives none.
  std::string stream;
  /// Empty if only the stream or the key is known.
  contract::DeclaredFields fields;
  /// The fields that identify a record, if the source says.
  std::vector<std::string> key;
  /// The schema that the fields come from, if they come from one.
  std::optional<contract::Definition> definition;
};

using DeclaredPtr = std::shared_ptr<const Declared>;

}  // namespace drumlin::feed

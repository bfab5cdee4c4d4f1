// What a feed's own settings do to its records before they are routed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "feed/exclusion.h"
#include "feed/records.h"
#include "schema/feed_settings.h"

namespace drumlin::feed {

/// Threads may share it. A feed that declares nothing pays nothing.
class Shaping {
 public:
  explicit Shaping(const FeedSettings& settings);

  /// Removes excluded fields, adds promoted paths, and brings values to their declared types.
  void apply(Records& records) const;

  /// If so, no text of a record may be kept without redact(), and no binary message at all.
  bool excludes() const { return !exclusion_.empty(); }
  std::string redact(std::string_view text) const { return exclusion_.redact(text); }

  /// The fields that a source declares, as apply() leaves them.
  contract::DeclaredFields fields_of(const Declared& declared) const;

 private:
  struct Promotion {
    std::string name;
    std::vector<std::string> steps;
  };

  void exclude(Records& records) const;
  void promote(Records& records) const;
  void coerce(Records& records) const;

  FeedShape shape_;
  Exclusion exclusion_;
  std::vector<Promotion> promotions_;
};

}  // namespace drumlin::feed

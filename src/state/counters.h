// Running totals that outlive every process. docs/monitoring.md gives the format.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

/// A counter's name, and the values of its labels. One that it does not use is empty.
struct Series {
  std::string name;
  std::string first;
  std::string second;

  auto operator<=>(const Series&) const = default;
};

/// Cut short, and as text that both databases and Prometheus take.
std::string as_label(std::string_view text);

struct Count {
  Series series;
  double amount = 0;
  /// Only in Counters::recent: when it last grew.
  Instant latest;
};

/// How far back Counters::recent reaches.
constexpr std::chrono::hours recent_span{24};

/// Additions, gathered so that many cost one statement.
class Tally {
 public:
  /// To the total, and to the recent past.
  void add(const Series& series, Instant at, double amount = 1);
  /// To the recent past alone, so its labels may take any number of values.
  void note(const Series& series, Instant at, double amount = 1);

 private:
  friend class Counters;

  std::map<Series, double> totals_;
  std::map<std::pair<Series, std::string>, Count> by_minute_;
};

class Counters {
 public:
  explicit Counters(Store& store);

  /// Once a name has 1,000 series, new ones share the label value "(other)".
  void add(const Tally& tally);

  /// By name and labels.
  std::vector<Count> totals();
  /// The same for what was added since then, to the minute.
  std::vector<Count> recent(Instant since);

  /// The time from detection to deployment of the ledger's entry. The latest 1,000 are kept.
  void add_deploy_times(const std::map<int64_t, double>& seconds_by_entry);
  std::optional<double> median_deploy_time();

  /// A named value, such as how far the ledger has been counted.
  std::optional<std::string> mark(const std::string& name);
  void set_mark(const std::string& name, const std::string& value);

 private:
  void add_total(Series series, double amount);

  Store& store_;
};

}  // namespace drumlin::state

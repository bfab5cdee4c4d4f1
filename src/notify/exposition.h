// Metrics in Prometheus's text format, version 0.0.4.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace drumlin::notify {

/// Names and values. A value may be any text; an empty one is left out.
using Labels = std::vector<std::pair<std::string_view, std::string>>;

class Exposition {
 public:
  /// Every sample has the `common` labels.
  explicit Exposition(Labels common) : common_(std::move(common)) {}

  /// Starts a metric. `type` is counter, gauge or histogram.
  void family(std::string_view name, std::string_view type, std::string_view help);
  /// Of the last family. A histogram's have a `suffix`, such as "_bucket".
  void sample(const Labels& labels, double value, std::string_view suffix = {});

  std::string take() { return std::move(text_); }

 private:
  Labels common_;
  std::string name_;
  std::string text_;
};

}  // namespace drumlin::notify

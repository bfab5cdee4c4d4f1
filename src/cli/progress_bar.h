// One line of standard error that shows how far a load has come, where a person is watching.
#pragma once

#include <chrono>

#include "app/feed/ingest.h"

namespace drumlin::cli {

/// It does nothing unless standard error is a terminal, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(const app::IngestProgress& progress);
  /// Call it before printing anything else.
  void clear();

 private:
  bool watched_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace drumlin::cli

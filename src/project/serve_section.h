// [serve] of drumlin.toml.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "project/section.h"

namespace drumlin::project {

struct ServeSettings {
  std::string listen = "127.0.0.1:8642";
  /// Where clients reach the service, if that is through a proxy: a scheme and a host, which may be
  /// ${VARIABLES}.
  std::string url;
  /// More names by which clients may call it.
  std::vector<std::string> hosts;
  /// PEM files. Both are set, or neither.
  std::string tls_cert;
  std::string tls_key;
  int64_t max_body_bytes = int64_t{32} << 20;
  /// The longest that a client may take to send a request, or to take its answer.
  std::chrono::milliseconds request_time = std::chrono::seconds(30);
  /// How long work may go on after SIGTERM before it is cancelled.
  std::chrono::milliseconds drain_time = std::chrono::seconds(25);
  /// Zero: no watcher.
  std::chrono::milliseconds watch_every = std::chrono::minutes(1);
  /// The watcher puts the plans that wait in a pull request.
  bool propose = false;
};

void read_serve(Section& section, ServeSettings& settings);

}  // namespace drumlin::project

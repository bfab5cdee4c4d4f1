// HTTP on a socket. Nothing else sees the library that speaks it.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/diagnostic.h"

namespace drumlin::server {

struct Incoming {
  std::string method;
  /// The path and query, as they were sent.
  std::string target;
  std::map<std::string, std::string> query;
  /// By name in lower case. Repeated ones are joined with commas.
  std::map<std::string, std::string> headers;
  std::string peer;
  /// Call it at most once. The bytes are as they were sent, whatever their Content-Encoding. Throws
  /// request.too-large past `limit`, or request.incomplete.
  std::function<std::string(size_t limit)> read_body;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
};

Error body_too_large(size_t limit);

class Listener {
 public:
  struct Options {
    std::string host;
    /// 0: any that is free.
    int port = 0;
    /// PEM files, for TLS.
    std::string certificate;
    std::string key;
    size_t max_body_bytes = 0;
    /// For a client to send one request, and again to take its answer.
    std::chrono::milliseconds request_time{};
  };

  /// Called on many threads. It must not throw.
  using Handler = std::function<Response(const Incoming&)>;

  /// Takes the port. Throws serve.cannot-listen or serve.bad-certificate.
  explicit Listener(const Options& options);
  /// Stops, and waits for the requests under way.
  ~Listener();

  int port() const;
  void start(const Handler& handler);
  /// Takes no more connections.
  void stop();
  /// Whether it has stopped, and every request has been answered.
  bool finished() const;

 private:
  class Connections;

  std::unique_ptr<Connections> connections_;
  bool stopped_ = false;
};

}  // namespace drumlin::server

// `drumlin serve`, from taking the port to the end of the drain.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/request.h"

namespace drumlin::server {

/// Each stands in for its key of [serve].
struct ServeOptions {
  std::optional<std::string> listen;
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
};

struct Started {
  std::string url;
  /// Made now, because there was none.
  std::optional<app::NewToken> first_token;
};

/// How things are put for people, which is the command line's affair.
struct Console {
  app::Log log;
  /// Called once requests are answered.
  std::function<void(const Started&)> announce;
  ToText to_text;
};

/// Returns once SIGTERM or SIGINT has drained the service: whether all the work ended by itself.
/// Throws serve.* or usage.* if it cannot start.
bool serve(app::Session& session, const ServeOptions& options, const Console& console);

}  // namespace drumlin::server

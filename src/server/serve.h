// `drumlin serve`, from taking the port to the end of the drain.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/service/access.h"
#include "app/service/log.h"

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

/// Calls `announce` once requests are answered, and returns once SIGTERM or SIGINT has drained the
/// service: whether all the work ended by itself. Throws serve.* or usage.* if it cannot start.
bool serve(app::Session& session, const ServeOptions& options, const app::Log& log,
           const std::function<void(const Started&)>& announce);

}  // namespace drumlin::server

// What a route's handler is given.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "app/service/access.h"
#include "app/service/session_pool.h"
#include "app/service/supervisor.h"
#include "server/http.h"

namespace drumlin::app {
class Inbox;
}

namespace drumlin::server {

/// How clients reach the service.
struct Site {
  bool tls = false;
  /// The `url` of [serve], with no slash at its end. May be empty.
  std::string url;
  /// The names that it answers to, besides localhost and addresses. None: any.
  std::optional<std::vector<std::string>> hosts;
};

struct Shown;
using ToText = std::function<std::string(const Shown&)>;

/// What all requests share. Every part is safe on any thread.
struct Service {
  const project::Config& config;
  Site site;
  app::Log log;
  ToText to_text;
  app::Credentials& credentials;
  app::SessionPool& sessions;
  app::Supervisor& supervisor;
  /// One for each feed over HTTP.
  std::map<std::string, std::shared_ptr<app::Inbox>> inboxes;
};

/// Throws request.bad-input for what a client got wrong.
class Request {
 public:
  Request(const Incoming& incoming, Service& service) : incoming_(incoming), service_(service) {}

  const Incoming& incoming() const { return incoming_; }
  Service& service() const { return service_; }

  /// Borrowed until the request ends. It acts under the caller's name.
  app::Session& session();
  /// Keeps that session's connections from being used again.
  void discard_session();

  /// The segment that the route's path names in braces, decoded.
  const std::string& parameter(const std::string& name) const { return parameters.at(name); }
  std::optional<std::string> query(const std::string& name) const;
  /// A whole number from 0 to `most`.
  int64_t number(const std::string& name, int64_t otherwise, int64_t most = INT64_MAX) const;
  /// "true" or "false"; false if it is absent.
  bool flag(const std::string& name) const;
  /// `name` is in lower case. Empty if it is absent.
  const std::string& header(const std::string& name) const;

  /// As it was sent. It is read on first use, up to the limit of [serve] or `most` if that is less.
  const std::string& body(size_t most = SIZE_MAX);
  /// The same without a copy. Nothing can read the body afterwards.
  std::string take_body();
  /// The body as a JSON object, which is empty if there is no body.
  nlohmann::ordered_json json();

  /// These are set before the handler is called.
  std::map<std::string, std::string> parameters;
  app::Caller caller;

 private:
  const Incoming& incoming_;
  Service& service_;
  std::optional<std::string> body_;
  std::optional<app::SessionPool::Loan> loan_;
};

Error bad_input(std::string problem);

/// `text` as a whole number from 0 to `most`, if it is one.
std::optional<int64_t> whole_number(std::string_view text, int64_t most = INT64_MAX);

/// Members of a JSON body, which may be absent or null.
std::string text_member(const nlohmann::ordered_json& object, const std::string& name);
bool flag_member(const nlohmann::ordered_json& object, const std::string& name);

}  // namespace drumlin::server

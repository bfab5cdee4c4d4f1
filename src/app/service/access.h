// Who may use the service: making and revoking tokens, and telling whose a secret is.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "app/session.h"
#include "state/tokens.h"

namespace drumlin::app {

struct Caller {
  std::string name;
  state::Role role = state::Role::viewer;
};

struct NewToken {
  state::Token token;
  /// Only its hash is kept, so it cannot be shown again.
  std::string secret;
};

struct TokenList {
  std::vector<state::Token> tokens;
};

/// Throws usage.bad-arguments for a name or role that is none, or token.name-taken.
NewToken create_token(Session& session, const std::string& name, const std::string& role);
TokenList list_tokens(Session& session);
/// Its logins end with it. Throws token.unknown.
TokenList revoke_token(Session& session, const std::string& name);

/// DRUMLIN_TOKEN without the space around it. Empty if it is not set.
std::string token_of_environment();

/// Checks secrets against DRUMLIN_TOKEN, which is the admin "admin", and against the state as it
/// is now. Safe on any thread. It has its own connection, so a busy service still refuses quickly.
class Credentials {
 public:
  static constexpr std::chrono::hours login_time{12};

  /// Throws serve.bad-token if DRUMLIN_TOKEN could not be sent in a header.
  explicit Credentials(const Session& origin);

  /// Makes an admin's token, unless DRUMLIN_TOKEN is set or the state has ever held a token.
  std::optional<NewToken> make_first_token();

  std::optional<Caller> of_token(const std::string& secret);
  std::optional<Caller> of_login(const std::string& cookie);
  /// The value for a cookie, if the secret is a token's.
  std::optional<std::string> log_in(const std::string& secret);
  void log_out(const std::string& cookie);

 private:
  template <class Work>
  auto with_state(const Work& work);
  std::optional<state::Token> token_with(const std::string& secret);

  const Session& origin_;
  std::optional<state::Token> of_environment_;
  std::mutex mutex_;
  std::unique_ptr<Session> session_;
  std::optional<state::TokenState> state_;
};

}  // namespace drumlin::app

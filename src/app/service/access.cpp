#include "app/service/access.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "driver/crypto.h"
#include "driver/url.h"

namespace drumlin::app {
namespace {

constexpr size_t max_name_bytes = 200;

bool is_name(const std::string& name) {
  return !name.empty() && name.size() <= max_name_bytes && printable(trim(name)) == name;
}

Caller caller_of(const state::Token& token) { return {token.name, token.role}; }

std::string proof_of(const std::string& cookie, const state::Token& token) {
  return driver::hmac_sha256(cookie, {token.hash});
}

}  // namespace

NewToken create_token(Session& session, const std::string& name, const std::string& role) {
  if (!is_name(name)) {
    throw Error("usage.bad-arguments",
                "a token's name is 1 to 200 bytes, with no control characters or outer spaces");
  }
  const std::optional<state::Role> known = state::role_named(lower(role));
  if (!known) {
    throw Error("usage.bad-arguments", fmt::format("'{}' is not a role", role),
                fmt::format("the roles are {}", fmt::join(state::role_names(), ", ")));
  }
  // The secret is random, so a fast hash protects it as well as a slow one would.
  NewToken made{.secret = "drumlin_" + driver::random_secret()};
  made.token = {name, *known, driver::sha256(made.secret), session.actor(), session.store().now()};
  state::TokenState tokens(session.store());
  session.store().connection().transact([&] {
    if (tokens.named(name)) {
      throw Error("token.name-taken", fmt::format("there is a token named {} already", name),
                  "revoke it first, or choose another name");
    }
    tokens.add(made.token);
  });
  return made;
}

TokenList list_tokens(Session& session) { return {state::TokenState(session.store()).all()}; }

TokenList revoke_token(Session& session, const std::string& name) {
  state::TokenState tokens(session.store());
  std::optional<state::Token> token = is_name(name) ? tokens.named(name) : std::nullopt;
  if (!token) {
    // The name is not repeated: it may be the secret, given by mistake.
    throw Error("token.unknown", "no token that is in use has that name",
                "`drumlin token list` gives the names");
  }
  token->revoked_at = session.store().now();
  tokens.revoke(*token);
  return {{std::move(*token)}};
}

std::string token_of_environment() {
  const char* value = std::getenv("DRUMLIN_TOKEN");
  return std::string(trim(value != nullptr ? value : ""));
}

Credentials::Credentials(const Session& origin) : origin_(origin) {
  const std::string secret = token_of_environment();
  if (secret.empty()) return;
  // The HTTP library undoes percent-encoding in headers.
  if (printable(driver::percent_decode(secret)) != secret) {
    throw Error("serve.bad-token", "DRUMLIN_TOKEN holds a control character, or % and two digits",
                "use letters and digits, as `openssl rand -hex 32` gives");
  }
  of_environment_ = {"admin", state::Role::admin, driver::sha256(secret)};
}

// A kept connection may have been cut since its last use, so a failure on one is tried again.
template <class Work>
auto Credentials::with_state(const Work& work) {
  const std::scoped_lock lock(mutex_);
  try {
    if (state_) return work(*state_);
  } catch (const Error&) {
    state_.reset();
  }
  session_ = origin_.another();
  return work(state_.emplace(session_->store()));
}

std::optional<NewToken> Credentials::make_first_token() {
  return with_state([&](state::TokenState& tokens) {
    std::optional<NewToken> made;
    session_->store().connection().transact([&] {
      if (!of_environment_ && tokens.all().empty())
        made = create_token(*session_, "admin", "admin");
    });
    return made;
  });
}

std::optional<state::Token> Credentials::token_with(const std::string& secret) {
  const std::string hash = driver::sha256(secret);
  if (of_environment_ && driver::same_secret(hash, of_environment_->hash)) return of_environment_;
  return with_state([&](state::TokenState& tokens) { return tokens.with_hash(hash); });
}

std::optional<Caller> Credentials::of_token(const std::string& secret) {
  return token_with(secret).transform(caller_of);
}

std::optional<Caller> Credentials::of_login(const std::string& cookie) {
  return with_state([&](state::TokenState& tokens) -> std::optional<Caller> {
    const std::optional<state::Login> login = tokens.login(driver::sha256(cookie));
    if (!login) return std::nullopt;
    for (const auto& token : {of_environment_, tokens.named(login->token_name)}) {
      if (token && driver::same_secret(login->proof, proof_of(cookie, *token))) {
        return caller_of(*token);
      }
    }
    return std::nullopt;
  });
}

std::optional<std::string> Credentials::log_in(const std::string& secret) {
  return token_with(secret).transform([&](const state::Token& token) {
    return with_state([&](state::TokenState& tokens) {
      std::string cookie = driver::random_secret();
      tokens.add_login({driver::sha256(cookie), token.name, proof_of(cookie, token),
                        session_->store().now() + login_time});
      return cookie;
    });
  });
}

void Credentials::log_out(const std::string& cookie) {
  with_state([&](state::TokenState& tokens) { tokens.remove_login(driver::sha256(cookie)); });
}

}  // namespace drumlin::app

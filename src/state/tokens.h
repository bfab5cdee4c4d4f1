// The service's tokens and browser logins, as hashes. docs/serve.md gives the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

/// Each may do all that those before it may.
enum class Role { viewer, producer, approver, admin };

std::vector<std::string> role_names();
std::string to_string(Role role);
std::optional<Role> role_named(std::string_view name);

struct Token {
  std::string name;
  Role role = Role::viewer;
  std::string hash;
  std::string created_by;
  Instant created_at;
  std::optional<Instant> revoked_at;
};

struct Login {
  /// Of the cookie's value.
  std::string hash;
  std::string token_name;
  /// Ties it to the token's secret, so that it ends when that does.
  std::string proof;
  Instant expires_at;
};

class TokenState {
 public:
  explicit TokenState(Store& store);

  void add(const Token& token);
  /// Revoked ones too, oldest first.
  std::vector<Token> all();
  /// These two find no revoked token.
  std::optional<Token> with_hash(const std::string& hash);
  std::optional<Token> named(const std::string& name);
  void revoke(const Token& token);

  /// Also forgets those that have expired.
  void add_login(const Login& login);
  /// None if it has expired.
  std::optional<Login> login(const std::string& hash);
  void remove_login(const std::string& hash);

 private:
  std::vector<Token> select(std::string_view condition, Values parameters);
  std::optional<Token> live(std::string_view condition, const std::string& value);

  Store& store_;
};

}  // namespace drumlin::state

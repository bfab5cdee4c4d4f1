#include "state/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "state/environment.h"

namespace drumlin::state {
namespace {

// Only ever append to this list.
constexpr auto token_upgrades = std::to_array<std::string_view>({
    R"(CREATE TABLE drumlin_tokens (
      environment TEXT NOT NULL, hash TEXT NOT NULL, name TEXT NOT NULL, role TEXT NOT NULL,
      created_by TEXT NOT NULL, created_at TEXT NOT NULL, revoked_at TEXT,
      PRIMARY KEY (environment, hash)))",
    R"(CREATE TABLE drumlin_logins (
      environment TEXT NOT NULL, hash TEXT NOT NULL, token_name TEXT NOT NULL,
      proof TEXT NOT NULL, expires_at TEXT NOT NULL, PRIMARY KEY (environment, hash)))",
});

constexpr auto roles = std::to_array<std::string_view>({"viewer", "producer", "approver", "admin"});

}  // namespace

std::vector<std::string> role_names() { return {roles.begin(), roles.end()}; }

std::string to_string(Role role) { return std::string(roles.at(static_cast<size_t>(role))); }

std::optional<Role> role_named(std::string_view name) {
  const auto* found = std::ranges::find(roles, name);
  if (found == roles.end()) return std::nullopt;
  return static_cast<Role>(found - roles.begin());
}

TokenState::TokenState(Store& store) : store_(store) { store.upgrade("tokens", token_upgrades); }

void TokenState::add(const Token& token) {
  run_in(store_, "INSERT INTO drumlin_tokens VALUES ($1, $2, $3, $4, $5, $6, NULL)",
         {token.hash, token.name, to_string(token.role), token.created_by,
          format_instant(token.created_at)});
}

std::vector<Token> TokenState::select(std::string_view condition, Values parameters) {
  std::vector<Token> tokens;
  for (const Values& row :
       run_in(store_,
              fmt::format("SELECT name, role, hash, created_by, created_at, revoked_at "
                          "FROM drumlin_tokens WHERE environment = $1 {}",
                          condition),
              std::move(parameters))) {
    tokens.push_back({.name = *row[0],
                      .role = role_named(*row[1]).value_or(Role::viewer),
                      .hash = *row[2],
                      .created_by = *row[3],
                      .created_at = parse_instant(*row[4]).value_or(Instant{}),
                      .revoked_at = row[5].and_then(parse_instant)});
  }
  return tokens;
}

std::vector<Token> TokenState::all() { return select("ORDER BY created_at, name", {}); }

std::optional<Token> TokenState::live(std::string_view condition, const std::string& value) {
  std::vector<Token> found =
      select(fmt::format("AND revoked_at IS NULL AND {}", condition), {value});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::optional<Token> TokenState::with_hash(const std::string& hash) {
  return live("hash = $2", hash);
}

std::optional<Token> TokenState::named(const std::string& name) {
  return live("lower(name) = lower($2)", name);
}

void TokenState::revoke(const Token& token) {
  run_in(store_, "UPDATE drumlin_tokens SET revoked_at = $3 WHERE environment = $1 AND hash = $2",
         {token.hash, token.revoked_at.transform(format_instant)});
}

void TokenState::add_login(const Login& login) {
  store_.connection().transact([&] {
    run_in(store_, "DELETE FROM drumlin_logins WHERE environment = $1 AND expires_at <= $2",
           {format_instant(store_.now())});
    run_in(store_, "INSERT INTO drumlin_logins VALUES ($1, $2, $3, $4, $5)",
           {login.hash, login.token_name, login.proof, format_instant(login.expires_at)});
  });
}

std::optional<Login> TokenState::login(const std::string& hash) {
  const auto rows = run_in(store_,
                           "SELECT token_name, proof, expires_at FROM drumlin_logins "
                           "WHERE environment = $1 AND hash = $2 AND expires_at > $3",
                           {hash, format_instant(store_.now())});
  if (rows.empty()) return std::nullopt;
  const Values& row = rows.front();
  return Login{hash, *row[0], *row[1], parse_instant(*row[2]).value_or(Instant{})};
}

void TokenState::remove_login(const std::string& hash) {
  run_in(store_, "DELETE FROM drumlin_logins WHERE environment = $1 AND hash = $2", {hash});
}

}  // namespace drumlin::state

// What a request must pass before its handler is called.
#pragma once

#include <string>

#include "server/route.h"

namespace drumlin::server {

/// Throws access.unknown-host for a name that is not the service's. A page that points its own name
/// at this machine can send no other.
void require_known_host(const Request& request);

/// Sets the request's caller. Throws access.cross-site, access.no-token, access.bad-token or
/// access.weak-role.
void admit(Request& request, const Route& route);

/// The scheme and host by which the client called.
std::string own_origin(const Request& request);

Error bad_token();

/// The login cookie's value, or nothing.
std::string login_of(const Request& request);
/// A Set-Cookie value. With no `login`, it removes the cookie.
std::string login_cookie(const Request& request, const std::string& login);

}  // namespace drumlin::server

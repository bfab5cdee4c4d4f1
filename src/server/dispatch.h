// From a request to its route, past the guard, and back with an answer.
#pragma once

#include "server/request.h"

namespace drumlin::server {

/// Every failure becomes an answer. Safe on any thread.
Response dispatch(const Incoming& incoming, Service& service);

}  // namespace drumlin::server

// HubSpot's webhooks, which carry a signature where others carry a token.
#pragma once

#include <optional>
#include <string>

#include "server/request.h"

namespace drumlin::server {

/// With its variables filled in. Throws config.* if there is none.
std::string hubspot_secret(const FeedSettings& feed);

/// A producer, if the request to the feed in its path has a right version 3 signature. None if it
/// has no signature or the feed has no secret. Throws access.bad-signature.
std::optional<app::Caller> hubspot_signer(Request& request);

}  // namespace drumlin::server

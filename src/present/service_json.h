// The service's tokens, jobs and log as JSON.
#pragma once

#include <string>
#include <vector>

#include "app/service/access.h"
#include "app/service/supervisor.h"

namespace drumlin::present {

std::string to_json(const app::NewToken& made);
std::string to_json(const app::TokenList& tokens);
std::string to_json(const std::vector<app::JobStatus>& jobs);

/// One line each, without its line break.
std::string log_json(const app::LogLine& line, Instant at);
std::string log_text(const app::LogLine& line, Instant at);

}  // namespace drumlin::present

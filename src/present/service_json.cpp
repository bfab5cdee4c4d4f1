#include "present/service_json.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "present/json_parts.h"

namespace drumlin::present {
namespace {

Json token_json(const state::Token& token) {
  return {{"name", token.name},
          {"role", to_string(token.role)},
          {"created_by", token.created_by},
          {"created_at", format_instant(token.created_at)},
          {"revoked_at", or_null(token.revoked_at.transform(format_instant).value_or(""))}};
}

const char* level_of(const app::LogLine& line) {
  return std::array{"info", "warning", "error"}.at(static_cast<size_t>(line.level));
}

}  // namespace

std::string to_json(const app::NewToken& made) {
  Json json = token_json(made.token);
  json["token"] = made.secret;
  return document(json);
}

std::string to_json(const app::TokenList& tokens) {
  return document({{"tokens", list(tokens.tokens, token_json)}});
}

std::string to_json(const std::vector<app::JobStatus>& jobs) {
  const auto job_json = [](const app::JobStatus& job) -> Json {
    return {{"name", job.name},
            {"state", job.state},
            {"failures", job.failures},
            {"problem", job.problem ? diagnostic_json(*job.problem) : Json()}};
  };
  return document({{"jobs", list(jobs, job_json)}});
}

std::string log_json(const app::LogLine& line, Instant at) {
  Json json{{"time", format_instant(at)}, {"level", level_of(line)}, {"message", line.message}};
  for (const auto& [name, value] : line.fields) {
    json[name] = std::visit([](const auto& it) { return Json(it); }, value);
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string log_text(const app::LogLine& line, Instant at) {
  std::string text = fmt::format("{} {} {}", format_instant(at), level_of(line), line.message);
  for (const auto& [name, value] : line.fields) {
    const std::string word = std::visit([](const auto& it) { return fmt::to_string(it); }, value);
    const bool plain = !word.empty() && word.find_first_of(" \"=") == std::string::npos;
    text += plain ? fmt::format(" {}={}", name, word) : fmt::format(" {}={:?}", name, word);
  }
  return printable(text);
}

}  // namespace drumlin::present

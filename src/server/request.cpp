#include "server/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "present/json_parts.h"

namespace drumlin::server {
namespace {

using present::Json;

constexpr size_t max_json_bytes = size_t{8} << 20;
constexpr size_t max_open_json_bytes = 16'384;
constexpr int max_json_depth = 32;
constexpr int max_json_keys = 10'000;

}  // namespace

Error bad_input(std::string problem) {
  return {"request.bad-input", std::move(problem), "/api/v1/openapi.json describes each route"};
}

std::optional<int64_t> whole_number(std::string_view text, int64_t most) {
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  const bool good = problem == std::errc() && end == text.end() && number >= 0 && number <= most;
  return good ? std::optional(number) : std::nullopt;
}

app::Session& Request::session() {
  body(max_json_bytes);  // First, so that a slow client keeps no session from the others.
  if (!loan_) loan_.emplace(service_.sessions, caller.name);
  return loan_->session();
}

void Request::discard_session() {
  if (loan_) loan_->discard();
  loan_.reset();
}

std::optional<std::string> Request::query(const std::string& name) const {
  const auto found = incoming_.query.find(name);
  if (found == incoming_.query.end()) return std::nullopt;
  if (printable(found->second) != found->second) {
    throw bad_input(fmt::format("{} holds a control character, or is not UTF-8", name));
  }
  return found->second;
}

int64_t Request::number(const std::string& name, int64_t otherwise, int64_t most) const {
  const std::optional<std::string> text = query(name);
  if (!text) return otherwise;
  if (const auto number = whole_number(*text, most)) return *number;
  throw bad_input(fmt::format("{} must be a whole number from 0 to {}", name, most));
}

bool Request::flag(const std::string& name) const {
  const std::string word = lower(query(name).value_or("false"));
  if (word != "true" && word != "false") {
    throw bad_input(fmt::format("{} must be true or false", name));
  }
  return word == "true";
}

const std::string& Request::header(const std::string& name) const {
  static const std::string none;
  const auto found = incoming_.headers.find(name);
  return found == incoming_.headers.end() ? none : found->second;
}

const std::string& Request::body(size_t most) {
  const auto limit = static_cast<size_t>(service_.config.serve.max_body_bytes);
  if (!body_) body_ = incoming_.read_body(std::min(most, limit));
  return *body_;
}

std::string Request::take_body() {
  body();
  return std::move(*body_);
}

Json Request::json() {
  const std::string& text = body(caller.name.empty() ? max_open_json_bytes : max_json_bytes);
  if (trim(text).empty()) return Json::object();
  int keys = 0;
  const auto within_limits = [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > max_json_depth || ++keys > max_json_keys) {
      throw bad_input("the body is nested too deeply, or has too many parts");
    }
    return true;
  };
  Json object = Json::parse(text, within_limits, false);
  if (!object.is_object()) throw bad_input("the body is not a JSON object");
  return object;
}

std::string text_member(const Json& object, const std::string& name) {
  const auto found = object.find(name);
  if (found == object.end() || found->is_null()) return {};
  if (!found->is_string()) throw bad_input(fmt::format("\"{}\" must be a string", name));
  return *found;
}

bool flag_member(const Json& object, const std::string& name) {
  const auto found = object.find(name);
  if (found == object.end() || found->is_null()) return false;
  if (!found->is_boolean()) throw bad_input(fmt::format("\"{}\" must be true or false", name));
  return *found;
}

}  // namespace drumlin::server

#include "server/withhold.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace drumlin::server {
namespace {

constexpr std::string_view withheld = "only an approver is told why, since that may quote a record";

// The codes, or their starts, whose words are made with no record in hand.
constexpr auto harmless = std::to_array<std::string_view>(
    {"config.", "contract.", "feed.paused", "kafka.", "plan.", "serve.", "state."});

}  // namespace

bool may_read_records(const Request& request) {
  return request.caller.role >= state::Role::approver;
}

void withhold(const Request& request, Diagnostic& problem) {
  const auto fits = [&](std::string_view start) { return problem.code.starts_with(start); };
  if (may_read_records(request) || std::ranges::any_of(harmless, fits)) return;
  problem.message = withheld;
  problem.evidence.clear();
}

void withhold(const Request& request, state::StoredPlan& stored) {
  withhold(request, stored.problem);
}

void withhold(const Request& request, state::Entry& entry) {
  if (may_read_records(request)) return;
  if (!entry.code.empty() || entry.event == "failed") entry.why = withheld;
  for (state::CheckResult& check : entry.checks) {
    if (!check.passed) check.detail = withheld;
  }
}

}  // namespace drumlin::server

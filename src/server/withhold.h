// What a caller below approver is not told. A warehouse's words about a failure may quote the value
// that it met, and such a caller may read no record. Codes and the names of checks stay.
#pragma once

#include <optional>
#include <vector>

#include "server/request.h"

namespace drumlin::server {

bool may_read_records(const Request& request);

void withhold(const Request& request, Diagnostic& problem);
void withhold(const Request& request, state::StoredPlan& stored);
void withhold(const Request& request, state::Entry& entry);

template <class Part>
void withhold(const Request& request, std::optional<Part>& part) {
  if (part) withhold(request, *part);
}

template <class Part>
void withhold(const Request& request, std::vector<Part>& parts) {
  for (Part& part : parts) withhold(request, part);
}

}  // namespace drumlin::server

// Noticing DDL that did not go through Drumlin.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "app/session.h"

namespace drumlin::app {

/// The ledger's word for it.
constexpr std::string_view manual_event = "manual_ddl";

/// Compares `tables`, and those that Drumlin has changed or watched, with their columns as they
/// were last seen. What the ledger does not account for is added to it, and returned as warnings.
std::vector<Diagnostic> notice_manual_ddl(Session& session, std::span<const TableName> tables);

}  // namespace drumlin::app

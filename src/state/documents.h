// The JSON in which plans and ledger entries are stored. Later releases must read it, so a member
// may be added, with a default for documents that lack it, but never renamed or given another
// default.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "state/store.h"

namespace drumlin::state {

/// For plan::Plan, plan::Request, Entry, Diagnostic, TableName and a list of strings.
template <class Value>
std::string encode(const Value& value);

/// Throws state.damaged.
template <class Value>
Value decode(std::string_view text);

/// Each row is a ledger's document, number and time.
std::vector<Entry> entries_of(const std::vector<Values>& rows);

}  // namespace drumlin::state

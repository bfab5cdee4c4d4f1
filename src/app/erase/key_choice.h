// From what the user typed to the key of a table.
#pragma once

#include <span>
#include <string>

#include "app/erase/key_rows.h"
#include "app/session.h"
#include "sql/model/model.h"

namespace drumlin::app {

/// `model` is the one that fills the table, or null. Throws usage.bad-key, which repeats no value.
Key choose_key(Session& session, const Table& table, const sql::Model* model,
               std::span<const std::string> typed);

}  // namespace drumlin::app

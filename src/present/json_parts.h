// The pieces that JSON results share.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "app/monitor/figures.h"
#include "state/store.h"

namespace drumlin::sql {
struct Impact;
}

namespace drumlin::state {
struct SchemaVersion;
}

namespace drumlin::present {

using Json = nlohmann::ordered_json;

/// Indented by two spaces. Bytes that are not UTF-8 become U+FFFD.
std::string document(const Json& json);
/// The same for a part of a document, which is `depth` brackets in.
void append_document(std::string& text, const Json& json, size_t depth);

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value, class Convert = std::identity>
Json maybe(const std::optional<Value>& value, Convert convert = {}) {
  return value ? Json(convert(*value)) : Json();
}

template <class Items, class Convert>
Json list(const Items& items, Convert convert) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(convert(item));
  return json;
}

Json diagnostic_json(const Diagnostic& diagnostic);
Json change_json(const plan::Change& change);
Json check_json(const state::CheckResult& check);
Json figures_json(const app::Figures& figures);
Json origin_json(const Origin& origin);
Json plan_json(const plan::Plan& plan);
Json impact_json(const sql::Impact& impact);
Json version_json(const state::SchemaVersion& version);
Json entry_json(const state::Entry& entry);
Json stored_json(const state::StoredPlan& stored);

}  // namespace drumlin::present

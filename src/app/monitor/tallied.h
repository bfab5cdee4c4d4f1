// The names under which counts are stored, with their labels. They must never change.
#pragma once

#include <array>

namespace drumlin::app::tallied {

/// By feed and account.
constexpr auto diffs = "diffs";
constexpr auto fields_added = "fields_added";
/// By feed.
constexpr auto incompatible = "compatibility_failures";
constexpr auto decode_errors = "decode_errors";
constexpr auto type_errors = "type_errors";
constexpr auto decode_errors_after = "decode_errors_after_migration";
constexpr auto type_errors_after = "type_errors_after_migration";
/// By origin.
constexpr auto applied = "migrations_applied";
constexpr auto failed = "migrations_failed";
constexpr auto rolled_back = "migrations_rolled_back";
constexpr auto renames = "renames";
/// By class and kind.
constexpr auto changes = "changes_applied";
/// By the least of `deploy_bounds` that the time is within, or "+Inf".
constexpr auto deploys = "deploys";
/// With no labels.
constexpr auto deploy_seconds = "deploy_seconds";
constexpr auto backfill_bytes = "backfill_bytes";
constexpr auto backfill_cost = "backfill_cost";
constexpr auto manual_changes = "manual_changes";

/// These are kept only for a day. By subject; by table; by feed and plan; by a ledger entry.
constexpr auto refused_schemas = "refused_schemas";
constexpr auto incompatible_sources = "incompatible_sources";
constexpr auto errors_after_plan = "errors_after_plan";
constexpr auto noteworthy_entry = "noteworthy_entry";

/// In seconds, up to a week.
constexpr std::array deploy_bounds{1, 10, 60, 600, 3600, 14'400, 86'400, 604'800};

}  // namespace drumlin::app::tallied

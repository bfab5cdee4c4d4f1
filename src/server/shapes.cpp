// The documents that several routes share. The functions of present/ write them.
#include <array>

#include "server/openapi.h"

namespace drumlin::server {
namespace {

constexpr auto shapes = std::to_array<NamedShape>({
    {"Diagnostic", R"({"code": "string", "severity": "string", "file": "string|null",
      "line": "integer", "column": "integer", "message": "string", "evidence": "string|null",
      "next_step": "string|null"})"},
    {"Failure", R"({"error": "Diagnostic"})"},
    {"RegistryFailure", R"({"error_code": "integer", "message": "string", "code": "string"})"},
    {"Origin", R"({"kind": "string", "name": "string"})"},
    {"Change", R"({"kind": "string", "class": "string", "column": "string|null",
      "from": "string|null", "to": "string|null", "reason": "string", "code?": "string"})"},
    {"Step", R"({"title": "string", "sql": ["string"], "undo": ["string"],
      "irreversible": "string|null", "hazards": ["string"], "bytes": "integer"})"},
    {"Check", R"({"name": "string", "passed": "boolean", "detail": "string"})"},
    {"PlanContent", R"({"id": "string", "table": "string", "origin": "Origin",
      "decision": "string", "rule": "string", "changes": ["Change"], "ddl": ["string"],
      "dml": ["string"], "steps": ["Step"], "notes": ["string"], "impact": ["string"],
      "bytes": "integer", "cost": "number"})"},
    {"Plan", R"({"...": "PlanContent", "status": "string", "decided_by": "string|null",
      "problem": "Diagnostic|null"})"},
    {"Entry", R"({"number": "integer", "at": "string", "actor": "string", "event": "string",
      "plan": "string|null", "table": "string", "origin": "Origin", "why": "string",
      "changes": ["Change"], "sql": ["string"], "checks": ["Check"], "set_aside": ["string"],
      "bytes": "integer", "cost": "number", "milliseconds": "integer"})"},
    {"Figures", R"({"diffs": "integer", "diffs_last_day": "integer", "fields_added": "integer",
      "renames": "integer", "compatibility_failures": "integer", "migrations_applied": "integer",
      "migrations_failed": "integer", "migrations_rolled_back": "integer",
      "median_seconds_to_deploy": "number|null", "backfill_bytes": "integer",
      "backfill_cost": "number", "decode_errors": "integer", "type_errors": "integer",
      "decode_errors_after_migration": "integer", "type_errors_after_migration": "integer",
      "drift": [{"feed": "string", "account": "string|null", "diffs": "integer",
        "diffs_last_day": "integer", "fields_added": "integer"}],
      "lag": [{"feed": "string", "records": "integer|null", "idle_seconds": "number|null",
        "problem": "string|null"}]})"},
    {"Alert", R"({"id": "string", "status": "string", "level": "string", "kind": "string",
      "summary": "string", "details": ["string"], "table": "string|null", "plan": "string|null",
      "feed": "string|null", "raised_at": "string", "resolved_at": "string|null",
      "deliveries": [{"receiver": "string", "message": "string", "status": "string",
        "attempts": "integer", "next_attempt_at": "string|null", "problem": "string|null"}]})"},
    {"BriefEntry",
     R"({"at": "string", "event": "string", "why": "string", "changes": ["Change"]})"},
    {"QueuedPlan", R"({"id": "string", "table": "string", "origin": "Origin", "decision": "string",
      "rule": "string", "changes": ["Change"], "bytes": "integer", "cost": "number",
      "status": "string", "decided_by": "string|null", "problem": "Diagnostic|null",
      "class": "string", "proposed_at": "string", "uses": "integer"})"},
    {"Trigger", R"({"source": "string", "sample": "string|null", "fields": ["string"]})"},
    {"Column", R"({"name": "string", "type": "string", "required": "boolean"})"},
    {"Impact", R"({"reader": "string", "uses": "string", "usage": "string",
      "through_star": "boolean", "feeds": ["string"], "depth": "integer", "file": "string|null",
      "line": "integer"})"},
    {"Reference", R"({"name": "string", "subject": "string", "version": "integer"})"},
    {"Schema", R"({"id": "integer", "guid": "string", "schemaType": "string",
      "references": ["Reference"], "schema": "string"})"},
    {"SubjectVersion", R"({"subject": "string", "version": "integer", "...": "Schema"})"},
    {"Caller", R"({"name": "string", "role": "string", "environment": "string"})"},
    {"Token", R"({"name": "string", "role": "string", "created_by": "string",
      "created_at": "string", "revoked_at": "string|null"})"},
});

}  // namespace

std::span<const NamedShape> named_shapes() { return shapes; }

}  // namespace drumlin::server

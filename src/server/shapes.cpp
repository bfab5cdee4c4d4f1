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
    {"Plans", R"({"plans": ["Plan"], "diagnostics?": ["Diagnostic"]})"},
    {"Entry", R"({"number": "integer", "at": "string", "actor": "string", "event": "string",
      "plan": "string|null", "table": "string", "origin": "Origin", "why": "string",
      "changes": ["Change"], "sql": ["string"], "checks": ["Check"], "set_aside": ["string"],
      "bytes": "integer", "cost": "number", "milliseconds": "integer"})"},
    {"Caller", R"({"name": "string", "role": "string", "environment": "string"})"},
    {"Token", R"({"name": "string", "role": "string", "created_by": "string",
      "created_at": "string", "revoked_at": "string|null"})"},
});

}  // namespace

std::span<const NamedShape> named_shapes() { return shapes; }

}  // namespace drumlin::server

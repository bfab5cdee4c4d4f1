// `check`: the gate for CI. It plans against the live tables and rehearses, and changes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/model/plan.h"

namespace drumlin::app {

enum class Standing {
  allowed,    ///< Policy lets it apply on its own, or someone approved it.
  in_a_file,  ///< A migration file holds it, and merging that is its approval.
  uncovered,  ///< It needs review, and no file closes the gap.
  refused,
};

std::string_view to_string(Standing standing);

struct CheckedPlan {
  state::StoredPlan stored;
  Standing standing = Standing::uncovered;
  /// The migration file that holds it, or else the model that needs it.
  std::string file;
  /// None offline, for a refused plan, and for what cannot be tried on a copy.
  std::optional<migrate::Rehearsal> rehearsal;

  bool blocked() const { return standing >= Standing::uncovered; }
  bool rehearsal_failed() const { return rehearsal && !rehearsal->passed(); }
};

struct CheckReport {
  /// Those of the migration files that have yet to be deployed, then the gaps that they leave.
  std::vector<CheckedPlan> plans;
  std::vector<Diagnostic> diagnostics;

  bool failed() const;
  bool blocked() const;
};

CheckReport check(Session& session, const ModelRequest& request);

}  // namespace drumlin::app

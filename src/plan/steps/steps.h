// Gaps to steps: the statements that close them on one engine, each with its checks and its undo.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dialect/ddl.h"
#include "plan/plan.h"
#include "schema/reversal.h"

namespace drumlin::plan {

/// What is built on a column, or with no column on the table. Offline, it gives nothing.
using AttachmentSource = std::function<std::vector<Attachment>(const std::string& column)>;

/// How a gap is closed.
enum class Route {
  metadata,
  rewrite,  ///< In place, but the engine rewrites rows.
  phased,   ///< Add a column, backfill, verify, switch, and keep the old one.
  rebuild,  ///< Copy the table, swap it in, and keep the original.
};

/// All that steps depend on, besides the gaps.
struct Site {
  const Dialect& dialect;
  const Need& need;
  const std::optional<Table>& live;
  AttachmentSource attachments;
  /// Ends the names of copies, so that those of different plans differ.
  std::string tag;
  /// False if a user's statement destroys only what its own model made.
  bool back_up = true;
  /// The old columns that earlier plans left in the table.
  std::vector<KeptColumn> kept;
  /// See Situation::set_aside.
  std::span<const Table> set_aside;
};

Route route_of(const Edit& edit, const Site& site);

/// The gap itself, or an obstacle in its place if no route can close it.
Gap or_obstacle(Gap gap, const Site& site);

struct Layout {
  std::vector<Step> steps;
  std::vector<KeptColumn> kept;
  std::vector<TableName> copies;
};

Layout lay_out(std::span<const Gap> gaps, const Site& site);

/// A step that has already happened, and that only its undo describes.
Step step_of_load(const Reversal& reversal, const Site& site);

/// Puts the actions between those that take off and put back the attachments of the step's
/// `detached_kinds`, in place of any such that were there.
void surround(std::vector<Action>& actions, const Step& step, std::span<const Attachment> attached);

/// The view through which readers of a renamed column's old name see every value, on engines
/// where no trigger can keep that column whole.
TableName compatibility_view(const TableName& table, std::string_view old_name,
                             const Dialect& dialect);

/// SQL that deals a table's rows into the buckets 0 to 99 by these columns.
std::string bucket_of(std::span<const std::string> columns, const Dialect& dialect);

}  // namespace drumlin::plan

#include "plan/steps/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "dialect/types.h"
#include "plan/steps/writer.h"
#include "schema/defaults.h"
#include "schema/fit.h"

namespace drumlin::plan {
namespace {

bool lays_out_rows(const Column& column, const Site& site) {
  return std::ranges::contains(site.live->storage.sort_key, column.name) ||
         std::ranges::contains(site.live->storage.partition_key, column.name);
}

bool is_indexed(const Column& column, const Site& site) {
  return std::ranges::contains(site.live->indexed_columns, column.name);
}

// Whether the engine refuses to retype the column for as long as this table exists.
bool is_fixed(const Column& column, const Site& site) {
  const DdlAbilities& can = site.dialect.ddl().abilities();
  if (!can.rebuilds_for_keys) return false;
  if (can.swaps) {
    return lays_out_rows(column, site) ||
           std::ranges::contains(site.live->storage.engine_arguments, column.name);
  }
  return is_indexed(column, site);
}

// A second column cannot take over a key, a numbering or a default that differs from row to row.
Route rename_route(const Column& column, const Site& site) {
  const DdlAbilities& can = site.dialect.ddl().abilities();
  if (can.swaps) return is_fixed(column, site) ? Route::rebuild : Route::phased;
  const bool plain = !is_indexed(column, site) && column.generation == Generation::none &&
                     (can.following == Following::trigger ? has_constant_default(column)
                                                          : column.expression.empty());
  return plain ? Route::phased : Route::metadata;
}

Route widening_route(const WidenColumn& widen, const Site& site) {
  if (is_fixed(widen.column, site)) return Route::rebuild;
  switch (site.dialect.ddl().widening(widen.column.type, widen.to)) {
    case Widening::metadata: return Route::metadata;
    case Widening::rewrite: return Route::rewrite;
    case Widening::refused: return Route::phased;
  }
  std::unreachable();
}

const Column* column_of(const Edit& edit) {
  if (const auto* it = std::get_if<WidenColumn>(&edit)) return &it->column;
  if (const auto* it = std::get_if<ConvertColumn>(&edit)) return &it->column;
  if (const auto* it = std::get_if<RenameColumn>(&edit)) return &it->column;
  if (const auto* it = std::get_if<AllowNull>(&edit)) return &it->column;
  return nullptr;
}

// The foreign keys that stand in the way: of dropping the key that they need, or of any rebuild.
std::string referrers(const Edit& edit, const Site& site) {
  const auto* drop = std::get_if<DropUniqueKey>(&edit);
  const bool rebuilds = route_of(edit, site) == Route::rebuild;
  if (drop == nullptr && !rebuilds) return {};
  std::string names;
  for (const Attachment& each : site.attachments("")) {
    if ((each.kind == "referrer" || each.kind == "cascade") &&
        (rebuilds || each.restore == drop->key.name)) {
      names += (names.empty() ? "" : ", ") + each.name;
    }
  }
  return names;
}

// The new name's column was typed from its own values, which may be narrower than the old one's.
// Where no type holds both, the fraction wins, and the values are checked.
std::optional<WidenColumn> room_for(const JoinColumns& columns, const Site& site) {
  const Types& types = site.dialect.types();
  const Type& old = columns.from.type;
  const Type& now = columns.to.type;
  if (types.holds(now, old) || is_fixed(columns.to, site)) return std::nullopt;
  auto wider = join(now, old).and_then([&](const Type& both) { return types.storable(both); });
  if (!wider && old.is_number() && now.is_number() && old.scale > now.scale) wider = old;
  return wider.transform([&](const Type& type) { return WidenColumn{columns.to, type}; });
}

void write(Writer& writer, const Edit& edit, Route route) {
  std::visit(
      Overloaded{
          [&](const CreateTable& it) { create_table(writer, it); },
          [&](const AddColumn& it) { add_columns(writer, std::span(&it, 1)); },
          [&](const WidenColumn& it) {
            route == Route::phased ? convert_in_phases(writer, it.column.name, it.to, false)
                                   : widen_in_place(writer, it);
          },
          [&](const ConvertColumn& it) { convert_in_phases(writer, it.column.name, it.to, true); },
          [&](const AllowNull& it) { allow_null(writer, it); },
          [&](const RenameColumn& it) {
            route == Route::phased ? rename_in_phases(writer, it) : rename_in_place(writer, it);
          },
          [&](const DropUniqueKey& it) { drop_unique_key(writer, it.key); },
          [&](const RetireColumn& it) { retire_column(writer, it.kept); },
          [&](const Statement& it) { run_statement(writer, it); },
          [](const CloseKeys&) {},
          [&](const JoinColumns& it) {
            if (const auto widen = room_for(it, writer.site)) {
              write(writer, *widen, widening_route(*widen, writer.site));
            }
            join_columns(writer, {it.from, writer.column(it.to.name), it.cleared});
          },
          [](const Notice&) {},
          [](const Obstacle&) {},
      },
      edit);
}

}  // namespace

Route route_of(const Edit& edit, const Site& site) {
  using enum Route;
  const DdlAbilities& can = site.dialect.ddl().abilities();
  return std::visit(
      Overloaded{
          [](const CreateTable&) { return metadata; },
          [&](const AddColumn& it) {
            return it.fill.empty() || site.dialect.traits().transactional_ddl ? metadata : rewrite;
          },
          [&](const WidenColumn& it) { return widening_route(it, site); },
          [&](const ConvertColumn& it) { return is_fixed(it.column, site) ? rebuild : phased; },
          [&](const AllowNull& it) {
            if (!can.mutations) return metadata;
            return is_fixed(it.column, site) ? rebuild : rewrite;
          },
          [&](const RenameColumn& it) { return rename_route(it.column, site); },
          [&](const DropUniqueKey& it) {
            if (!can.rebuilds_for_keys) return metadata;
            const bool is_index = std::ranges::any_of(site.attachments(""), [&](const auto& each) {
              return each.kind == "index" && each.name == it.key.name;
            });
            return is_index ? metadata : rebuild;
          },
          [](const RetireColumn&) { return metadata; },
          [](const Statement&) { return metadata; },
          [](const CloseKeys&) { return metadata; },
          [](const JoinColumns&) { return phased; },
          [](const Notice&) { return metadata; },
          [](const Obstacle&) { return metadata; },
      },
      edit);
}

Gap or_obstacle(Gap gap, const Site& site) {
  if (const std::string names = referrers(gap.edit, site); !names.empty()) {
    return {Obstacle{"", "plan.foreign-key"},
            fmt::format("{}, but a foreign key needs the table's key as it is: {}. Drop that "
                        "first, or point it at a column that tells the rows apart",
                        gap.reason, names)};
  }
  const Column* column = column_of(gap.edit);
  if (!column) return gap;
  const Route route = route_of(gap.edit, site);
  const bool renamed = std::holds_alternative<RenameColumn>(gap.edit);
  const auto blocked = [&](std::string code, std::string reason) {
    return Gap{Obstacle{column->name, std::move(code)}, std::move(reason)};
  };
  if (route == Route::rebuild && site.live->storage.local_table) {
    return blocked(
        "plan.key-column",
        "it is in the key of a table on several nodes; rebuild the local tables by hand");
  }
  if (route != Route::rebuild && (route == Route::phased || renamed) &&
      lays_out_rows(*column, site)) {
    return blocked("plan.key-column",
                   "it is in the clustering key, so it cannot be replaced; change that key first");
  }
  if (route == Route::phased && column->generation != Generation::none) {
    return blocked("plan.generated-column", "the engine numbers it, so it cannot be replaced");
  }
  return gap;
}

Layout lay_out(std::span<const Gap> gaps, const Site& site) {
  std::vector<Edit> rebuilt;
  std::vector<std::pair<const Edit*, Route>> others;
  for (const Gap& gap : gaps) {
    if (std::holds_alternative<Obstacle>(gap.edit)) return {};
    const Route route = route_of(gap.edit, site);
    if (route == Route::rebuild) {
      rebuilt.push_back(gap.edit);
    } else {
      others.emplace_back(&gap.edit, route);
    }
  }
  Writer writer(site);
  if (!rebuilt.empty()) rebuild(writer, rebuilt);
  for (auto next = others.begin(); next != others.end();) {
    std::vector<AddColumn> added;
    for (; next != others.end() && std::holds_alternative<AddColumn>(*next->first); ++next) {
      added.push_back(std::get<AddColumn>(*next->first));
    }
    if (!added.empty()) {
      add_columns(writer, added);
    } else {
      write(writer, *next->first, next->second);
      ++next;
    }
  }
  put_back(writer, gaps);
  return std::move(writer.layout);
}

}  // namespace drumlin::plan

#include "load/scd/timeline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "dialect/ddl.h"
#include "load/scd/hash.h"

namespace drumlin::load {
namespace {

using namespace clauses;

// What the staged rows of a key are measured against.
std::string latest(const Terms& terms, const TableName& touched) {
  const Layout& layout = terms.layout;
  std::string time = "COALESCE(_drumlin_end, _drumlin_start)";
  Select select{.from = terms.dialect.quote(touched), .group_by = terms.key("")};
  for (const auto& [value, column] : std::views::zip(select.group_by, layout.key)) {
    select.items.push_back(as(value, terms.of("", column)));
  }
  if (layout.updated_at) {
    time = "GREATEST" +
           tuple({time, fmt::format("COALESCE({}, _drumlin_start)", terms.updated_time(""))});
    const std::string updated = choice(
        {{"_drumlin_end IS NULL AND _drumlin_kind = 'version'", terms.of("", *layout.updated_at)}});
    select.items.push_back(as(fmt::format("MAX({})", updated), "_drumlin_updated"));
  }
  select.items.push_back(as(fmt::format("MAX({})", time), "_drumlin_latest"));
  return select.text();
}

Select point(const Terms& terms, std::string_view row, std::string_view kind, std::string_view at,
             std::string_view is_new, std::string from) {
  return {joined({terms.items(row, terms.layout.key),
                  terms.items(row, terms.layout.values()),
                  {as(kind, "_drumlin_kind"), as(at, "_drumlin_at"), as(is_new, "_drumlin_new")}}),
          std::move(from)};
}

// A row that gives the key's present state must come last, even if its own time does not: a deleted
// key came back, a value changed while @updated_at stood still, or clocks disagree.
Select staged_points(const Terms& terms, const TableName& staged, std::string_view now) {
  const Layout& layout = terms.layout;
  const std::string after = "l._drumlin_latest IS NULL OR s._drumlin_at > l._drumlin_latest";
  const std::string next = terms.dml.next_time("l._drumlin_latest", layout.audit->start.type);
  std::string kind = "s._drumlin_operation";
  std::string at = choice({{after, "s._drumlin_at"}}, next);
  if (layout.updated_at) {
    const std::string updated = terms.of("s.", *layout.updated_at);
    const std::string superseded =
        any_of({fmt::format("{} < l._drumlin_updated", updated),
                fmt::format("{0} < MAX({0}) OVER ({1})", updated, terms.per_key("s."))});
    kind = choice({{after, kind}, {superseded, "'late'"}}, kind);
    at = choice({{after, "s._drumlin_at"}, {superseded, "s._drumlin_at"}},
                "GREATEST" + tuple({std::string(now), next}));
  }
  return point(terms, "s.", kind, at, layout.streamed ? "s._drumlin_new" : "''",
               fmt::format("{} AS s\nLEFT JOIN latest AS l {}", terms.dialect.quote(staged),
                           terms.on_key("l.", "s.")));
}

std::string points(const Terms& terms, const TableName& staged, const TableName& touched,
                   std::string_view now) {
  const auto stored = [&](std::string_view kind, std::string_view at, Items where) {
    Select select = point(terms, "", kind, at, "_drumlin_new", terms.dialect.quote(touched));
    select.where = std::move(where);
    return select.text();
  };
  const auto before = [](std::string_view a, std::string_view b) {
    return fmt::format("({1} IS NULL OR {0} < {1})", a, b);
  };
  Items parts{stored("_drumlin_kind", "_drumlin_start", {}),
              stored("'gap'", "_drumlin_end",
                     {"_drumlin_end IS NOT NULL", before("_drumlin_end", "_drumlin_next")})};
  if (terms.layout.updated_at) {
    const std::string seen = terms.updated_time("");
    parts.push_back(stored("'seen'", seen,
                           {"_drumlin_kind = 'version'", seen + " > _drumlin_start",
                            before(seen, "_drumlin_end"), before(seen, "_drumlin_next")}));
  }
  parts.push_back(staged_points(terms, staged, now).text());
  return fmt::to_string(fmt::join(parts, "\nUNION ALL\n"));
}

// Of several points at one time, what is stored stands, and else the one updated last.
std::string ranked(const Terms& terms) {
  const std::string window = fmt::format(
      "{}, _drumlin_at\nORDER BY CASE WHEN _drumlin_kind = 'late' THEN 1 ELSE 0 END, {} DESC",
      terms.per_key(""), terms.of("", *terms.layout.updated_at));
  return Select{{"*", as("ROW_NUMBER() OVER " + enclosed(window), "_drumlin_rank")}, "points"}
      .text();
}

// A column that is new to either of two points is no difference between them.
std::string marked(const Terms& terms, std::string input) {
  const bool ordered = terms.layout.updated_at.has_value();
  const Window window(terms.dml, "w", terms.per_key("", "_drumlin_at"));
  const auto lag = [&](std::string_view value) {
    return window.over(fmt::format("LAG({})", value));
  };
  std::vector<When> opens{
      {"_drumlin_kind IN ('version', 'tombstone', 'gap', 'delete')", "1"},
      {fmt::format("COALESCE({}, '') IN ('', 'tombstone', 'gap')", lag("_drumlin_kind")), "1"}};
  if (terms.layout.streamed) {
    opens.push_back({lag("_drumlin_kind") + " = 'delete' OR _drumlin_new = 'opens'", "1"});
  }
  int position = 0;
  for (const Attribute& attribute : terms.layout.attributes) {
    if (!attribute.tracked) continue;
    ++position;
    const Column& column = attribute.column;
    const std::string value = terms.of("", column);
    if (const auto& twin = attribute.twin) {
      const std::string either =
          fmt::format("COALESCE({}, {})", value,
                      terms.dialect.ddl().convert(terms.of("", *twin), twin->type, column.type));
      opens.push_back({terms.dml.differs(either, lag(either), column.type), "1"});
      continue;
    }
    Items changed{terms.dml.differs(value, lag(value), column.type),
                  was_compared(lag("_drumlin_new"), position)};
    if (ordered) changed.push_back(was_compared("_drumlin_new", position));
    opens.push_back({hanging(fmt::to_string(fmt::join(changed, "\nAND "))), "1"});
  }
  return Select{.items = {"*", as(window.over("ROW_NUMBER()"), "_drumlin_position"),
                          as(choice(opens, "0"), "_drumlin_opens")},
                .from = std::move(input),
                .where = ordered ? Items{"_drumlin_rank = 1"} : Items{},
                .tail = window.clause()}
      .text();
}

std::string spans(const Terms& terms) {
  const Window window(terms.dml, "w", terms.per_key("", "_drumlin_position"));
  const auto last_time = [&](const std::string& condition) {
    return window.running(fmt::format("MAX({})", choice({{condition, "_drumlin_at"}})));
  };
  return Select{
      .items = {"*", as(last_time("_drumlin_opens = 1"), "_drumlin_start"),
                as(window.over(terms.dml.lead("_drumlin_at")), "_drumlin_end"),
                as(last_time("_drumlin_kind IN ('version', 'tombstone')"), "_drumlin_origin"),
                as(last_time("_drumlin_opens = 1 AND _drumlin_kind = 'upsert'"), "_drumlin_timely"),
                as(window.over("LEAD(_drumlin_kind)"), "_drumlin_ended_by"),
                as(window.over("LEAD(_drumlin_opens)"), "_drumlin_next_opens")},
      .from = "marked",
      .tail = window.clause()}
      .text();
}

// The last point of a span speaks for it, so untracked and new columns take their latest values.
std::string versions(const Terms& terms) {
  const std::string timely = "_drumlin_timely = _drumlin_start";
  const std::string follows = fmt::format("LAG(_drumlin_end) OVER ({}) = _drumlin_start",
                                          terms.per_key("", "_drumlin_position"));
  const std::string outcome = choice({{hanging(timely + "\nAND " + follows), "'updated'"},
                                      {timely, "'inserted'"},
                                      {"_drumlin_ended_by = 'delete'", "'deleted'"},
                                      {"_drumlin_kind = 'upsert'", "'filled'"}});
  return Select{joined({terms.items("", terms.layout.key),
                        terms.items("", terms.layout.values()),
                        {"_drumlin_start", "_drumlin_end", "_drumlin_kind", "_drumlin_origin",
                         as(outcome, "_drumlin_outcome")}}),
                "spans",
                {"(_drumlin_end IS NULL OR _drumlin_next_opens = 1)",
                 "_drumlin_kind NOT IN ('gap', 'delete')"}}
      .text();
}

}  // namespace

std::vector<NamedQuery> timeline(const Terms& terms, const TableName& staged,
                                 const TableName& touched, std::string_view now) {
  std::vector<NamedQuery> parts{
      {"latest", latest(terms, touched), "The last time in the history of each key"},
      {"points", points(terms, staged, touched, now),
       "Where stored versions begin and break off, and the staged rows"}};
  if (terms.layout.updated_at)
    parts.push_back({"ranked", ranked(terms), "Of several points at one time, the first stands"});
  parts.push_back({"marked", marked(terms, parts.back().name),
                   "A staged row opens a version if a tracked column differs, unless that is new"});
  parts.push_back({"spans", spans(terms), "The version that each point belongs to"});
  parts.push_back({"versions", versions(terms), "A version has the values of its last point"});
  return parts;
}

}  // namespace drumlin::load

#include "load/scd/succession.h"

#include <fmt/format.h>

#include "load/scd/hash.h"

namespace drumlin::load {
namespace {

using namespace clauses;

Items model_items(const Terms& terms, std::string_view row) {
  return joined({terms.items(row, terms.layout.key), terms.items(row, terms.layout.values())});
}

// Of a staged row "s" beside its key's last version "o".
std::string effect(const Terms& terms) {
  std::vector<When> cases{{"s._drumlin_operation = 'delete'", "'deleted'"},
                          {terms.missing("o.") + " OR o._drumlin_end IS NOT NULL", "'inserted'"}};
  if (terms.layout.audit->dbt_is_deleted) {
    cases.push_back({"o._drumlin_kind = 'tombstone'", "'updated'"});
  }
  int position = 0;
  for (const Column& column : terms.layout.tracked()) {
    cases.push_back({hanging(fmt::format("{}\nAND {}", terms.differs("s.", "o.", column),
                                         was_compared("o._drumlin_new", ++position))),
                     "'updated'"});
  }
  return choice(cases, "'filled'");
}

std::string placed(const Terms& terms, const TableName& staged, const TableName& touched) {
  // An adopted row's start is not yet part of _drumlin_latest.
  const std::string latest =
      "GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start))";
  const std::string at = choice(
      {{"s._drumlin_at <= " + latest, terms.dml.next_time(latest, terms.layout.audit->start.type)}},
      "s._drumlin_at");
  // A row is staged once per current version, of which another writer may have left several.
  const Select numbered{{"*", fmt::format("ROW_NUMBER() OVER ({}) AS _drumlin_repeat",
                                          terms.per_key("", "_drumlin_at"))},
                        terms.dialect.quote(staged)};
  const Select last{{"*"}, terms.dialect.quote(touched), {"_drumlin_next IS NULL"}};
  return Select{joined({model_items(terms, "s."),
                        {as(at, "_drumlin_at"), "o._drumlin_start AS _drumlin_origin",
                         as(effect(terms), "_drumlin_effect")}}),
                fmt::format("{} AS s\nLEFT JOIN {} AS o {}", enclosed(numbered.text()),
                            enclosed(last.text()), terms.on_key("o.", "s.")),
                // With = 1, Postgres would expect so few rows that it joined them in a loop.
                {"s._drumlin_repeat < 2"}}
      .text();
}

// No version lasts beyond the start of the next, whatever another writer stored.
Select kept_versions(const Terms& terms, const TableName& touched) {
  const std::string end = choice({{"o._drumlin_end < o._drumlin_next", "o._drumlin_end"}},
                                 "COALESCE(o._drumlin_next, o._drumlin_end, p._drumlin_at)");
  const std::string outcome =
      choice({{"o._drumlin_end IS NULL AND p._drumlin_effect = 'deleted'", "'deleted'"}});
  return {joined({model_items(terms, "o."),
                  {"o._drumlin_start AS _drumlin_start", as(end, "_drumlin_end"),
                   "o._drumlin_kind AS _drumlin_kind", "o._drumlin_start AS _drumlin_origin",
                   as(outcome, "_drumlin_outcome")}}),
          fmt::format("{} AS o\nLEFT JOIN placed AS p {}", terms.dialect.quote(touched),
                      terms.on_key("p.", "o.", {"p._drumlin_origin = o._drumlin_start"})),
          {"COALESCE(p._drumlin_effect, '') <> 'filled'"}};
}

Select staged_versions(const Terms& terms) {
  const std::string start =
      choice({{"_drumlin_effect = 'filled'", "_drumlin_origin"}}, "_drumlin_at");
  return {joined({model_items(terms, ""),
                  {start, "NULL", "'upsert'", "_drumlin_origin", "_drumlin_effect"}}),
          "placed",
          {"_drumlin_effect <> 'deleted'"}};
}

}  // namespace

std::vector<NamedQuery> succession(const Terms& terms, const TableName& staged,
                                   const TableName& touched) {
  return {{"placed", placed(terms, staged, touched),
           "A staged row ends the last version if a tracked column differs, unless that is new"},
          {"versions",
           kept_versions(terms, touched).text() + "\nUNION ALL\n" + staged_versions(terms).text(),
           "The stored versions that keep their values, and those that take a staged row"}};
}

}  // namespace drumlin::load

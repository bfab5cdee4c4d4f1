// The strategies that keep every version of a key.
#include <fmt/format.h>

#include <ranges>

#include "load/scd/hash.h"
#include "load/scd/staged.h"
#include "load/scd/strategies.h"
#include "load/scd/succession.h"
#include "load/scd/timeline.h"

namespace drumlin::load {
namespace {

using namespace clauses;
using enum RowAction;

std::vector<Column> stored_columns(const Layout& layout) {
  std::vector<Column> columns = layout.key;
  columns.append_range(layout.values());
  columns.append_range(layout.derived());
  columns.append_range(layout.carried);
  return columns;
}

std::string touched_keys(const Terms& terms, const TableName& staged) {
  Items key;
  for (const auto& [value, column] : std::views::zip(terms.key(""), terms.layout.key)) {
    key.push_back(as(value, terms.of("", column)));
  }
  return fmt::format("{}\nUNION DISTINCT\n{}", Select{key, terms.dialect.quote(staged)}.text(),
                     Select{key, existing_rows(terms), {terms.is_unadopted("")}}.text());
}

// Nobody knows since when a key's first row has held, so it counts from 1970. A row that another
// writer added to a history comes after it.
std::string adopted_start(const Terms& terms, std::string_view now) {
  const Type& type = terms.layout.audit->start.type;
  const std::string epoch = terms.dml.time(Instant(), type);
  const bool ordered = terms.layout.updated_at.has_value();
  std::vector<When> cases{{terms.of("", terms.layout.audit->start) + " IS NOT NULL",
                           terms.of("", terms.layout.audit->start)},
                          {"_drumlin_end IS NOT NULL", epoch},
                          {"_drumlin_latest IS NULL",
                           ordered ? "COALESCE" + tuple({terms.updated_time(""), epoch}) : epoch}};
  if (ordered) {
    cases.push_back({terms.updated_time("") + " > _drumlin_latest", terms.updated_time("")});
  }
  return choice(
      cases, "GREATEST" + tuple({std::string(now), terms.dml.next_time("_drumlin_latest", type)}));
}

// A digit per tracked column: 1 if the row has never been given a value for it. Where the hash does
// not tell, that is so of a column in which none of the rows like it has one.
std::string new_columns(const Terms& terms, const Window& alike) {
  Items digits;
  for (const Column& column : terms.layout.tracked()) {
    const std::string value = terms.of("", column);
    std::string is_new = fmt::format("_drumlin_compared < {}", digits.size() + 1);
    if (column.nullable && column.expression.empty())
      is_new += fmt::format(" AND {} IS NULL", value);
    const std::string has_value = alike.over(fmt::format("COUNT({})", value));
    digits.push_back(
        choice({{fmt::format("COALESCE({}, {} = 0)", is_new, has_value), "'1'"}}, "'0'"));
  }
  return digits.empty() ? "''" : terms.dml.concat(digits);
}

std::string end_value(const Terms& terms) {
  const AuditColumns& audit = *terms.layout.audit;
  if (!audit.own_open_end) return "v._drumlin_end";
  const std::string end = terms.of("", audit.end);
  const Select usual{{fmt::format("MAX({})", choice({{terms.is_open(""), end}}))},
                     terms.dml.read(terms.layout.table, "")};
  Items choices{"v._drumlin_end", enclosed(usual.text())};
  if (!audit.end.nullable) {
    const Instant last = std::chrono::sys_days(std::chrono::year(9999) / 12 / 31);
    const Type& type = audit.end.type;
    choices.push_back(terms.dml.time(type.bits == 0 ? last : far_future, type));
  }
  return "COALESCE" + tuple(choices);
}

std::string flag_value(const std::string& active, const Type& type) {
  if (type.kind == TypeKind::text) return choice({{active, "'Y'"}}, "'N'");
  if (type.is_number()) return choice({{active, "1"}}, "0");
  return choice({{active, "TRUE"}}, "FALSE");
}

// dbt's own columns as it would fill them, so that it can still read the table, or take it back.
Items dbt_items(const Terms& terms, const std::string& is_stored) {
  const AuditColumns& audit = *terms.layout.audit;
  Items items;
  const auto add = [&](const Column& column, std::string_view value) {
    items.push_back(as(choice({{is_stored, terms.of("o.", column)}}, value), terms.of("", column)));
  };
  if (audit.dbt_id) {
    Items parts;
    for (const Column& part : terms.layout.key) {
      parts.push_back(terms.dml.encoded(terms.of("v.", part), part.type));
      parts.emplace_back("'|'");
    }
    parts.push_back(terms.dml.encoded("v._drumlin_start", audit.start.type));
    add(*audit.dbt_id, terms.dml.md5(terms.dml.concat(parts)));
  }
  if (const auto& column = audit.dbt_updated_at) {
    add(*column, terms.dml.convert_time("v._drumlin_start", audit.start.type, column->type));
  }
  if (const auto& column = audit.dbt_is_deleted) {
    add(*column, column->type.kind == TypeKind::boolean ? "FALSE" : "'False'");
  }
  return items;
}

// A version "v" beside its origin "o".
class Comparison {
 public:
  explicit Comparison(const Terms& terms) : terms_(terms), audit_(*terms.layout.audit) {}

  Items written() const {
    Items items =
        joined({terms_.items("v.", terms_.layout.key), terms_.items("v.", terms_.layout.values())});
    for (const auto& [column, value] : type6_values()) items.push_back(named(value, column));
    const std::string prefix = choice({{from_source, compared_prefix(terms_)}}, adopted_prefix());
    const std::string keeps_hash =
        "NOT " + enclosed(from_source + " OR " + terms_.is_unadopted("o."));
    std::string active = "v._drumlin_end IS NULL";
    if (audit_.dbt_is_deleted) active += " AND v._drumlin_kind <> 'tombstone'";
    return joined({items,
                   {named(choice({{keeps_hash, terms_.of("o.", audit_.hash)}},
                                 row_hash(terms_, "v.", prefix)),
                          audit_.hash),
                    named(flag_value(active, audit_.is_active.type), audit_.is_active),
                    named("v._drumlin_start", audit_.start), named(end_value(terms_), audit_.end)},
                   dbt_items(terms_, same_row)});
  }

  std::string action() const {
    Items amends{terms_.is_unadopted("o."),
                 fmt::format("{} AND {} <> {}", from_source, stored_prefix(terms_, "o."),
                             compared_prefix(terms_))};
    amends.append_range(terms_.differences("v.", "o.", terms_.layout.values()));
    for (const auto& [column, value] : type6_values()) {
      amends.push_back(terms_.dml.differs(value, terms_.of("o.", column), column.type));
    }
    std::vector<When> cases{
        {terms_.missing("o.") + (terms_.layout.history_of ? " OR NOT o._drumlin_stored" : ""),
         literal_of(insert)},
        {"v._drumlin_start <> o._drumlin_start", literal_of(follow)}};
    for (const std::string& sign : amends) cases.push_back({sign, literal_of(amend)});
    cases.push_back({"v._drumlin_end IS DISTINCT FROM o._drumlin_end", literal_of(close)});
    return choice(cases);
  }

  std::string adopted() const {
    return choice({{same_row + " AND " + terms_.is_unadopted("o."), "1"}}, "0");
  }

 private:
  std::string named(std::string_view value, const Column& column) const {
    return as(value, terms_.of("", column));
  }

  std::vector<std::pair<Column, std::string>> type6_values() const {
    std::vector<std::pair<Column, std::string>> values;
    for (const Attribute& attribute : terms_.layout.attributes) {
      if (!attribute.current) continue;
      // An adopted table may know of a change from before its history, unless filling undid that.
      const std::string stored = terms_.of("o.", *attribute.previous);
      const std::string value = terms_.of("v.", attribute.column);
      values.emplace_back(
          *attribute.previous,
          choice({{has_changed(terms_, "v.", attribute), value_before(terms_, "v.", attribute)},
                  {terms_.dml.differs(stored, value, attribute.column.type), stored}}));
      values.emplace_back(*attribute.current, terms_.of("v.", *attribute.current));
    }
    return values;
  }

  static inline const std::string from_source = "v._drumlin_kind IN ('upsert', 'late')";
  static inline const std::string same_row = "v._drumlin_start = o._drumlin_start";

  const Terms& terms_;
  const AuditColumns& audit_;
};

std::string with_current_values(const Terms& terms) {
  const Window window(terms.dml, "w", terms.per_key("", "_drumlin_start DESC"));
  Select select{.items = {"*"}, .from = "traced", .tail = window.clause()};
  for (const Attribute& attribute : terms.layout.attributes) {
    if (!attribute.current) continue;
    select.items.push_back(as(window.over(terms.dml.first_value(terms.of("", attribute.column))),
                              terms.of("", *attribute.current)));
  }
  return select.text();
}

}  // namespace

std::string touched_versions(const Terms& terms, const TableName& staged, std::string_view now) {
  const Layout& layout = terms.layout;
  const AuditColumns& audit = *layout.audit;
  const std::string end = choice({{"NOT " + terms.is_open("t."), terms.of("t.", audit.end)}});
  std::string kind = "'version'";
  if (audit.dbt_is_deleted) kind = choice({{terms.is_tombstone("t."), "'tombstone'"}}, kind);
  Select stored{
      joined({terms.items("t.", stored_columns(layout)),
              {as(kind, "_drumlin_kind"), as(end, "_drumlin_end"),
               as(compared_columns(terms, "t."), "_drumlin_compared")}}),
      fmt::format("{}\nJOIN touched_keys AS k {}", existing_rows(terms), terms.on_key("k.", "t.")),
      terms.managed("t.")};
  if (layout.history_of) stored.items.emplace_back("t._drumlin_stored AS _drumlin_stored");

  // Another tool's hashes name no set of columns, so those rows are all alike.
  const std::string columns_compared =
      fmt::format("CASE WHEN {} LIKE '1:%' THEN {} ELSE '' END",
                  terms.of("", terms.layout.audit->hash), stored_prefix(terms, ""));
  const Window alike(terms.dml, "alike", "PARTITION BY " + columns_compared);
  const Select compared{
      .items = {"*",
                fmt::format("MAX(COALESCE(_drumlin_end, {})) OVER ({}) AS _drumlin_latest",
                            terms.of("", audit.start), terms.per_key("")),
                as(new_columns(terms, alike), "_drumlin_new")},
      .from = "stored",
      .tail = alike.clause()};
  const Select started{{"*", as(adopted_start(terms, now), "_drumlin_start")}, "compared"};
  const Select touched{
      {"*", fmt::format("{} OVER ({}) AS _drumlin_next", terms.dml.lead("_drumlin_start"),
                        terms.per_key("", "_drumlin_start"))},
      "started"};
  return with({{"touched_keys", touched_keys(terms, staged)},
               {"stored", stored.text(),
                "The start of a hash says how many tracked columns the row was compared on"},
               {"compared", compared.text(),
                "A digit per tracked column: 1 if it is new to the row, and so is filled in place"},
               {"started", started.text(),
                "An adopted row starts in 1970, or after the history that its key has"}},
              touched.text());
}

std::string version_changes(const Terms& terms, const TableName& staged, const TableName& touched,
                            std::string_view now) {
  const bool several_per_key = terms.layout.updated_at || terms.layout.streamed;
  std::vector<NamedQuery> parts =
      several_per_key ? timeline(terms, staged, touched, now) : succession(terms, staged, touched);
  if (terms.layout.mode == WriteMode::scd6) {
    parts.append_range(trace_previous(terms, "versions", "_drumlin_start"));
    parts.push_back({"completed", with_current_values(terms), "The values of the latest version"});
  }
  const Comparison comparison(terms);
  const Select changes{
      joined({comparison.written(), change_items(terms, "o.", comparison.action(),
                                                 "v._drumlin_outcome", comparison.adopted())}),
      fmt::format("{} AS v\nLEFT JOIN {} AS o {}", parts.back().name, terms.dialect.quote(touched),
                  terms.on_key("o.", "v.", {"o._drumlin_start = v._drumlin_origin"}))};
  parts.push_back(
      {"changes", changes.text(), "Each version beside the stored row that it is, or follows"});
  return with(parts,
              Select{{"*"}, "changes", {fmt::format("{} IS NOT NULL", Dml::action_column)}}.text());
}

}  // namespace drumlin::load

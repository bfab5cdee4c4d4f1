#include "dialect/ddl.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/digest.h"
#include "dialect/types.h"

namespace drumlin {
namespace {

// {0} is the table's name and {1} the column's, both as literals. A view comes back with its
// options, owner, grants, comment, indexes and triggers, and without the grants that default
// privileges give to every new view.
constexpr std::string_view attachments_sql = R"(WITH RECURSIVE target AS (
  SELECT attrelid AS rel, attnum, attname, attacl FROM pg_attribute
  WHERE attrelid = to_regclass({0}) AND attname = {1}
), readers (rel, depth) AS (
  SELECT r.ev_class, 1 FROM target t
  JOIN pg_depend d ON d.refobjid = t.rel AND d.refobjsubid = t.attnum
  JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass AND r.ev_type = '1'
  UNION
  SELECT r.ev_class, v.depth + 1 FROM readers v
  JOIN pg_depend d ON d.refobjid = v.rel
  JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass AND r.ev_type = '1'
  WHERE r.ev_class <> v.rel AND v.depth < 100
), views AS (
  SELECT c.*, v.depth, format('%s.%I', c.relnamespace::regnamespace, c.relname) AS name,
    CASE c.relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS word
  FROM (SELECT rel, max(depth) AS depth FROM readers GROUP BY rel) v
  JOIN pg_class c ON c.oid = v.rel
), grants AS (
  SELECT 'view' AS kind, depth, name, '' AS col, (aclexplode(relacl)).* FROM views
  UNION ALL
  SELECT 'view', depth, name, format(' (%I)', attname), (aclexplode(attacl)).*
  FROM views JOIN pg_attribute ON attrelid = views.oid
  UNION ALL
  SELECT 'grant', 0, {0}, format(' (%I)', attname), (aclexplode(attacl)).* FROM target
), parts (depth, turn, kind, name, take_off, put_back) AS (
  SELECT depth, 0, 'view', name, format('DROP %s %s', word, name),
    format(E'CREATE %s %s%s AS\n%s', word, name,
      ' WITH (' || array_to_string(reloptions, ', ') || ')', rtrim(pg_get_viewdef(oid), ';'))
  FROM views
  UNION ALL
  SELECT DISTINCT depth, 1, 'view', name, '', format('REVOKE ALL ON %s FROM %s', name,
    CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END)
  FROM views, pg_default_acl d, aclexplode(d.defaclacl) a
  WHERE d.defaclobjtype = 'r' AND d.defaclnamespace IN (0, relnamespace)
    AND a.grantee <> d.defaclrole AND pg_get_userbyid(d.defaclrole) = current_user
  UNION ALL
  SELECT depth, 2, kind, name, '', format('GRANT %s%s ON %s TO %s%s', privilege_type, col, name,
    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
    CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
  FROM grants WHERE grantee <> grantor
  UNION ALL
  SELECT depth, 3, 'view', name, '', format('COMMENT ON %s %s IS %L', word, name, description)
  FROM views JOIN pg_description ON objoid = views.oid AND objsubid = 0
  UNION ALL
  SELECT depth, 3, 'view', name, '', pg_get_indexdef(indexrelid)
  FROM views JOIN pg_index ON indrelid = views.oid
  UNION ALL
  SELECT depth, 3, 'view', name, '', pg_get_triggerdef(g.oid)
  FROM views JOIN pg_trigger g ON g.tgrelid = views.oid
  UNION ALL
  SELECT depth, 4, 'view', name, '', format('ALTER %s %s OWNER TO %s', word, name, relowner::regrole)
  FROM views WHERE pg_get_userbyid(relowner) <> current_user
  UNION ALL
  SELECT CASE c.contype WHEN 'f' THEN -1 ELSE -2 END, 0, 'key', c.conname::text,
    format('ALTER TABLE %s DROP CONSTRAINT %I', c.conrelid::regclass, c.conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', c.conrelid::regclass, c.conname,
      pg_get_constraintdef(c.oid))
  FROM target t JOIN pg_constraint c ON c.contype IN ('p', 'u', 'f', 'c', 'x') AND c.conparentid = 0
    AND ((c.conrelid = t.rel AND t.attnum = ANY (c.conkey))
      OR (c.confrelid = t.rel AND t.attnum = ANY (c.confkey)))
  UNION ALL
  SELECT DISTINCT -2, 0, 'index', c.relname::text, format('DROP INDEX %s', c.oid::regclass),
    replace(pg_get_indexdef(c.oid), ' ON ONLY ', ' ON ')
  FROM target t
  JOIN pg_depend d ON d.refobjid = t.rel AND d.refobjsubid = t.attnum
  JOIN pg_class c ON c.oid = d.objid AND d.classid = 'pg_class'::regclass AND c.relkind IN ('i', 'I')
)
SELECT kind, name, take_off, put_back FROM parts ORDER BY depth, name, turn, put_back)";

constexpr std::string_view whole_table_sql =
    R"(SELECT CASE WHEN confdeltype IN ('a', 'r') THEN 'referrer' ELSE 'cascade' END AS kind,
  format('%I of %s', conname, conrelid::regclass) AS name, '' AS take_off,
  relname::text AS put_back
FROM pg_constraint JOIN pg_class ON pg_class.oid = conindid
WHERE contype = 'f' AND conparentid = 0 AND confrelid = to_regclass({0})
UNION ALL
SELECT 'trigger', tgname, '', '' FROM pg_trigger WHERE tgrelid = to_regclass({0}) AND NOT tgisinternal
UNION ALL
SELECT 'numbering', attname, '', format('SELECT setval(%1$L, max(%2$I)) FROM %3$s '
  'HAVING max(%2$I) > coalesce(pg_sequence_last_value(%1$L), 0)', objid::regclass, attname, {0})
FROM pg_depend JOIN pg_sequence ON seqrelid = objid AND classid = 'pg_class'::regclass
JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
WHERE refobjid = to_regclass({0}) AND seqincrement > 0
  AND atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype)
ORDER BY 2)";

// On an insert, the column that the writer left at its default takes the other's value.
constexpr std::string_view both_ways_sql = R"(BEGIN
  IF TG_OP = 'INSERT' THEN
    IF NOT {old_given} THEN {old} := {backward};
    ELSIF NOT {new_given} THEN {new} := {forward};
    END IF;
  ELSIF {new_changed} THEN {old} := {backward};
  ELSIF {old_changed} THEN {new} := {forward};
  END IF;
  RETURN NEW;
END)";

class PostgresDdl final : public Ddl {
 public:
  PostgresDdl() : Ddl(Engine::postgres, {.following = Following::trigger}) {}

  Widening widening(const Type& from, const Type& to) const override {
    using enum TypeKind;
    const bool looser = (from.kind == text && !from.padded) || from.kind == timestamp ||
                        from.kind == time ||
                        (from.kind == decimal && (!to.precision || from.scale == to.scale));
    return from.kind == to.kind && looser ? Widening::metadata : Widening::rewrite;
  }

  std::string count_schema(const TableName& table) const override {
    return "SELECT count(*) FROM pg_namespace WHERE nspname = " + dialect().literal(table.schema);
  }

  std::vector<std::string> copy_sample(const Table& table, const TableName& copy,
                                       std::string_view filter) const override {
    const std::string from = dialect().quote(table.name);
    const std::string to = dialect().quote(copy);
    std::vector sql{fmt::format("CREATE UNLOGGED TABLE {} (LIKE {} INCLUDING ALL)", to, from)};
    // The copy's identity has a sequence of its own, which would hand out the rows' numbers again.
    for (const Column& column : table.columns) {
      if (column.generation == Generation::none || column.generation == Generation::computed ||
          column.type.kind != TypeKind::integer) {
        continue;
      }
      sql.push_back(fmt::format(
          "SELECT setval(pg_get_serial_sequence({0}, {1}), max({2})) FROM {3} HAVING max({2}) > 0",
          dialect().literal(to), dialect().literal(column.name), dialect().quote(column.name),
          from));
    }
    sql.push_back(
        fmt::format("INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE SELECT {1} FROM {2} {3}", to,
                    stored_columns(table), from, filter));
    return sql;
  }

  std::string lock(const TableName& table) const override {
    return fmt::format("LOCK TABLE {} IN ACCESS EXCLUSIVE MODE", dialect().quote(table));
  }

  std::vector<std::string> add_columns(std::span<const Column> columns,
                                       std::string_view after) const override {
    return {fmt::to_string(fmt::join(Ddl::add_columns(columns, after), ",\n  "))};
  }

  std::string attachments(const Table& table, std::string_view column) const override {
    if (column.empty()) {
      return fmt::format(whole_table_sql, dialect().literal(dialect().quote(table.name)));
    }
    return fmt::format(attachments_sql, dialect().literal(dialect().quote(table.name)),
                       dialect().literal(column));
  }

  // The condition always holds. It makes the trigger depend on both columns, so that dropping one
  // by hand is refused, rather than breaking every later write.
  std::vector<std::string> create_trigger(const TableName& table,
                                          const ColumnPair& pair) const override {
    const TableName function = function_name(table, pair.label);
    return {fmt::format("CREATE OR REPLACE FUNCTION {}() RETURNS trigger LANGUAGE plpgsql AS {}",
                        dialect().quote(function), dollar_quoted(trigger_body(pair))),
            fmt::format("CREATE OR REPLACE TRIGGER {} BEFORE INSERT OR UPDATE ON {}\n"
                        "FOR EACH ROW WHEN (num_nulls(NEW.{}, NEW.{}) >= 0) EXECUTE FUNCTION {}()",
                        trigger_name(function), dialect().quote(table),
                        dialect().quote(pair.old_column.name),
                        dialect().quote(pair.new_column.name), dialect().quote(function))};
  }

  std::vector<std::string> drop_trigger(const TableName& table,
                                        std::string_view label) const override {
    const TableName function = function_name(table, label);
    return {fmt::format("DROP TRIGGER IF EXISTS {} ON {}", trigger_name(function),
                        dialect().quote(table)),
            fmt::format("DROP FUNCTION IF EXISTS {}()", dialect().quote(function))};
  }

  std::string hash(std::string_view values) const override {
    return fmt::format("CAST(hashtext(CAST(ROW({}) AS text)) AS bigint)", values);
  }

  std::string fingerprint(std::string_view values) const override {
    return fmt::format("md5(CAST(ROW({}) AS text))", values);
  }

  std::string insert(const TableName& table, std::span<const std::string> columns,
                     std::string_view select) const override {
    return Ddl::insert(table, columns, fmt::format("OVERRIDING SYSTEM VALUE\n{}", select));
  }

 private:
  static TableName function_name(const TableName& table, std::string_view label) {
    const std::string both = fmt::format("{}:{}{}", table.name.size(), table.name, label);
    return sibling(table, "_drumlin_follow_" + digest(both).substr(0, 12));
  }

  // Triggers fire in the order of their names, and this one must see what the user's own set.
  static std::string trigger_name(const TableName& function) { return "zz" + function.name; }

  static std::string dollar_quoted(std::string_view body) {
    std::string tag = "$body$";
    while (body.contains(tag)) tag.insert(1, "_");
    return fmt::format("{0}\n{1}\n{0}", tag, body);
  }

  std::string trigger_body(const ColumnPair& pair) const {
    const auto in = [&](std::string_view row, const Column& column) {
      return fmt::format("{}.{}", row, dialect().quote(column.name));
    };
    const auto given = [&](const Column& column) {
      const std::string unset = column.expression.empty() ? "NULL" : column.expression;
      return differ(in("NEW", column), cast(unset, column.type), column.type);
    };
    const auto changed = [&](const Column& column) {
      return differ(in("NEW", column), in("OLD", column), column.type);
    };
    const auto& [label, from, to, both_ways] = pair;
    const std::string forward = convert_exactly(in("NEW", from), from.type, to.type);
    if (!both_ways) {
      return fmt::format("BEGIN\n  {} := {};\n  RETURN NEW;\nEND", in("NEW", to), forward);
    }
    return fmt::format(both_ways_sql, fmt::arg("old", in("NEW", from)),
                       fmt::arg("new", in("NEW", to)), fmt::arg("forward", forward),
                       fmt::arg("backward", convert_exactly(in("NEW", to), to.type, from.type)),
                       fmt::arg("old_given", given(from)), fmt::arg("new_given", given(to)),
                       fmt::arg("old_changed", changed(from)),
                       fmt::arg("new_changed", changed(to)));
  }

  std::string as_text(std::string_view value) const override {
    return fmt::format("CAST({} AS text)", value);
  }

  std::string parse(std::string_view text, const Type& to) const override {
    const std::string name = dialect().types().name(to);
    return fmt::format("CASE WHEN pg_input_is_valid({0}, {1}) THEN CAST({0} AS {2}) END", text,
                       dialect().literal(name), name);
  }
};

}  // namespace

const Ddl& postgres_ddl() {
  static const PostgresDdl ddl;
  return ddl;
}

}  // namespace drumlin

// What Postgres 18 adds to its family's rules.
#include "sql/syntax/rules/rules.h"

namespace drumlin::sql {
namespace {

// A rule named call_F is the whole parenthesised argument list of the function F.
constexpr std::string_view expression_rules = R"(
bare_function: CURRENT_DATE | CURRENT_TIME | CURRENT_TIMESTAMP | LOCALTIME | LOCALTIMESTAMP
  | CURRENT_ROLE | CURRENT_USER | SESSION_USER | SYSTEM_USER | USER | CURRENT_CATALOG
  | CURRENT_SCHEMA
is_other: DOCUMENT | [NFC | NFD | NFKC | NFKD] NORMALIZED
  | JSON [VALUE | ARRAY | OBJECT | SCALAR] [<json_unique>]
call_coalesce: ( <expr>,... )
call_greatest: ( <expr>,... )
call_least: ( <expr>,... )
call_grouping: ( <expr>,... )
call_nullif: ( <expr> , <expr> )
call_normalize: ( <expr> [, {NFC | NFD | NFKC | NFKD}] )
call_treat: ( <expr> AS <result_type> )

json_format: FORMAT JSON [ENCODING <name>]
json_value: <expr> [<json_format>]
json_unique: {WITH | WITHOUT} UNIQUE [KEYS]
json_nulls: {NULL | ABSENT} ON NULL
json_returning: RETURNING <result_type> [<json_format>]
json_pair: <expr> [{VALUE | ':'} <json_value>]
json_path: <json_value> , <expr> [AS <name>] [PASSING {<json_value> AS <word>},...]
json_behavior: DEFAULT <expr> | ERROR | NULL | TRUE | FALSE | UNKNOWN | EMPTY [ARRAY | OBJECT]
json_handling: [{WITHOUT | WITH [CONDITIONAL | UNCONDITIONAL]} [ARRAY] WRAPPER]
  [{KEEP | OMIT} QUOTES [ON SCALAR STRING]] [{<json_behavior> ON {EMPTY | ERROR}}...]
json_columns: COLUMNS ( {NESTED [PATH] <string> [AS <name>] <json_columns>
  | <column> [EXISTS | <json_format>] [PATH <string>] <json_handling>},... )
call_json: ( <json_value> [<json_unique>] )
call_json_object: ( [!{RETURNING | )} <json_pair>,... [<json_nulls>] [<json_unique>]]
  [<json_returning>] )
call_json_objectagg: ( <json_pair> [<json_nulls>] [<json_unique>] [<json_returning>] )
call_json_array: ( [<query> [<json_format>] | !{RETURNING | )} <json_value>,... [<json_nulls>]]
  [<json_returning>] )
call_json_arrayagg: ( <json_value> [<order_by>] [<json_nulls>] [<json_returning>] )
call_json_serialize: ( <json_value> [<json_returning>] )
call_json_exists: ( <json_path> <json_handling> )
call_json_query: ( <json_path> [<json_returning>] <json_handling> )
call_json_value: ( <json_path> [<json_returning>] <json_handling> )
call_json_table: ( <json_path> <json_columns> <json_handling> )

xml_attributes: ( {<expr> [AS <word>]},... )
xml_passing: PASSING [BY {REF | VALUE}] <operand> [BY {REF | VALUE}]
call_xmlelement: ( NAME <word> [, XMLATTRIBUTES <xml_attributes>] [, <expr>,...] )
call_xmlexists: ( <operand> <xml_passing> )
call_xmlforest: <xml_attributes>
call_xmlparse: ( {DOCUMENT | CONTENT} <expr> [{PRESERVE | STRIP} WHITESPACE] )
call_xmlpi: ( NAME <word> [, <expr>] )
call_xmlroot: ( <expr> , VERSION {NO VALUE | <expr>} [, STANDALONE {YES | NO [VALUE]}] )
call_xmlserialize: ( {DOCUMENT | CONTENT} <expr> AS <result_type> [[NO] INDENT] )
call_xmltable: ( [XMLNAMESPACES ( {DEFAULT <operand> | <operand> AS <word>},... ) ,]
  <operand> <xml_passing> COLUMNS {<column> [{{PATH | DEFAULT} <operand> | [NOT] NULL}...]},... )

table_sample: TABLESAMPLE <qualified_name> ( <expr>,... ) [REPEATABLE ( <expr> )]
returning_aliases: WITH ( {{OLD | NEW} AS <name>},... )
current_of: WHERE CURRENT OF <name>
)";

constexpr std::string_view postgres_statements = R"(
generic_options: OPTIONS ( {[ADD | SET | DROP] <word> [<string>]},... )
table_modifier: FOREIGN
view_modifier: UNLOGGED
reference_columns: ( {[PERIOD !{, | )}] <name>},... )
key_modifier: NULLS [NOT] DISTINCT
key_column_ending: WITHOUT OVERLAPS
existing_index: USING INDEX <name>
constraint_option: [NOT] ENFORCED | INCLUDE <names> | USING INDEX TABLESPACE <name>
column_option: STORAGE <word> | COMPRESSION <word> | <generic_options>
index_element: <operand> [COLLATE <collation>] <conflict_key_option>
other_constraint: EXCLUDE [USING <name>] ( {<index_element> WITH <operator>},... )
  [<constraint_option>...] [WHERE ( <expr> )]
like_option: {INCLUDING | EXCLUDING} {COMMENTS | COMPRESSION | CONSTRAINTS | DEFAULTS | GENERATED
  | IDENTITY | INDEXES | STATISTICS | STORAGE | ALL}
partition_method: PARTITION BY {RANGE | LIST | HASH}
partition_bound: DEFAULT | FOR VALUES {IN ( <expr>,... ) | FROM ( <expr>,... ) TO ( <expr>,... )
  | WITH ( {<word> <number>},... )}
table_option: USING <name> | TABLESPACE <name> | SERVER <name> [<generic_options>]
view_option: USING <name> | TABLESPACE <name>
opaque_source: AS EXECUTE <name> [( <expr>,... )]

alter_rows: ATTACH PARTITION <table> <partition_bound>
  | DETACH PARTITION <table> [CONCURRENTLY | FINALIZE]
alter_other: OWNER TO <word> | SET TABLESPACE <name> | SET ACCESS METHOD <word>
  | SET WITHOUT {CLUSTER | OIDS} | CLUSTER ON <name> | [NO] INHERIT <table> | OF <table> | NOT OF
  | {ENABLE [ALWAYS | REPLICA] | DISABLE} {TRIGGER | RULE} <word>
  | {ENABLE | DISABLE | [NO] FORCE} ROW LEVEL SECURITY
  | REPLICA IDENTITY {DEFAULT | FULL | NOTHING | USING INDEX <name>}
  | ALTER CONSTRAINT <name> [{<constraint_option> | INHERIT}...] | <generic_options>
alter_column_other: SET COMPRESSION <word> | SET EXPRESSION AS ( <expr> )
  | DROP EXPRESSION [<if_exists>] | <generic_options>

object_modifier: CONSTRAINT | DEFAULT | TRUSTED | PROCEDURAL
object_kind: ACCESS METHOD | AGGREGATE | CAST | COLLATION | CONVERSION | DEFAULT PRIVILEGES | DOMAIN
  | EVENT TRIGGER | EXTENSION | FOREIGN {DATA WRAPPER | TABLE} | GROUP | LANGUAGE | LARGE OBJECT
  | OPERATOR | OWNED | POLICY | PROCEDURE | PUBLICATION | ROUTINE | RULE | SERVER | STATISTICS
  | SUBSCRIPTION | SYSTEM | TABLESPACE | TEXT SEARCH | TRANSFORM | TRIGGER
other_statement: CLOSE | CLUSTER | DECLARE | DISCARD | DO | FETCH | IMPORT FOREIGN SCHEMA | LISTEN
  | LOCK | MOVE | NOTIFY | REASSIGN OWNED | REFRESH MATERIALIZED VIEW | REINDEX | RELEASE
  | SAVEPOINT | SECURITY LABEL | UNLISTEN
drop_ending: {RESTART | CONTINUE} IDENTITY
)";

}  // namespace

void add_postgres_rules(SyntaxRules& rules) {
  rules.reserve(as_name | as_function | as_table_alias, R"(
      CURRENT_CATALOG CURRENT_DATE CURRENT_ROLE CURRENT_USER GRANT SESSION_USER SYSTEM_USER USER)");
  rules.reserve(as_name | as_table_alias,
                "CURRENT_SCHEMA CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");
  rules.reserve(as_column_alias, R"(
      ARRAY AS CHAR CHARACTER CREATE DAY EXCEPT FETCH FILTER FOR FROM GRANT GROUP HAVING HOUR
      INTERSECT INTO ISNULL LIMIT MINUTE MONTH NOTNULL OFFSET ON ORDER OVER OVERLAPS PRECISION
      RETURNING SECOND TO UNION VARYING WHERE WINDOW WITH WITHIN WITHOUT YEAR)");
  rules.add(expression_rules);
  rules.add(postgres_statements);
}

}  // namespace drumlin::sql

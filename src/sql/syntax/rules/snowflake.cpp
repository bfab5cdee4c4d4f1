// Snowflake's rules, from its SQL reference.
#include "sql/syntax/rules/rules.h"

namespace drumlin::sql {
namespace {

constexpr std::string_view snowflake_queries = R"(
type: DOUBLE PRECISION | {CHAR | CHARACTER | NCHAR} [VARYING] [<precision>]
  | {TIMESTAMP | TIME} [<precision>] [{WITH [LOCAL] | WITHOUT} TIME ZONE [<precision>]]
  | ARRAY ( <element_type> ) | OBJECT ( [{<word> <element_type>},...] )
  | MAP ( <type> , <element_type> ) | VECTOR ( <type> , <number> ) | INTERVAL <interval_unit>
  | !COMMENT <qualified_name> [( [<number> [, <signed>]] )]
element_type: <type> [NOT NULL]
precision: ( <number> )
typed_literal: DATE | TIME | TIMESTAMP | TIMESTAMP_LTZ | TIMESTAMP_NTZ | TIMESTAMP_TZ | DATETIME
  | DECFLOAT | UUID
interval_field: {YEAR | YEARS | QUARTER | QUARTERS | MONTH | MONTHS | WEEK | WEEKS | DAY | DAYS
  | HOUR | HOURS | MINUTE | MINUTES | SECOND | SECONDS} [( <number>,... )]
interval_unit: <interval_field> [TO <interval_field>]
bare_function: CURRENT_DATE | CURRENT_TIME | CURRENT_TIMESTAMP | CURRENT_USER | LOCALTIME
  | LOCALTIMESTAMP
collation: <string>
cast_ending: {RENAME | ADD} FIELDS
call_ending: FROM {FIRST | LAST} !!{IGNORE | RESPECT | OVER}
argument_prefix: TABLE !( | MODEL !!<name>

point_in_time: ( {TIMESTAMP | OFFSET | STATEMENT | STREAM | VERSION} '=>' <expr> )
table_version: [CHANGES ( INFORMATION '=>' <word> )] {AT | BEFORE} <point_in_time>
  [END <point_in_time>]
table_sample: {SAMPLE | TABLESAMPLE} [BERNOULLI | ROW | SYSTEM | BLOCK] ( <expr> [ROWS] )
  [{REPEATABLE | SEED} ( <expr> )]
stage_options: ( {<word> '=>' <expr>},... )
match_rows: ONE ROW PER MATCH
  | ALL ROWS PER MATCH [{SHOW | OMIT} EMPTY MATCHES | WITH UNMATCHED ROWS]
match_skip: AFTER MATCH SKIP {PAST LAST ROW | TO NEXT ROW | TO [FIRST | LAST] <name>}
row_pattern: {{^ | PERMUTE ( <row_pattern>,... ) | ( [<row_pattern>] ) | '{' - <row_pattern> - '}'
    | <variable>}
  [{+ | * | ? | '{' [<number>] [, [<number>]] '}'} [?]]}... ['|' <row_pattern>]
semantic_part: METRICS | DIMENSIONS | FACTS
semantic_view: SEMANTIC_VIEW ( <table>
  [{<semantic_part> {<expr> [AS <name> | !<semantic_part> <name>]},...}...]
  [WHERE <expr>] )
locking: FOR UPDATE [NOWAIT | WAIT <number>]
fetch_start: FETCH [FIRST | NEXT]
fetch_end: [<row_word>] [ONLY]
)";

constexpr std::string_view snowflake_statements = R"(
or_replace: OR ALTER
temporary: [LOCAL | GLOBAL | [PROCEDURE] SCOPED] {TEMPORARY | TEMP | VOLATILE} [READ ONLY]
table_modifier: TRANSIENT | HYBRID | ICEBERG | EXTERNAL | INTERACTIVE
view_modifier: SECURE | INTERACTIVE
dynamic_table: [TRANSIENT] DYNAMIC [ICEBERG] TABLE

value: <literal> | <parameter> | <stage> | <qualified_name> | ( [{<property> | <value> | ,}...] )
property: <word> = <value>
tags: {<qualified_name> = {<string> | <qualified_name> | <parameter>}},...
column_policy: MASKING POLICY <qualified_name> [USING ( <expr>,... )]
  | PROJECTION POLICY <qualified_name>
table_policy: {ROW ACCESS | STORAGE LIFECYCLE} POLICY <qualified_name> ON <names>
  | AGGREGATION POLICY <qualified_name> [ENTITY KEY <names>]
  | JOIN POLICY <qualified_name> [ALLOWED JOIN KEYS <names>]
constraint_option: [NOT] {ENFORCED | DEFERRABLE} | INITIALLY {DEFERRED | IMMEDIATE} | ENABLE
  | DISABLE | VALIDATE | NOVALIDATE | RELY | NORELY | COMMENT <string>
column_option: COLLATE <string> | [WITH] {<column_policy> | {TAG | CONTACT} ( <tags> )}
  | [FOREIGN KEY] <references> | CHECK ( <expr> ) | <constraint_option>
autoincrement: {AUTOINCREMENT | IDENTITY}
  [( <signed> , <signed> ) | {START [WITH | =] <signed> | INCREMENT [BY | =] <signed>}...]
  [ORDER | NOORDER]
other_constraint: INDEX <name> <names> [INCLUDE <names>]
table_option: [WITH] {<table_policy> | {TAG | CONTACT} ( <tags> ) | <property> [, !!<property>]}
  | COPY {GRANTS | TAGS} | COMMENT <string> | <table_version> | REQUIRE USER
  | {IMMUTABLE | FROZEN} WHERE ( <expr> ) | BACKFILL FROM <table>
  | EXECUTE AS USER <name> [USE SECONDARY ROLES <word>,...] | ON COMMIT PRESERVE ROWS
view_option: <table_option>
opaque_source: USING TEMPLATE <expr>

search_targets: SEARCH OPTIMIZATION [ON <expr>,...]
alter_rows: SWAP WITH <table>
alter_other: SET {TAG <tags> | CONTACT <tags> | <table_policy> [FORCE] | {<property> [,]}...}
  | UNSET {TAG <qualified_name>,... | {AGGREGATION | JOIN} POLICY | CONTACT <word>,... | <word>,...}
  | CLUSTER BY [LINEAR] ( <expr>,... ) | {SUSPEND | RESUME} RECLUSTER | DROP CLUSTERING KEY
  | RECLUSTER [<property>] [WHERE <expr>] | {ADD | DROP} <search_targets> | ADD <table_policy>
  | DROP {ROW ACCESS POLICY <qualified_name> | ALL ROW ACCESS POLICIES | STORAGE LIFECYCLE POLICY}
  | {ADD | DROP} DATA METRIC FUNCTION <qualified_name> ON ( [<name>,...] )
  | RENAME CONSTRAINT <name> TO <name>
  | {ALTER | MODIFY} {CONSTRAINT <name> | PRIMARY KEY | {UNIQUE | FOREIGN KEY} <names>}
    <constraint_option>...
unnamed_constraint: PRIMARY KEY | {UNIQUE | FOREIGN KEY} <names>
alter_column_other: COMMENT <string> | SET {<column_policy> [FORCE] | TAG <tags>}
  | UNSET {COMMENT | {MASKING | PROJECTION} POLICY | TAG <qualified_name>}
type_change: [[SET DATA] TYPE]

object_modifier: <temporary> | SECURE | TRANSIENT | EXTERNAL | AGGREGATE
object_kind: ACCOUNT | AGENT | ALERT | APPLICATION | COMPUTE POOL | CONNECTION | CONTACT
  | CORTEX SEARCH SERVICE | DATA METRIC FUNCTION | DATASET | FILE FORMAT | LISTING | MODEL
  | NOTEBOOK
  | PIPE | PROCEDURE | RESOURCE MONITOR | SECRET | SEQUENCE | SERVICE | SESSION | SHARE | SNAPSHOT
  | STAGE | STREAM | STREAMLIT | TAG | TASK | TYPE | [EXTERNAL] VOLUME | WAREHOUSE
  | {DYNAMIC | EVENT | EXTERNAL | ICEBERG} TABLE | SEMANTIC VIEW | {GIT | IMAGE} REPOSITORY
  | {FAILOVER | REPLICATION} GROUP | NETWORK RULE
  | <word> [ACCESS | LIFECYCLE] {POLICY | INTEGRATION}
other_statement: CALL | COMMENT | COPY {INTO | FILES} | DECLARE | DEFINE | DESCRIBE | DESC | EXECUTE
  | GET | LIST | LS | PUT | REMOVE | RM | UNDROP | UNSET | USE
schema_statement: USE SCHEMA | USE !!{<name> '.'}
)";

}  // namespace

void add_snowflake_rules(SyntaxRules& rules) {
  constexpr unsigned as_alias = as_column_alias | as_table_alias;
  rules.reserve(as_name | as_alias | as_function, R"(
      ALL ALTER AND ANY AS BETWEEN BY CHECK COLUMN CONNECT CREATE CURRENT DELETE DISTINCT DROP ELSE
      EXISTS FOLLOWING FOR FROM GRANT GROUP HAVING IN INCREMENT INTERSECT INTO IS MINUS NOT NULL OF
      ON OR ORDER QUALIFY REVOKE ROW ROWS SAMPLE SELECT SET SOME START TABLESAMPLE THEN TO TRIGGER
      UNION UNIQUE UPDATE VALUES WHENEVER WHERE WITH)");
  rules.reserve(as_name | as_alias, "ILIKE INSERT LIKE REGEXP RLIKE TABLE");
  rules.reserve(as_alias, "EXCEPT FETCH LIMIT OFFSET WHEN");
  rules.reserve(as_table_alias, R"(
      ASOF CROSS DIRECTED FULL INNER JOIN LATERAL LEFT MATCH_CONDITION MATCH_RECOGNIZE NATURAL PIVOT
      RIGHT UNPIVOT USING WINDOW)");
  rules.add(snowflake_queries);
  rules.add(snowflake_statements);
}

}  // namespace drumlin::sql

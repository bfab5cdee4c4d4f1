// ClickHouse's rules. It reserves no word as a name, only some as an alias without AS.
#include "sql/syntax/rules/rules.h"

namespace drumlin::sql {
namespace {

constexpr std::string_view clickhouse_queries = R"(
type: <type_word> [( [<type_argument>,... [,]] )] [SIGNED | UNSIGNED]
type_word: DOUBLE PRECISION
  | [NATIONAL] {CHAR | CHARACTER | NCHAR | BINARY} [VARYING | LARGE OBJECT]
  | !{NOT | NULL | DEFAULT | MATERIALIZED | EPHEMERAL | ALIAS | AUTO_INCREMENT | PRIMARY | COMMENT
    | CODEC} <word>
type_argument: <string> [= <signed>] | <signed> | '[' [<literal>,...] ']' | SKIP REGEXP <string>
  | SKIP <qualified_name> | <word> = <literal> | <qualified_name> <type> | <type>
typed_literal: DATE | TIMESTAMP
interval_unit: NANOSECOND | NANOSECONDS | NS | MICROSECOND | MICROSECONDS | MCS | MILLISECOND
  | MILLISECONDS | MS | SECOND | SECONDS | SS | S | MINUTE | MINUTES | MI | N
  | HOUR | HOURS | HH | H
  | DAY | DAYS | DD | D | WEEK | WEEKS | WK | WW | MONTH | MONTHS | MM | M | QUARTER | QUARTERS | QQ
  | Q | YEAR | YEARS | YYYY | YY | SQL_TSI_SECOND | SQL_TSI_MINUTE | SQL_TSI_HOUR | SQL_TSI_DAY
  | SQL_TSI_WEEK | SQL_TSI_MONTH | SQL_TSI_QUARTER | SQL_TSI_YEAR
setting_value: <literal> | <parameter> | <word> [( [<expr>,...] )]
  | '[' [<setting_value>,...] ']' | ( <setting_value>,... )
  | '{' [{<string> ':' <setting_value>},...] '}'
settings: SETTINGS {<qualified_name> = <setting_value>},...

ratio: <number> [/ <number>]
table_sample: SAMPLE <ratio> [OFFSET <ratio>]
cte_hint: MATERIALIZED
order_collation: COLLATE <string>
interpolate: INTERPOLATE [( [{<name> [AS <expr>]},...] )]
fetch_start: FETCH {FIRST | NEXT}
fetch_end: <row_word> {ONLY | WITH TIES}
limit_ending: WITH TIES
described_query: EXPLAIN [AST | SYNTAX | QUERY TREE | PLAN | PIPELINE | ESTIMATE]
  [{<word> = <literal>},...]
query_ending: [INTO OUTFILE <string> [{AND STDOUT | APPEND | TRUNCATE}...]
    [COMPRESSION <string> [LEVEL <number>]]]
  [FORMAT <word> [<settings>] | <settings> [FORMAT <word>]]
)";

constexpr std::string_view clickhouse_statements = R"(
partition: PARTITION {ALL | ID <string> | <expr>} | PART <string>
in_partition: IN <partition>
cluster: ON CLUSTER {<name> | <string>}
insert_file: FROM INFILE <string> [COMPRESSION <string>]

temporary: TEMPORARY
table_uuid: UUID <string>
codec: CODEC ( <expr>,... )
column_option: COMMENT <string> | <codec> | STATISTICS ( <expr>,... ) | TTL <expr> | AUTO_INCREMENT
  | COLLATE <word> | SETTINGS ( {<word> = <setting_value>},... )
index: <expr> TYPE <word> [( [<expr>,...] )] [GRANULARITY <number>]
projection: {( <query> ) | INDEX <expr>,... TYPE <word>}
  [WITH SETTINGS ( {<word> = <setting_value>},... )]
other_constraint: INDEX [<if_not_exists>] <name> !{, | )} <index>
  | PROJECTION [<if_not_exists>] <name> <projection> | ASSUME <expr>
ttl: {<expr> [DELETE | TO {DISK | VOLUME} [<if_exists>] <string> | RECOMPRESS <codec>]
  [WHERE <expr>] [GROUP BY <expr>,... [SET {<name> = <expr>},...]]},...
table_option: SAMPLE BY <expr> | TTL <ttl> | COMMENT <string>
duration: {<number> <interval_unit>}...
refresh: REFRESH {EVERY | AFTER} <duration> [OFFSET <duration>] [RANDOMIZE FOR <duration>]
  [DEPENDS ON <table>,...] [<settings>] [APPEND]
security: DEFINER [=] {<word> | <string>} | SQL SECURITY {DEFINER | INVOKER | NONE}
view_option: <refresh> | <security> | POPULATE | EMPTY | <table_option>
view_ending: COMMENT <string>
data_ending: COMMENT <string>

column_position: FIRST | AFTER <qualified_name>
alter_rows: {DROP [DETACHED] | DETACH | FORGET} <partition>
  | {ATTACH | REPLACE} <partition> [FROM <table>]
  | MOVE <partition> TO TABLE <table>
  | {CLEAR | MATERIALIZE} COLUMN [<if_exists>] <qualified_name> [<in_partition>]
  | MODIFY TTL <ttl> | MATERIALIZE TTL [<in_partition>] | MODIFY QUERY <query>
  | DELETE [<in_partition>] WHERE <expr>
  | UPDATE {<qualified_name> = <expr>},... [<in_partition>] WHERE <expr>
alter_other: COMMENT COLUMN [<if_exists>] <qualified_name> <string>
  | MODIFY COLUMN [<if_exists>] <qualified_name>
    {REMOVE {MATERIALIZED | ALIAS | EPHEMERAL | CODEC | COMMENT | TTL | SETTINGS}
    | MODIFY SETTING {<word> = <setting_value>},... | RESET SETTING <word>,...}
  | MODIFY {{ORDER | SAMPLE} BY <expr> | COMMENT <string> | <refresh> | <security>...
    | SETTING {<word> = <setting_value>},...}
  | RESET SETTING <word>,... | REMOVE {TTL | SAMPLE BY}
  | ADD <other_constraint> [<column_position>]
  | {DROP | CLEAR | MATERIALIZE} {INDEX | PROJECTION} [<if_exists>] <name> [<in_partition>]
  | {ADD | MODIFY} STATISTICS [<if_not_exists>] <name>,... TYPE <expr>,...
  | {DROP | CLEAR | MATERIALIZE} STATISTICS [<if_exists>] <name>,... [<in_partition>]
  | MOVE <partition> TO {DISK | VOLUME | SHARD} <string> | FETCH <partition> FROM <string>
  | {FREEZE | UNFREEZE} [<partition>] [WITH NAME <string>]
  | APPLY {DELETED MASK | PATCHES} [<in_partition>]
type_change: TYPE

object_kind: DICTIONARY | NAMED COLLECTION | [ROW | MASKING] POLICY | QUOTA | [SETTINGS] PROFILE
  | {LIVE | WINDOW} VIEW | RESOURCE | WORKLOAD
object_modifier: UNIQUE
other_statement: ATTACH | BACKUP | CHECK | DESCRIBE | DESC | DETACH | EXCHANGE | EXISTS | KILL
  | MOVE | OPTIMIZE | RENAME | RESTORE | SYSTEM | UNDROP | WATCH | REPLACE DICTIONARY
drop_ending: <cluster> | SYNC | NO DELAY | <settings>
schema_statement: {CREATE | DROP} DATABASE | USE
)";

}  // namespace

void add_clickhouse_rules(SyntaxRules& rules) {
  rules.reserve(as_column_alias | as_table_alias, R"(
      ALL AND ANTI ANY ARRAY AS ASOF BETWEEN CROSS EXCEPT FINAL FORMAT FROM FULL GLOBAL GROUP HAVING
      ILIKE INNER INTERSECT INTO JOIN LEFT LIKE LIMIT NOT OFFSET ON ONLY OR ORDER PASTE PREWHERE
      QUALIFY RIGHT SAMPLE SELECT SEMI SETTINGS UNION USING WHERE WINDOW WITH)");
  rules.add(clickhouse_queries);
  rules.add(clickhouse_statements);
}

}  // namespace drumlin::sql

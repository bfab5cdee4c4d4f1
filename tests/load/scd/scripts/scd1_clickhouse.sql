CREATE TABLE analytics._drumlin_scd_20e92022_00000000_source ENGINE = MergeTree ORDER BY tuple() AS
SELECT customer_id, email, mrr FROM raw.customers;

INSERT INTO analytics.dim_customer (customer_id, email, mrr)
-- An empty table takes every row, which leaves nothing to compare
SELECT *
FROM (
  SELECT customer_id, email, mrr
  FROM (
    SELECT customer_id, email, mrr
    FROM analytics._drumlin_scd_20e92022_00000000_source
  ) AS s
  SETTINGS join_use_nulls = 1, join_default_strictness = 'ALL', prefer_column_name_to_alias = 1,
    aggregate_functions_null_for_empty = 0, output_format_decimal_trailing_zeros = 0,
    select_sequential_consistency = 1, count_distinct_implementation = 'uniqExact'
) AS first_rows
WHERE NOT EXISTS (SELECT 1 FROM analytics.dim_customer)
SETTINGS insert_deduplicate = 0, max_insert_threads = 1,
  min_insert_block_size_rows = 1000000000000, min_insert_block_size_bytes = 0;

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_draft ENGINE = MergeTree ORDER BY tuple() AS
-- The rows to write
WITH staged AS (
  SELECT
    COALESCE(s.customer_id, t.customer_id) AS customer_id,
    s.email AS email,
    s.mrr AS mrr,
    CASE WHEN s.customer_id IS NULL THEN 'delete' ELSE 'upsert' END AS _drumlin_operation
  FROM (
    SELECT customer_id, email, mrr
    FROM analytics._drumlin_scd_20e92022_00000000_source
  ) AS s
  FULL JOIN (SELECT customer_id, email, mrr FROM analytics.dim_customer AS t) AS t ON t.customer_id = s.customer_id
  WHERE CASE
    WHEN s.customer_id IS NULL THEN TRUE
    ELSE (
      t.customer_id IS NULL
      OR s.email IS DISTINCT FROM t.email
      OR s.mrr IS DISTINCT FROM t.mrr
    )
  END
)
SELECT
  s.customer_id AS customer_id,
  s.email AS email,
  s.mrr AS mrr,
  hex(sipHash128(toString(tuple(t.customer_id)))) AS _drumlin_id,
  CASE
    WHEN t.customer_id IS NULL THEN 'insert'
    WHEN s._drumlin_operation = 'delete' THEN 'remove'
    ELSE 'amend'
  END AS _drumlin_action,
  CASE
    WHEN t.customer_id IS NULL THEN 'inserted'
    WHEN s._drumlin_operation = 'delete' THEN 'deleted'
    ELSE 'updated'
  END AS _drumlin_outcome,
  0 AS _drumlin_adopted
FROM staged AS s
LEFT JOIN analytics.dim_customer AS t ON t.customer_id = s.customer_id
SETTINGS join_use_nulls = 1, join_default_strictness = 'ALL', prefer_column_name_to_alias = 1,
  aggregate_functions_null_for_empty = 0, output_format_decimal_trailing_zeros = 0,
  select_sequential_consistency = 1, count_distinct_implementation = 'uniqExact';

RENAME TABLE
  analytics._drumlin_scd_20e92022_00000000_draft TO analytics._drumlin_scd_20e92022_00000000_changes;

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_lookup ENGINE = Join(ANY, LEFT, _drumlin_id) SETTINGS join_use_nulls = 0 AS
SELECT _drumlin_id, _drumlin_action, email, mrr
FROM analytics._drumlin_scd_20e92022_00000000_changes
WHERE _drumlin_action = 'amend';

ALTER TABLE analytics.dim_customer
UPDATE
  email = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'email',
    hex(sipHash128(toString(tuple(customer_id))))
  ),
  mrr = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'mrr',
    hex(sipHash128(toString(tuple(customer_id))))
  )
WHERE hex(sipHash128(toString(tuple(customer_id)))) IN (
  SELECT _drumlin_id
  FROM analytics._drumlin_scd_20e92022_00000000_changes
  WHERE _drumlin_action = 'amend'
)
SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1;

INSERT INTO analytics.dim_customer (customer_id, email, mrr)
SELECT customer_id, email, mrr
FROM analytics._drumlin_scd_20e92022_00000000_changes
WHERE _drumlin_action = 'insert'
SETTINGS insert_deduplicate = 0, max_insert_threads = 1,
  min_insert_block_size_rows = 1000000000000, min_insert_block_size_bytes = 0;

ALTER TABLE analytics.dim_customer DELETE
WHERE hex(sipHash128(toString(tuple(customer_id)))) IN (
  SELECT _drumlin_id
  FROM analytics._drumlin_scd_20e92022_00000000_changes
  WHERE _drumlin_action = 'remove'
)
SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_source;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_changes;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_lookup;

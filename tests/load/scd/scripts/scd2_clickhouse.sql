CREATE TABLE analytics._drumlin_scd_20e92022_00000000_source ENGINE = MergeTree ORDER BY tuple() AS
SELECT customer_id, email, mrr FROM raw.customers;

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_clock ENGINE = MergeTree ORDER BY tuple() AS
SELECT now64(6, 'UTC') AS effective_time;

INSERT INTO analytics.dim_customer (
  customer_id,
  email,
  mrr,
  scd_hash,
  scd_is_active,
  scd_effective_start,
  scd_effective_end
)
-- An empty table takes every row, which leaves nothing to compare
SELECT *
FROM (
  SELECT
    customer_id,
    email,
    mrr,
    '1:2f52ca01:' || lower(hex(MD5(CONCAT(
      COALESCE('"' || REPLACE(toString(email), '"', '""') || '",', ','),
      COALESCE('"' || toString(mrr) || '",', ',')
    )))) AS scd_hash,
    TRUE AS scd_is_active,
    (SELECT effective_time FROM analytics._drumlin_scd_20e92022_00000000_clock) AS scd_effective_start,
    defaultValueOfTypeName('Nullable(DateTime64(6, ''UTC''))') AS scd_effective_end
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

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_staged ENGINE = MergeTree ORDER BY tuple() AS
-- What the source says that the current versions do not
SELECT
  COALESCE(s.customer_id, t.customer_id) AS customer_id,
  s.email AS email,
  s.mrr AS mrr,
  CASE WHEN s.customer_id IS NULL THEN 'delete' ELSE 'upsert' END AS _drumlin_operation,
  (SELECT effective_time FROM analytics._drumlin_scd_20e92022_00000000_clock) AS _drumlin_at
FROM (
  SELECT customer_id, email, mrr
  FROM analytics._drumlin_scd_20e92022_00000000_source
) AS s
FULL JOIN (
  SELECT
    customer_id,
    email,
    mrr,
    (
      COALESCE(SUBSTR(scd_hash, 1, 11), '') <> '1:2f52ca01:'
      OR scd_effective_start IS NULL
    ) AS _drumlin_stale
  FROM analytics.dim_customer AS t
  WHERE (scd_effective_end IS NULL OR scd_effective_end >= toDateTime64('2099-12-31 00:00:00', 6, 'UTC'))
    AND COALESCE(scd_is_active, TRUE)
) AS t ON t.customer_id = s.customer_id
WHERE CASE
  WHEN s.customer_id IS NULL THEN TRUE
  ELSE (
    t.customer_id IS NULL
    OR t._drumlin_stale
    OR s.email IS DISTINCT FROM t.email
    OR s.mrr IS DISTINCT FROM t.mrr
  )
END
SETTINGS join_use_nulls = 1, join_default_strictness = 'ALL', prefer_column_name_to_alias = 1,
  aggregate_functions_null_for_empty = 0, output_format_decimal_trailing_zeros = 0,
  select_sequential_consistency = 1, count_distinct_implementation = 'uniqExact';

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_touched ENGINE = MergeTree ORDER BY tuple() AS
-- The stored versions of those keys, and of rows to adopt
WITH touched_keys AS (
  SELECT customer_id FROM analytics._drumlin_scd_20e92022_00000000_staged
  UNION DISTINCT
  SELECT customer_id
  FROM analytics.dim_customer AS t
  WHERE (scd_hash IS NULL OR scd_effective_start IS NULL)
),
stored AS (
  -- The start of a hash says how many tracked columns the row was compared on
  SELECT
    t.customer_id AS customer_id,
    t.email AS email,
    t.mrr AS mrr,
    t.scd_hash AS scd_hash,
    t.scd_is_active AS scd_is_active,
    t.scd_effective_start AS scd_effective_start,
    t.scd_effective_end AS scd_effective_end,
    'version' AS _drumlin_kind,
    CASE
      WHEN NOT (t.scd_effective_end IS NULL OR t.scd_effective_end >= toDateTime64('2099-12-31 00:00:00', 6, 'UTC'))
        THEN t.scd_effective_end
    END AS _drumlin_end,
    CASE COALESCE(SUBSTR(t.scd_hash, 1, 11), '')
      WHEN '1:99aa06d3:' THEN 0
      WHEN '1:20b6f0cd:' THEN 1
      WHEN '1:2f52ca01:' THEN 2
    END AS _drumlin_compared
  FROM analytics.dim_customer AS t
  JOIN touched_keys AS k ON k.customer_id = t.customer_id
  WHERE CASE
    WHEN (t.scd_effective_end IS NULL OR t.scd_effective_end >= toDateTime64('2099-12-31 00:00:00', 6, 'UTC'))
      THEN COALESCE(t.scd_is_active, TRUE)
    ELSE COALESCE(t.scd_effective_start < t.scd_effective_end, TRUE)
  END
),
compared AS (
  -- A digit per tracked column: 1 if it is new to the row, and so is filled in place
  SELECT
    *,
    MAX(COALESCE(_drumlin_end, scd_effective_start)) OVER (PARTITION BY customer_id) AS _drumlin_latest,
    CONCAT(
      CASE
        WHEN COALESCE(_drumlin_compared < 1 AND email IS NULL, COUNT(email) OVER alike = 0)
          THEN '1'
        ELSE '0'
      END,
      CASE
        WHEN COALESCE(_drumlin_compared < 2 AND mrr IS NULL, COUNT(mrr) OVER alike = 0)
          THEN '1'
        ELSE '0'
      END
    ) AS _drumlin_new
  FROM stored
  WINDOW alike AS (PARTITION BY CASE WHEN scd_hash LIKE '1:%' THEN COALESCE(SUBSTR(scd_hash, 1, 11), '') ELSE '' END)
),
started AS (
  -- An adopted row starts in 1970, or after the history that its key has
  SELECT
    *,
    CASE
      WHEN scd_effective_start IS NOT NULL THEN scd_effective_start
      WHEN _drumlin_end IS NOT NULL THEN toDateTime64('1970-01-01 00:00:00', 6, 'UTC')
      WHEN _drumlin_latest IS NULL THEN toDateTime64('1970-01-01 00:00:00', 6, 'UTC')
      ELSE GREATEST(
        (SELECT effective_time FROM analytics._drumlin_scd_20e92022_00000000_clock),
        _drumlin_latest + INTERVAL 1 MICROSECOND
      )
    END AS _drumlin_start
  FROM compared
)
SELECT
  *,
  LEAD(toNullable(_drumlin_start)) OVER (PARTITION BY customer_id ORDER BY _drumlin_start) AS _drumlin_next
FROM started
SETTINGS join_use_nulls = 1, join_default_strictness = 'ALL', prefer_column_name_to_alias = 1,
  aggregate_functions_null_for_empty = 0, output_format_decimal_trailing_zeros = 0,
  select_sequential_consistency = 1, count_distinct_implementation = 'uniqExact';

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_draft ENGINE = MergeTree ORDER BY tuple() AS
-- The versions that those keys should have: those to write
WITH placed AS (
  -- A staged row ends the last version if a tracked column differs, unless that is new
  SELECT
    s.customer_id AS customer_id,
    s.email AS email,
    s.mrr AS mrr,
    CASE
      WHEN s._drumlin_at <= GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start))
        THEN GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start)) + INTERVAL 1 MICROSECOND
      ELSE s._drumlin_at
    END AS _drumlin_at,
    o._drumlin_start AS _drumlin_origin,
    CASE
      WHEN s._drumlin_operation = 'delete' THEN 'deleted'
      WHEN o.customer_id IS NULL OR o._drumlin_end IS NOT NULL THEN 'inserted'
      WHEN s.email IS DISTINCT FROM o.email
        AND SUBSTR(o._drumlin_new, 1, 1) <> '1' THEN 'updated'
      WHEN s.mrr IS DISTINCT FROM o.mrr
        AND SUBSTR(o._drumlin_new, 2, 1) <> '1' THEN 'updated'
      ELSE 'filled'
    END AS _drumlin_effect
  FROM (
    SELECT
      *,
      ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY _drumlin_at) AS _drumlin_repeat
    FROM analytics._drumlin_scd_20e92022_00000000_staged
  ) AS s
  LEFT JOIN (
    SELECT *
    FROM analytics._drumlin_scd_20e92022_00000000_touched
    WHERE _drumlin_next IS NULL
  ) AS o ON o.customer_id = s.customer_id
  WHERE s._drumlin_repeat < 2
),
versions AS (
  -- The stored versions that keep their values, and those that take a staged row
  SELECT
    o.customer_id AS customer_id,
    o.email AS email,
    o.mrr AS mrr,
    o._drumlin_start AS _drumlin_start,
    CASE
      WHEN o._drumlin_end < o._drumlin_next THEN o._drumlin_end
      ELSE COALESCE(o._drumlin_next, o._drumlin_end, p._drumlin_at)
    END AS _drumlin_end,
    o._drumlin_kind AS _drumlin_kind,
    o._drumlin_start AS _drumlin_origin,
    CASE
      WHEN o._drumlin_end IS NULL AND p._drumlin_effect = 'deleted' THEN 'deleted'
    END AS _drumlin_outcome
  FROM analytics._drumlin_scd_20e92022_00000000_touched AS o
  LEFT JOIN placed AS p ON p.customer_id = o.customer_id AND p._drumlin_origin = o._drumlin_start
  WHERE COALESCE(p._drumlin_effect, '') <> 'filled'
  UNION ALL
  SELECT
    customer_id,
    email,
    mrr,
    CASE WHEN _drumlin_effect = 'filled' THEN _drumlin_origin ELSE _drumlin_at END,
    NULL,
    'upsert',
    _drumlin_origin,
    _drumlin_effect
  FROM placed
  WHERE _drumlin_effect <> 'deleted'
),
changes AS (
  -- Each version beside the stored row that it is, or follows
  SELECT
    v.customer_id AS customer_id,
    v.email AS email,
    v.mrr AS mrr,
    CASE
      WHEN NOT (
        v._drumlin_kind IN ('upsert', 'late') OR (o.scd_hash IS NULL OR o.scd_effective_start IS NULL)
      ) THEN o.scd_hash
      ELSE CASE
        WHEN v._drumlin_kind IN ('upsert', 'late') THEN '1:2f52ca01:'
        ELSE '1:00000000:'
      END || lower(hex(MD5(CONCAT(
        COALESCE('"' || REPLACE(toString(v.email), '"', '""') || '",', ','),
        COALESCE('"' || toString(v.mrr) || '",', ',')
      ))))
    END AS scd_hash,
    CASE WHEN v._drumlin_end IS NULL THEN TRUE ELSE FALSE END AS scd_is_active,
    v._drumlin_start AS scd_effective_start,
    v._drumlin_end AS scd_effective_end,
    hex(sipHash128(toString(tuple(o.customer_id, sipHash128(toDateTime64(o.scd_effective_start, 6, 'UTC')))))) AS _drumlin_id,
    CASE
      WHEN o.customer_id IS NULL THEN 'insert'
      WHEN v._drumlin_start <> o._drumlin_start THEN 'follow'
      WHEN (o.scd_hash IS NULL OR o.scd_effective_start IS NULL) THEN 'amend'
      WHEN v._drumlin_kind IN ('upsert', 'late') AND COALESCE(SUBSTR(o.scd_hash, 1, 11), '') <> '1:2f52ca01:'
        THEN 'amend'
      WHEN v.email IS DISTINCT FROM o.email THEN 'amend'
      WHEN v.mrr IS DISTINCT FROM o.mrr THEN 'amend'
      WHEN v._drumlin_end IS DISTINCT FROM o._drumlin_end THEN 'close'
    END AS _drumlin_action,
    v._drumlin_outcome AS _drumlin_outcome,
    CASE
      WHEN v._drumlin_start = o._drumlin_start AND (o.scd_hash IS NULL OR o.scd_effective_start IS NULL)
        THEN 1
      ELSE 0
    END AS _drumlin_adopted
  FROM versions AS v
  LEFT JOIN analytics._drumlin_scd_20e92022_00000000_touched AS o ON o.customer_id = v.customer_id AND o._drumlin_start = v._drumlin_origin
)
SELECT * FROM changes WHERE _drumlin_action IS NOT NULL
SETTINGS join_use_nulls = 1, join_default_strictness = 'ALL', prefer_column_name_to_alias = 1,
  aggregate_functions_null_for_empty = 0, output_format_decimal_trailing_zeros = 0,
  select_sequential_consistency = 1, count_distinct_implementation = 'uniqExact';

RENAME TABLE
  analytics._drumlin_scd_20e92022_00000000_draft TO analytics._drumlin_scd_20e92022_00000000_changes;

CREATE TABLE analytics._drumlin_scd_20e92022_00000000_lookup ENGINE = Join(ANY, LEFT, _drumlin_id) SETTINGS join_use_nulls = 0 AS
SELECT
  _drumlin_id,
  _drumlin_action,
  email,
  mrr,
  scd_hash,
  scd_is_active,
  scd_effective_start,
  scd_effective_end
FROM analytics._drumlin_scd_20e92022_00000000_changes
WHERE _drumlin_action IN ('close', 'amend');

ALTER TABLE analytics.dim_customer
UPDATE
  scd_is_active = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'scd_is_active',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  ),
  scd_effective_end = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'scd_effective_end',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  )
WHERE hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC')))))) IN (
    SELECT _drumlin_id
    FROM analytics._drumlin_scd_20e92022_00000000_changes
    WHERE _drumlin_action = 'close'
  )
  AND CASE
    WHEN (scd_effective_end IS NULL OR scd_effective_end >= toDateTime64('2099-12-31 00:00:00', 6, 'UTC'))
      THEN COALESCE(scd_is_active, TRUE)
    ELSE COALESCE(scd_effective_start < scd_effective_end, TRUE)
  END
SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1;

ALTER TABLE analytics.dim_customer
UPDATE
  email = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'email',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  ),
  mrr = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'mrr',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  ),
  scd_hash = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'scd_hash',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  ),
  scd_is_active = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'scd_is_active',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  ),
  scd_effective_start = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'scd_effective_start',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  ),
  scd_effective_end = joinGet(
    'analytics._drumlin_scd_20e92022_00000000_lookup', 'scd_effective_end',
    hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC'))))))
  )
WHERE hex(sipHash128(toString(tuple(customer_id, sipHash128(toDateTime64(scd_effective_start, 6, 'UTC')))))) IN (
    SELECT _drumlin_id
    FROM analytics._drumlin_scd_20e92022_00000000_changes
    WHERE _drumlin_action = 'amend'
  )
  AND CASE
    WHEN (scd_effective_end IS NULL OR scd_effective_end >= toDateTime64('2099-12-31 00:00:00', 6, 'UTC'))
      THEN COALESCE(scd_is_active, TRUE)
    ELSE COALESCE(scd_effective_start < scd_effective_end, TRUE)
  END
SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1;

INSERT INTO analytics.dim_customer (
  customer_id,
  email,
  mrr,
  scd_hash,
  scd_is_active,
  scd_effective_start,
  scd_effective_end
)
SELECT
  customer_id,
  email,
  mrr,
  scd_hash,
  scd_is_active,
  scd_effective_start,
  scd_effective_end
FROM analytics._drumlin_scd_20e92022_00000000_changes
WHERE _drumlin_action IN ('insert', 'follow')
SETTINGS insert_deduplicate = 0, max_insert_threads = 1,
  min_insert_block_size_rows = 1000000000000, min_insert_block_size_bytes = 0;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_source;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_clock;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_staged;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_touched;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_changes;

DROP TABLE IF EXISTS analytics._drumlin_scd_20e92022_00000000_lookup;

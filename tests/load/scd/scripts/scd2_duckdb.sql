CREATE TEMPORARY TABLE _drumlin_scd_source AS
SELECT customer_id, email, mrr FROM raw.customers;

BEGIN;

CREATE TABLE analytics._drumlin_scd_lock_dim_customer (held BOOLEAN);

DROP TABLE analytics._drumlin_scd_lock_dim_customer;

CREATE TEMPORARY TABLE _drumlin_scd_clock AS
SELECT CURRENT_TIMESTAMP AS effective_time;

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
    '1:2f52ca01:' || MD5(CONCAT(
      COALESCE('"' || REPLACE(email, '"', '""') || '",', ','),
      COALESCE('"' || RTRIM(RTRIM(CAST(mrr AS VARCHAR), '0'), '.') || '",', ',')
    )) AS scd_hash,
    TRUE AS scd_is_active,
    (SELECT effective_time FROM _drumlin_scd_clock) AS scd_effective_start,
    CAST(NULL AS TIMESTAMP WITH TIME ZONE) AS scd_effective_end
  FROM (SELECT customer_id, email, mrr FROM _drumlin_scd_source) AS s
) AS first_rows
WHERE NOT EXISTS (SELECT 1 FROM analytics.dim_customer);

CREATE TEMPORARY TABLE _drumlin_scd_staged AS
-- What the source says that the current versions do not
SELECT
  COALESCE(s.customer_id, t.customer_id) AS customer_id,
  s.email AS email,
  s.mrr AS mrr,
  CASE WHEN s.customer_id IS NULL THEN 'delete' ELSE 'upsert' END AS _drumlin_operation,
  (SELECT effective_time FROM _drumlin_scd_clock) AS _drumlin_at
FROM (SELECT customer_id, email, mrr FROM _drumlin_scd_source) AS s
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
  WHERE (scd_effective_end IS NULL OR scd_effective_end >= TIMESTAMPTZ '2099-12-31 00:00:00+00:00')
    AND COALESCE(scd_is_active, TRUE)
) AS t ON t.customer_id = s.customer_id
WHERE CASE
  WHEN s.customer_id IS NULL THEN TRUE
  ELSE (
    t.customer_id IS NULL
    OR t._drumlin_stale
    OR s.email COLLATE C IS DISTINCT FROM t.email COLLATE C
    OR s.mrr IS DISTINCT FROM t.mrr
  )
END;

CREATE TEMPORARY TABLE _drumlin_scd_touched AS
-- The stored versions of those keys, and of rows to adopt
WITH touched_keys AS (
  SELECT customer_id FROM _drumlin_scd_staged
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
      WHEN NOT (t.scd_effective_end IS NULL OR t.scd_effective_end >= TIMESTAMPTZ '2099-12-31 00:00:00+00:00')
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
    WHEN (t.scd_effective_end IS NULL OR t.scd_effective_end >= TIMESTAMPTZ '2099-12-31 00:00:00+00:00')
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
      WHEN _drumlin_end IS NOT NULL THEN TIMESTAMPTZ '1970-01-01 00:00:00+00:00'
      WHEN _drumlin_latest IS NULL THEN TIMESTAMPTZ '1970-01-01 00:00:00+00:00'
      ELSE GREATEST(
        (SELECT effective_time FROM _drumlin_scd_clock),
        _drumlin_latest + INTERVAL '1 microsecond'
      )
    END AS _drumlin_start
  FROM compared
)
SELECT
  *,
  LEAD(_drumlin_start) OVER (PARTITION BY customer_id ORDER BY _drumlin_start) AS _drumlin_next
FROM started;

CREATE TEMPORARY TABLE _drumlin_scd_changes AS
-- The versions that those keys should have: those to write
WITH placed AS (
  -- A staged row ends the last version if a tracked column differs, unless that is new
  SELECT
    s.customer_id AS customer_id,
    s.email AS email,
    s.mrr AS mrr,
    CASE
      WHEN s._drumlin_at <= GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start))
        THEN GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start)) + INTERVAL '1 microsecond'
      ELSE s._drumlin_at
    END AS _drumlin_at,
    o._drumlin_start AS _drumlin_origin,
    CASE
      WHEN s._drumlin_operation = 'delete' THEN 'deleted'
      WHEN o.customer_id IS NULL OR o._drumlin_end IS NOT NULL THEN 'inserted'
      WHEN s.email COLLATE C IS DISTINCT FROM o.email COLLATE C
        AND SUBSTR(o._drumlin_new, 1, 1) <> '1' THEN 'updated'
      WHEN s.mrr IS DISTINCT FROM o.mrr
        AND SUBSTR(o._drumlin_new, 2, 1) <> '1' THEN 'updated'
      ELSE 'filled'
    END AS _drumlin_effect
  FROM (
    SELECT
      *,
      ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY _drumlin_at) AS _drumlin_repeat
    FROM _drumlin_scd_staged
  ) AS s
  LEFT JOIN (SELECT * FROM _drumlin_scd_touched WHERE _drumlin_next IS NULL) AS o ON o.customer_id = s.customer_id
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
  FROM _drumlin_scd_touched AS o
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
      END || MD5(CONCAT(
        COALESCE('"' || REPLACE(v.email, '"', '""') || '",', ','),
        COALESCE('"' || RTRIM(RTRIM(CAST(v.mrr AS VARCHAR), '0'), '.') || '",', ',')
      ))
    END AS scd_hash,
    CASE WHEN v._drumlin_end IS NULL THEN TRUE ELSE FALSE END AS scd_is_active,
    v._drumlin_start AS scd_effective_start,
    v._drumlin_end AS scd_effective_end,
    o.scd_effective_start AS _drumlin_stored_start,
    CASE
      WHEN o.customer_id IS NULL THEN 'insert'
      WHEN v._drumlin_start <> o._drumlin_start THEN 'follow'
      WHEN (o.scd_hash IS NULL OR o.scd_effective_start IS NULL) THEN 'amend'
      WHEN v._drumlin_kind IN ('upsert', 'late') AND COALESCE(SUBSTR(o.scd_hash, 1, 11), '') <> '1:2f52ca01:'
        THEN 'amend'
      WHEN v.email COLLATE C IS DISTINCT FROM o.email COLLATE C THEN 'amend'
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
  LEFT JOIN _drumlin_scd_touched AS o ON o.customer_id = v.customer_id AND o._drumlin_start = v._drumlin_origin
)
SELECT * FROM changes WHERE _drumlin_action IS NOT NULL;

MERGE INTO analytics.dim_customer AS t
USING (
  SELECT *
  FROM _drumlin_scd_changes
  WHERE _drumlin_action IN ('close', 'amend')
) AS c
ON t.customer_id = c.customer_id
  AND t.scd_effective_start IS NOT DISTINCT FROM c._drumlin_stored_start
WHEN MATCHED AND c._drumlin_action = 'close'
  AND CASE
    WHEN (t.scd_effective_end IS NULL OR t.scd_effective_end >= TIMESTAMPTZ '2099-12-31 00:00:00+00:00')
      THEN COALESCE(t.scd_is_active, TRUE)
    ELSE COALESCE(t.scd_effective_start < t.scd_effective_end, TRUE)
  END THEN
  UPDATE SET scd_is_active = c.scd_is_active, scd_effective_end = c.scd_effective_end
WHEN MATCHED AND c._drumlin_action = 'amend'
  AND CASE
    WHEN (t.scd_effective_end IS NULL OR t.scd_effective_end >= TIMESTAMPTZ '2099-12-31 00:00:00+00:00')
      THEN COALESCE(t.scd_is_active, TRUE)
    ELSE COALESCE(t.scd_effective_start < t.scd_effective_end, TRUE)
  END THEN
  UPDATE SET
    email = c.email,
    mrr = c.mrr,
    scd_hash = c.scd_hash,
    scd_is_active = c.scd_is_active,
    scd_effective_start = c.scd_effective_start,
    scd_effective_end = c.scd_effective_end;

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
FROM _drumlin_scd_changes
WHERE _drumlin_action IN ('insert', 'follow');

COMMIT;

DROP TABLE IF EXISTS _drumlin_scd_source;

DROP TABLE IF EXISTS _drumlin_scd_clock;

DROP TABLE IF EXISTS _drumlin_scd_staged;

DROP TABLE IF EXISTS _drumlin_scd_touched;

DROP TABLE IF EXISTS _drumlin_scd_changes;

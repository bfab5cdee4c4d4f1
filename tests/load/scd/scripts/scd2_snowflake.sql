CREATE OR REPLACE TEMPORARY TABLE ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_SOURCE AS
SELECT customer_id, email, mrr FROM raw.customers;

CREATE TABLE IF NOT EXISTS ANALYTICS._DRUMLIN_SCD_TURNS (target VARCHAR, loads NUMBER(38,0));

MERGE INTO ANALYTICS._DRUMLIN_SCD_TURNS AS t
USING (SELECT 'DIM_CUSTOMER' AS target) AS c
ON t.target = c.target
WHEN NOT MATCHED THEN INSERT (target, loads) VALUES (c.target, 0);

CREATE OR REPLACE TEMPORARY TABLE ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TICKET AS
SELECT MAX(loads) AS loads FROM ANALYTICS._DRUMLIN_SCD_TURNS WHERE target = 'DIM_CUSTOMER';

CREATE OR REPLACE TEMPORARY TABLE ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CLOCK AS
SELECT CAST(CONVERT_TIMEZONE('UTC', CURRENT_TIMESTAMP(6)) AS TIMESTAMP_TZ(9)) AS effective_time;

INSERT INTO ANALYTICS.DIM_CUSTOMER (
  CUSTOMER_ID,
  EMAIL,
  MRR,
  SCD_HASH,
  SCD_IS_ACTIVE,
  SCD_EFFECTIVE_START,
  SCD_EFFECTIVE_END
)
-- An empty table takes every row, which leaves nothing to compare
SELECT *
FROM (
  SELECT
    CUSTOMER_ID,
    EMAIL,
    MRR,
    '1:2f52ca01:' || MD5(CONCAT(
      COALESCE('"' || REPLACE(COLLATE(EMAIL, ''), '"', '""') || '",', ','),
      COALESCE('"' || RTRIM(RTRIM(CAST(MRR AS VARCHAR), '0'), '.') || '",', ',')
    )) AS SCD_HASH,
    TRUE AS SCD_IS_ACTIVE,
    (SELECT effective_time FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CLOCK) AS SCD_EFFECTIVE_START,
    CAST(NULL AS TIMESTAMP_TZ(9)) AS SCD_EFFECTIVE_END
  FROM (
    SELECT CUSTOMER_ID, EMAIL, MRR
    FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_SOURCE
  ) AS s
) AS first_rows
WHERE NOT EXISTS (SELECT 1 FROM ANALYTICS.DIM_CUSTOMER);

CREATE OR REPLACE TEMPORARY TABLE ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_STAGED AS
-- What the source says that the current versions do not
SELECT
  COALESCE(s.CUSTOMER_ID, t.CUSTOMER_ID) AS CUSTOMER_ID,
  s.EMAIL AS EMAIL,
  s.MRR AS MRR,
  CASE WHEN s.CUSTOMER_ID IS NULL THEN 'delete' ELSE 'upsert' END AS _drumlin_operation,
  (SELECT effective_time FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CLOCK) AS _drumlin_at
FROM (
  SELECT CUSTOMER_ID, EMAIL, MRR
  FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_SOURCE
) AS s
FULL JOIN (
  SELECT
    CUSTOMER_ID,
    EMAIL,
    MRR,
    (
      COALESCE(SUBSTR(SCD_HASH, 1, 11), '') <> '1:2f52ca01:'
      OR SCD_EFFECTIVE_START IS NULL
    ) AS _drumlin_stale
  FROM ANALYTICS.DIM_CUSTOMER AS t
  WHERE (SCD_EFFECTIVE_END IS NULL OR SCD_EFFECTIVE_END >= CAST('2099-12-31 00:00:00+00:00' AS TIMESTAMP_TZ(9)))
    AND COALESCE(SCD_IS_ACTIVE, TRUE)
) AS t ON t.CUSTOMER_ID = s.CUSTOMER_ID
WHERE CASE
  WHEN s.CUSTOMER_ID IS NULL THEN TRUE
  ELSE (
    t.CUSTOMER_ID IS NULL
    OR t._drumlin_stale
    OR COLLATE(s.EMAIL, '') IS DISTINCT FROM COLLATE(t.EMAIL, '')
    OR s.MRR IS DISTINCT FROM t.MRR
  )
END;

CREATE OR REPLACE TEMPORARY TABLE ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TOUCHED AS
-- The stored versions of those keys, and of rows to adopt
WITH touched_keys AS (
  SELECT CUSTOMER_ID FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_STAGED
  UNION DISTINCT
  SELECT CUSTOMER_ID
  FROM ANALYTICS.DIM_CUSTOMER AS t
  WHERE (SCD_HASH IS NULL OR SCD_EFFECTIVE_START IS NULL)
),
stored AS (
  -- The start of a hash says how many tracked columns the row was compared on
  SELECT
    t.CUSTOMER_ID AS CUSTOMER_ID,
    t.EMAIL AS EMAIL,
    t.MRR AS MRR,
    t.SCD_HASH AS SCD_HASH,
    t.SCD_IS_ACTIVE AS SCD_IS_ACTIVE,
    t.SCD_EFFECTIVE_START AS SCD_EFFECTIVE_START,
    t.SCD_EFFECTIVE_END AS SCD_EFFECTIVE_END,
    'version' AS _drumlin_kind,
    CASE
      WHEN NOT (t.SCD_EFFECTIVE_END IS NULL OR t.SCD_EFFECTIVE_END >= CAST('2099-12-31 00:00:00+00:00' AS TIMESTAMP_TZ(9)))
        THEN t.SCD_EFFECTIVE_END
    END AS _drumlin_end,
    CASE COALESCE(SUBSTR(t.SCD_HASH, 1, 11), '')
      WHEN '1:99aa06d3:' THEN 0
      WHEN '1:20b6f0cd:' THEN 1
      WHEN '1:2f52ca01:' THEN 2
    END AS _drumlin_compared
  FROM ANALYTICS.DIM_CUSTOMER AS t
  JOIN touched_keys AS k ON k.CUSTOMER_ID = t.CUSTOMER_ID
  WHERE CASE
    WHEN (t.SCD_EFFECTIVE_END IS NULL OR t.SCD_EFFECTIVE_END >= CAST('2099-12-31 00:00:00+00:00' AS TIMESTAMP_TZ(9)))
      THEN COALESCE(t.SCD_IS_ACTIVE, TRUE)
    ELSE COALESCE(t.SCD_EFFECTIVE_START < t.SCD_EFFECTIVE_END, TRUE)
  END
),
compared AS (
  -- A digit per tracked column: 1 if it is new to the row, and so is filled in place
  SELECT
    *,
    MAX(COALESCE(_drumlin_end, SCD_EFFECTIVE_START)) OVER (PARTITION BY CUSTOMER_ID) AS _drumlin_latest,
    CONCAT(
      CASE
        WHEN COALESCE(_drumlin_compared < 1 AND EMAIL IS NULL, COUNT(EMAIL) OVER (PARTITION BY CASE WHEN SCD_HASH LIKE '1:%' THEN COALESCE(SUBSTR(SCD_HASH, 1, 11), '') ELSE '' END) = 0)
          THEN '1'
        ELSE '0'
      END,
      CASE
        WHEN COALESCE(_drumlin_compared < 2 AND MRR IS NULL, COUNT(MRR) OVER (PARTITION BY CASE WHEN SCD_HASH LIKE '1:%' THEN COALESCE(SUBSTR(SCD_HASH, 1, 11), '') ELSE '' END) = 0)
          THEN '1'
        ELSE '0'
      END
    ) AS _drumlin_new
  FROM stored
),
started AS (
  -- An adopted row starts in 1970, or after the history that its key has
  SELECT
    *,
    CASE
      WHEN SCD_EFFECTIVE_START IS NOT NULL THEN SCD_EFFECTIVE_START
      WHEN _drumlin_end IS NOT NULL
        THEN CAST('1970-01-01 00:00:00+00:00' AS TIMESTAMP_TZ(9))
      WHEN _drumlin_latest IS NULL
        THEN CAST('1970-01-01 00:00:00+00:00' AS TIMESTAMP_TZ(9))
      ELSE GREATEST(
        (SELECT effective_time FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CLOCK),
        CAST(DATEADD(microsecond, 1, _drumlin_latest) AS TIMESTAMP_TZ(9))
      )
    END AS _drumlin_start
  FROM compared
)
SELECT
  *,
  LEAD(_drumlin_start) OVER (PARTITION BY CUSTOMER_ID ORDER BY _drumlin_start) AS _drumlin_next
FROM started;

CREATE OR REPLACE TEMPORARY TABLE ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CHANGES AS
-- The versions that those keys should have: those to write
WITH placed AS (
  -- A staged row ends the last version if a tracked column differs, unless that is new
  SELECT
    s.CUSTOMER_ID AS CUSTOMER_ID,
    s.EMAIL AS EMAIL,
    s.MRR AS MRR,
    CASE
      WHEN s._drumlin_at <= GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start))
        THEN CAST(DATEADD(microsecond, 1, GREATEST(o._drumlin_start, COALESCE(o._drumlin_latest, o._drumlin_start))) AS TIMESTAMP_TZ(9))
      ELSE s._drumlin_at
    END AS _drumlin_at,
    o._drumlin_start AS _drumlin_origin,
    CASE
      WHEN s._drumlin_operation = 'delete' THEN 'deleted'
      WHEN o.CUSTOMER_ID IS NULL OR o._drumlin_end IS NOT NULL THEN 'inserted'
      WHEN COLLATE(s.EMAIL, '') IS DISTINCT FROM COLLATE(o.EMAIL, '')
        AND SUBSTR(o._drumlin_new, 1, 1) <> '1' THEN 'updated'
      WHEN s.MRR IS DISTINCT FROM o.MRR
        AND SUBSTR(o._drumlin_new, 2, 1) <> '1' THEN 'updated'
      ELSE 'filled'
    END AS _drumlin_effect
  FROM (
    SELECT
      *,
      ROW_NUMBER() OVER (PARTITION BY CUSTOMER_ID ORDER BY _drumlin_at) AS _drumlin_repeat
    FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_STAGED
  ) AS s
  LEFT JOIN (
    SELECT *
    FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TOUCHED
    WHERE _drumlin_next IS NULL
  ) AS o ON o.CUSTOMER_ID = s.CUSTOMER_ID
  WHERE s._drumlin_repeat < 2
),
versions AS (
  -- The stored versions that keep their values, and those that take a staged row
  SELECT
    o.CUSTOMER_ID AS CUSTOMER_ID,
    o.EMAIL AS EMAIL,
    o.MRR AS MRR,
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
  FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TOUCHED AS o
  LEFT JOIN placed AS p ON p.CUSTOMER_ID = o.CUSTOMER_ID AND p._drumlin_origin = o._drumlin_start
  WHERE COALESCE(p._drumlin_effect, '') <> 'filled'
  UNION ALL
  SELECT
    CUSTOMER_ID,
    EMAIL,
    MRR,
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
    v.CUSTOMER_ID AS CUSTOMER_ID,
    v.EMAIL AS EMAIL,
    v.MRR AS MRR,
    CASE
      WHEN NOT (
        v._drumlin_kind IN ('upsert', 'late') OR (o.SCD_HASH IS NULL OR o.SCD_EFFECTIVE_START IS NULL)
      ) THEN o.SCD_HASH
      ELSE CASE
        WHEN v._drumlin_kind IN ('upsert', 'late') THEN '1:2f52ca01:'
        ELSE '1:00000000:'
      END || MD5(CONCAT(
        COALESCE('"' || REPLACE(COLLATE(v.EMAIL, ''), '"', '""') || '",', ','),
        COALESCE('"' || RTRIM(RTRIM(CAST(v.MRR AS VARCHAR), '0'), '.') || '",', ',')
      ))
    END AS SCD_HASH,
    CASE WHEN v._drumlin_end IS NULL THEN TRUE ELSE FALSE END AS SCD_IS_ACTIVE,
    v._drumlin_start AS SCD_EFFECTIVE_START,
    v._drumlin_end AS SCD_EFFECTIVE_END,
    o.SCD_EFFECTIVE_START AS _drumlin_stored_start,
    CASE
      WHEN o.CUSTOMER_ID IS NULL THEN 'insert'
      WHEN v._drumlin_start <> o._drumlin_start THEN 'follow'
      WHEN (o.SCD_HASH IS NULL OR o.SCD_EFFECTIVE_START IS NULL) THEN 'amend'
      WHEN v._drumlin_kind IN ('upsert', 'late') AND COALESCE(SUBSTR(o.SCD_HASH, 1, 11), '') <> '1:2f52ca01:'
        THEN 'amend'
      WHEN COLLATE(v.EMAIL, '') IS DISTINCT FROM COLLATE(o.EMAIL, '') THEN 'amend'
      WHEN v.MRR IS DISTINCT FROM o.MRR THEN 'amend'
      WHEN v._drumlin_end IS DISTINCT FROM o._drumlin_end THEN 'close'
    END AS _drumlin_action,
    v._drumlin_outcome AS _drumlin_outcome,
    CASE
      WHEN v._drumlin_start = o._drumlin_start AND (o.SCD_HASH IS NULL OR o.SCD_EFFECTIVE_START IS NULL)
        THEN 1
      ELSE 0
    END AS _drumlin_adopted
  FROM versions AS v
  LEFT JOIN ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TOUCHED AS o ON o.CUSTOMER_ID = v.CUSTOMER_ID AND o._drumlin_start = v._drumlin_origin
)
SELECT * FROM changes WHERE _drumlin_action IS NOT NULL;

BEGIN;

UPDATE ANALYTICS._DRUMLIN_SCD_TURNS SET loads = loads + 1
WHERE target = 'DIM_CUSTOMER' AND loads = (SELECT loads FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TICKET);

MERGE INTO ANALYTICS.DIM_CUSTOMER AS t
USING (
  SELECT *
  FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CHANGES
  WHERE _drumlin_action IN ('close', 'amend')
) AS c
ON t.CUSTOMER_ID = c.CUSTOMER_ID
  AND t.SCD_EFFECTIVE_START IS NOT DISTINCT FROM c._drumlin_stored_start
WHEN MATCHED AND c._drumlin_action = 'close'
  AND CASE
    WHEN (t.SCD_EFFECTIVE_END IS NULL OR t.SCD_EFFECTIVE_END >= CAST('2099-12-31 00:00:00+00:00' AS TIMESTAMP_TZ(9)))
      THEN COALESCE(t.SCD_IS_ACTIVE, TRUE)
    ELSE COALESCE(t.SCD_EFFECTIVE_START < t.SCD_EFFECTIVE_END, TRUE)
  END THEN
  UPDATE SET SCD_IS_ACTIVE = c.SCD_IS_ACTIVE, SCD_EFFECTIVE_END = c.SCD_EFFECTIVE_END
WHEN MATCHED AND c._drumlin_action = 'amend'
  AND CASE
    WHEN (t.SCD_EFFECTIVE_END IS NULL OR t.SCD_EFFECTIVE_END >= CAST('2099-12-31 00:00:00+00:00' AS TIMESTAMP_TZ(9)))
      THEN COALESCE(t.SCD_IS_ACTIVE, TRUE)
    ELSE COALESCE(t.SCD_EFFECTIVE_START < t.SCD_EFFECTIVE_END, TRUE)
  END THEN
  UPDATE SET
    EMAIL = c.EMAIL,
    MRR = c.MRR,
    SCD_HASH = c.SCD_HASH,
    SCD_IS_ACTIVE = c.SCD_IS_ACTIVE,
    SCD_EFFECTIVE_START = c.SCD_EFFECTIVE_START,
    SCD_EFFECTIVE_END = c.SCD_EFFECTIVE_END;

INSERT INTO ANALYTICS.DIM_CUSTOMER (
  CUSTOMER_ID,
  EMAIL,
  MRR,
  SCD_HASH,
  SCD_IS_ACTIVE,
  SCD_EFFECTIVE_START,
  SCD_EFFECTIVE_END
)
SELECT
  CUSTOMER_ID,
  EMAIL,
  MRR,
  SCD_HASH,
  SCD_IS_ACTIVE,
  SCD_EFFECTIVE_START,
  SCD_EFFECTIVE_END
FROM ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CHANGES
WHERE _drumlin_action IN ('insert', 'follow');

COMMIT;

DROP TABLE IF EXISTS ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_SOURCE;

DROP TABLE IF EXISTS ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TICKET;

DROP TABLE IF EXISTS ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CLOCK;

DROP TABLE IF EXISTS ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_STAGED;

DROP TABLE IF EXISTS ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_TOUCHED;

DROP TABLE IF EXISTS ANALYTICS._DRUMLIN_SCD_AB5B2EB9_00000000_CHANGES;

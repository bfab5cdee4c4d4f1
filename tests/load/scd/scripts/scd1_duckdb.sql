CREATE TEMPORARY TABLE _drumlin_scd_source AS
SELECT customer_id, email, mrr FROM raw.customers;

BEGIN;

CREATE TABLE analytics._drumlin_scd_lock_dim_customer (held BOOLEAN);

DROP TABLE analytics._drumlin_scd_lock_dim_customer;

INSERT INTO analytics.dim_customer (customer_id, email, mrr)
-- An empty table takes every row, which leaves nothing to compare
SELECT *
FROM (
  SELECT customer_id, email, mrr
  FROM (SELECT customer_id, email, mrr FROM _drumlin_scd_source) AS s
) AS first_rows
WHERE NOT EXISTS (SELECT 1 FROM analytics.dim_customer);

CREATE TEMPORARY TABLE _drumlin_scd_changes AS
-- The rows to write
WITH staged AS (
  SELECT
    COALESCE(s.customer_id, t.customer_id) AS customer_id,
    s.email AS email,
    s.mrr AS mrr,
    CASE WHEN s.customer_id IS NULL THEN 'delete' ELSE 'upsert' END AS _drumlin_operation
  FROM (SELECT customer_id, email, mrr FROM _drumlin_scd_source) AS s
  FULL JOIN (SELECT customer_id, email, mrr FROM analytics.dim_customer AS t) AS t ON t.customer_id = s.customer_id
  WHERE CASE
    WHEN s.customer_id IS NULL THEN TRUE
    ELSE (
      t.customer_id IS NULL
      OR s.email COLLATE C IS DISTINCT FROM t.email COLLATE C
      OR s.mrr IS DISTINCT FROM t.mrr
    )
  END
)
SELECT
  s.customer_id AS customer_id,
  s.email AS email,
  s.mrr AS mrr,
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
LEFT JOIN analytics.dim_customer AS t ON t.customer_id = s.customer_id;

MERGE INTO analytics.dim_customer AS t
USING _drumlin_scd_changes AS c
ON t.customer_id = c.customer_id
WHEN MATCHED AND c._drumlin_action = 'amend' THEN
  UPDATE SET email = c.email, mrr = c.mrr
WHEN MATCHED AND c._drumlin_action = 'remove' THEN
  DELETE
WHEN NOT MATCHED AND c._drumlin_action = 'insert' THEN INSERT (customer_id, email, mrr) VALUES (c.customer_id, c.email, c.mrr);

COMMIT;

DROP TABLE IF EXISTS _drumlin_scd_source;

DROP TABLE IF EXISTS _drumlin_scd_changes;

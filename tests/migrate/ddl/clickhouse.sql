-- a missing table is created, and a rollback keeps its rows
CREATE DATABASE IF NOT EXISTS s;
CREATE TABLE s.t (
  id Int64,
  email Nullable(String),
  mrr Nullable(Decimal(12, 2))
)
ENGINE = MergeTree
ORDER BY tuple();
CREATE DATABASE IF NOT EXISTS s;
CREATE TABLE s.t (
  id Int64,
  email Nullable(String),
  mrr Nullable(Decimal(12, 2))
)
ENGINE = MergeTree
ORDER BY tuple();

-- a new column keeps its cents, and a rollback sets its values aside
ALTER TABLE s.t
  ADD COLUMN IF NOT EXISTS mrr Nullable(Decimal(12, 2)),
  ADD COLUMN IF NOT EXISTS region Nullable(String);

-- old rows get a filled column's value for good, and later rows get no default
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS loaded_on Nullable(Date32);
ALTER TABLE s.t
  UPDATE loaded_on = CAST('2026-01-02' AS DATE)
  WHERE loaded_on IS NULL;

-- a smaller number needs nothing, and more whole digits keep the scale
ALTER TABLE s.t MODIFY COLUMN amount Nullable(Decimal(14, 4));

-- a column that differs only in case is left alone
ALTER TABLE s.t MODIFY COLUMN score Nullable(Decimal(20, 2));

-- a feed's integers become fractions on their own in dev
ALTER TABLE s.t MODIFY COLUMN amount Nullable(Decimal(38, 9));

-- a feed's safe changes go ahead of one that waits, and a new field is never a rename
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS phone Nullable(String);
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS score__new Nullable(String) DEFAULT toString(score) AFTER score;
ALTER TABLE s.t
  UPDATE score__new = toString(score)
  WHERE 1 = 1 AND abs(cityHash64(toString(tuple(score))) % 100) < 5;
ALTER TABLE s.t
  UPDATE score__new = toString(score)
  WHERE 1 = 1;
ALTER TABLE s.t RENAME COLUMN score TO score__old, RENAME COLUMN score__new TO score;
ALTER TABLE s.t MODIFY COLUMN score DEFAULT NULL;
ALTER TABLE s.t MODIFY COLUMN score REMOVE DEFAULT;
ALTER TABLE s.t MODIFY COLUMN score__old MATERIALIZED CASE WHEN NOT (score IS NOT NULL AND ((regexp_replace(toString(accurateCastOrNull(score, 'Int64')), '[.]0*$|([.][0-9]*[1-9])0+$', '\\1') IS DISTINCT FROM regexp_replace(score, '[.]0*$|([.][0-9]*[1-9])0+$', '\\1')))) THEN accurateCastOrNull(score, 'Int64') END;

-- outside dev a feed waits for its first change to another's table
ALTER TABLE s.t
  ADD COLUMN IF NOT EXISTS a Nullable(Int64),
  ADD COLUMN IF NOT EXISTS b Nullable(String);
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS c Nullable(String);
ALTER TABLE s.t MODIFY COLUMN a Nullable(Decimal(38, 9));
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS c Nullable(String);

-- a query that might yield NULL is no reason to drop NOT NULL, but one that does is
ALTER TABLE s.t MODIFY COLUMN email Nullable(String);
ALTER TABLE s.t MODIFY COLUMN email Nullable(String);

-- an optional list is not wrapped in Nullable
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS tags Array(Nullable(String));

-- a materialized view that selects everything follows a new column
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS src Nullable(String);
ALTER TABLE s.dest ADD COLUMN IF NOT EXISTS src Nullable(String);
ALTER TABLE s.pipe MODIFY QUERY SELECT * FROM s.t WHERE id > 0;

-- text becomes a number, and the old column stays until its drop is approved
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS amount__new Nullable(Decimal(12, 2)) DEFAULT if(match(amount, '^[-+]?0*[1-9][0-9]{10}'), NULL, accurateCastOrNull(amount, 'Decimal(12, 2)')) AFTER amount;
ALTER TABLE s.t
  UPDATE amount__new = if(match(amount, '^[-+]?0*[1-9][0-9]{10}'), NULL, accurateCastOrNull(amount, 'Decimal(12, 2)'))
  WHERE 1 = 1 AND abs(cityHash64(toString(tuple(id))) % 100) < 5;
ALTER TABLE s.t
  UPDATE amount__new = if(match(amount, '^[-+]?0*[1-9][0-9]{10}'), NULL, accurateCastOrNull(amount, 'Decimal(12, 2)'))
  WHERE 1 = 1;
ALTER TABLE s.t RENAME COLUMN amount TO amount__old, RENAME COLUMN amount__new TO amount;
ALTER TABLE s.t MODIFY COLUMN amount DEFAULT NULL;
ALTER TABLE s.t MODIFY COLUMN amount REMOVE DEFAULT;
ALTER TABLE s.t MODIFY COLUMN amount__old MATERIALIZED regexp_replace(toString(amount), '[.]0*$|([.][0-9]*[1-9])0+$', '\\1');

-- a conversion is rolled back with the values written since
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS score__new Nullable(String) DEFAULT toString(score) AFTER score;
ALTER TABLE s.t
  UPDATE score__new = toString(score)
  WHERE 1 = 1 AND abs(cityHash64(toString(tuple(score))) % 100) < 5;
ALTER TABLE s.t
  UPDATE score__new = toString(score)
  WHERE 1 = 1;
ALTER TABLE s.t RENAME COLUMN score TO score__old, RENAME COLUMN score__new TO score;
ALTER TABLE s.t MODIFY COLUMN score DEFAULT NULL;
ALTER TABLE s.t MODIFY COLUMN score REMOVE DEFAULT;
ALTER TABLE s.t MODIFY COLUMN score__old MATERIALIZED CASE WHEN NOT (score IS NOT NULL AND ((regexp_replace(toString(accurateCastOrNull(score, 'Int64')), '[.]0*$|([.][0-9]*[1-9])0+$', '\\1') IS DISTINCT FROM regexp_replace(score, '[.]0*$|([.][0-9]*[1-9])0+$', '\\1')))) THEN accurateCastOrNull(score, 'Int64') END;

-- a converted column keeps NOT NULL and its default
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS n__new Int64 DEFAULT coalesce(accurateCastOrNull(n, 'Int64'), defaultValueOfTypeName('Int64')) AFTER n;
ALTER TABLE s.t
  UPDATE n__new = coalesce(accurateCastOrNull(n, 'Int64'), defaultValueOfTypeName('Int64'))
  WHERE 1 = 1 AND abs(cityHash64(toString(tuple(n))) % 100) < 5;
ALTER TABLE s.t
  UPDATE n__new = coalesce(accurateCastOrNull(n, 'Int64'), defaultValueOfTypeName('Int64'))
  WHERE 1 = 1;
ALTER TABLE s.t RENAME COLUMN n TO n__old, RENAME COLUMN n__new TO n;
ALTER TABLE s.t MODIFY COLUMN n DEFAULT accurateCastOrNull(('5'), 'Int64');
ALTER TABLE s.t MODIFY COLUMN n__old MATERIALIZED coalesce(toString(n), defaultValueOfTypeName('String'));

-- a renamed column keeps its values under both names
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS phone Nullable(String) DEFAULT tel AFTER tel;
ALTER TABLE s.t
  UPDATE phone = tel
  WHERE 1 = 1 AND abs(cityHash64(toString(tuple(tel))) % 100) < 5;
ALTER TABLE s.t
  UPDATE phone = tel
  WHERE 1 = 1;
CREATE OR REPLACE VIEW s.t__with_tel AS
SELECT * REPLACE (coalesce(phone, tel) AS tel) FROM s.t;

-- a column is widened and renamed in one plan
ALTER TABLE s.t MODIFY COLUMN cost Nullable(Decimal(20, 2));
ALTER TABLE s.t ADD COLUMN IF NOT EXISTS price Nullable(Decimal(20, 2)) DEFAULT cost AFTER cost;
ALTER TABLE s.t
  UPDATE price = cost
  WHERE 1 = 1 AND abs(cityHash64(toString(tuple(cost))) % 100) < 5;
ALTER TABLE s.t
  UPDATE price = cost
  WHERE 1 = 1;
CREATE OR REPLACE VIEW s.t__with_cost AS
SELECT * REPLACE (coalesce(price, cost) AS cost) FROM s.t;

-- a change inside a list is complex
ALTER TABLE s.t MODIFY COLUMN tags Array(Nullable(Int64));

-- a key column is widened by a rebuild that keeps the original
DROP TABLE IF EXISTS s.t__rebuild;
CREATE TABLE s.t__rebuild (`id` Int64, `note` String DEFAULT 'none' CODEC(ZSTD(3))) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 8192;
INSERT INTO s.t__rebuild (id, note)
SETTINGS insert_allow_materialized_columns = 1
SELECT coalesce(CAST(id AS Nullable(Int64)), defaultValueOfTypeName('Int64')), note
FROM s.t;
EXCHANGE TABLES s.t AND s.t__rebuild;
RENAME TABLE s.t__rebuild TO s.t__original;

-- a key column is renamed
DROP TABLE IF EXISTS s.t__rebuild;
CREATE TABLE s.t__rebuild (customer_id Int64, `note` String DEFAULT 'id') ENGINE = MergeTree PARTITION BY customer_id % 2 ORDER BY customer_id SETTINGS index_granularity = 8192;
INSERT INTO s.t__rebuild (customer_id, note)
SETTINGS insert_allow_materialized_columns = 1
SELECT id, note
FROM s.t;
EXCHANGE TABLES s.t AND s.t__rebuild;
RENAME TABLE s.t__rebuild TO s.t__original;

-- a user's CREATE TABLE runs once
CREATE DATABASE IF NOT EXISTS s;
CREATE TABLE s.t (id Nullable(Int64)) ENGINE = MergeTree ORDER BY tuple();

-- a user's own columns are added, renamed and dropped under the same policy
ALTER TABLE s.t ADD COLUMN n Nullable(Int64);
ALTER TABLE s.t RENAME COLUMN note TO memo;
CREATE OR REPLACE TABLE s.t__backup ENGINE = MergeTree ORDER BY tuple() AS
SELECT * FROM s.t
WHERE 1 = 1;
ALTER TABLE s.t DROP COLUMN note;

-- a dropped table comes back from its backup
CREATE OR REPLACE TABLE s.t__backup ENGINE = MergeTree ORDER BY tuple() AS
SELECT * FROM s.t FINAL
WHERE 1 = 1;
DROP TABLE s.t;

-- a statement that recurs keeps its approval, and makes no more backups
CREATE OR REPLACE TABLE s.t__backup ENGINE = MergeTree ORDER BY tuple() AS
SELECT * FROM s.t
WHERE 1 = 1;
TRUNCATE TABLE s.t;
TRUNCATE TABLE s.t;

-- a model replaces its own view without review
CREATE OR REPLACE VIEW s.t AS SELECT 2 AS id;

